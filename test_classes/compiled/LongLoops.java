// compiles: LongLoops.up LongLoops.down LongLoops.strides LongLoops.grows LongLoops.noisy LongLoops.scale
// A counted loop makes the same trips whether it runs whole or in strips, and while other threads stop it.
import java.util.Arrays;

public class LongLoops {
    static final int LONG = 700_001;
    static int asked;

    static long up(int from, int to) {
        long hash = 0;
        int i = from;
        for (; i < to; i++) hash = hash * 31 + i;
        return hash + i;
    }

    static long down(int from, int to) {
        long hash = 0;
        int i = from;
        for (; i >= to; i -= 3) hash = hash * 31 + i;
        return hash + i;
    }

    static long strides(int from, int to) {
        long hash = 0;
        for (int i = from; i <= to; i += 10_007) hash = hash * 31 + i;
        for (int i = to; i > from; i -= 1 << 30) {
            hash = hash * 31 + i;
            if (i < Integer.MIN_VALUE + (1 << 30)) break;
        }
        return hash;
    }

    static int grows(int[] bound, int most) {
        int i = 0;
        for (; i < bound[0]; i++) bound[0] = Math.min(bound[0] + 2, most);
        return i;
    }

    static int ask(int bound) {
        asked++;
        return bound;
    }

    static int noisy(int bound) {
        asked = 0;
        int sum = 0;
        for (int i = 0; i < ask(bound); i++) sum += i;
        return sum + asked;
    }

    static int scale(int[] from, int[] to, int count) {
        int previous = 0;
        for (int i = 0; i < count; i++) {
            int value = from[i];
            to[i] = value * 3 + previous;
            previous = value;
        }
        return previous;
    }

    static long all(int trips, int[] a, int[] b) {
        int max = Integer.MAX_VALUE;
        int min = Integer.MIN_VALUE;
        int stride = (int) Math.min(trips * 5000L, max - 10_007);
        return up(-5, trips) + up(max - trips, max) + up(min, min + trips) + up(trips, 0) + down(3 * trips, -1)
            + down(min + 3 * trips, min + 3) + down(max, max - 3 * trips) + strides(-stride, stride)
            + grows(new int[] {3}, trips) + noisy(trips) + scale(a, b, trips) + scale(b, b, trips);
    }

    public static void main(String[] args) {
        int[] a = new int[LONG];
        int[] b = new int[LONG + 9];
        Arrays.setAll(a, i -> i * i);
        long hash = 0;
        for (int i = 0; i < 7000; i++) hash += all(1 + i % 7, a, b);
        System.out.println(hash);

        Thread main = Thread.currentThread();
        Thread stopper = new Thread(() -> {
            for (int i = 0; i < 200; i++) {
                main.getStackTrace();
                java.util.concurrent.locks.LockSupport.parkNanos(2_000_000);
            }
        });
        stopper.setDaemon(true);
        stopper.start();
        for (int trips : new int[] {LONG, 1 << 17, (1 << 17) + 1, (1 << 18) - 1, 1 << 19, 5, LONG}) {
            System.out.println(trips + ": " + all(trips, a, b) + " " + Arrays.hashCode(b));
        }
        try {
            scale(a, b, LONG + 5);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(e.getMessage() + " " + scale(a, b, LONG) + " " + Arrays.hashCode(b));
        }

        // So long a copy is made in pieces, which must not overwrite what is yet to be read.
        byte[] bytes = new byte[9_000_000];
        for (int i = 0; i < bytes.length; i += 999) bytes[i] = (byte) i;
        System.arraycopy(bytes, 0, bytes, 5000, bytes.length - 5000);
        System.out.println(Arrays.hashCode(bytes));
        System.arraycopy(bytes, 7000, bytes, 0, bytes.length - 7000);
        System.out.println(Arrays.hashCode(bytes));
    }
}
