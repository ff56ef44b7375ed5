// compiles: LoopEntries.everyType LoopEntries.whileLocked LoopEntries.inHandler LoopEntries.pastTheEnd
// Code that is entered in the middle of a loop takes over the interpreter's frame, locks included.
public class LoopEntries {
    static final int TRIPS = 200_000;

    static String everyType(long seed) {
        byte b = 1;
        char c = 'a';
        float f = 0.5f;
        double d = 0.25;
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < TRIPS; i++) {
            seed = seed * 6364136223846793005L + i;
            b += (byte) seed;
            c ^= (char) (seed >>> 40);
            f = f * 0.999f + b;
            d += f / 3;
            if (i % 50_000 == 49_999) text.append(i).append(' ');
        }
        return text + " " + seed + " " + b + " " + (int) c + " " + f + " " + d;
    }

    synchronized long whileLocked(Object inner) {
        long sum = 0;
        synchronized (inner) {
            for (int i = 0; i < TRIPS; i++) sum += 1000 / (TRIPS - 10 - i);
        }
        return sum;
    }

    static int inHandler() {
        int caught = 0;
        try {
            throw new IllegalStateException("outer");
        } catch (IllegalStateException outer) {
            for (int i = 0; i < TRIPS; i++) {
                try {
                    if (i % 1000 == 999) throw outer;
                } catch (IllegalStateException again) {
                    caught += again == outer ? 1 : -1;
                } finally {
                    caught += 2;
                }
            }
        }
        return caught;
    }

    static void pastTheEnd(int[] values, int count) {
        for (int i = 0; i < count; i++) values[i] = i + 1;
    }

    static int wrapsAround() {
        int trips = 0;
        for (int i = Integer.MAX_VALUE - TRIPS; i > 0; i++) trips++;
        return trips;
    }

    public static void main(String[] args) {
        System.out.println(everyType(7));
        LoopEntries outer = new LoopEntries();
        Object inner = new Object();
        try {
            System.out.println(outer.whileLocked(inner));
        } catch (ArithmeticException e) {
            System.out.println(e + " at " + e.getStackTrace()[0] + " " + Thread.holdsLock(outer) + " " + Thread.holdsLock(inner));
        }
        System.out.println(inHandler());
        int[] values = new int[TRIPS + 3];
        try {
            pastTheEnd(values, TRIPS + 100);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(e.getMessage() + ", last " + values[values.length - 1]);
        }
        System.out.println(wrapsAround());
    }
}
