// A virtual thread's frames move when it yields. Seeded threads yield in every kind of frame, shallow and deep, and
// each level then uses its locals and its half-computed operands.
// options: -Xmx64m -Djdk.virtualThreadScheduler.parallelism=3
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

public class MovingFrames {
    static final MovingFrames[] SHARED = {new MovingFrames(), new MovingFrames()};

    static final class Thrown extends RuntimeException {
        private static final long serialVersionUID = 1;
        final long value;

        Thrown(long value) { this.value = value; }
    }

    synchronized long inMethod(long a, double b) {
        Thread.yield();
        return a + (long) b;
    }

    long inBlock(long a, boolean waits) {
        long before = a * 3;
        synchronized (this) {
            try {
                if (waits) wait(1);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            Thread.yield();
            return before - a;
        }
    }

    static long pause(Random random) {
        long value = random.nextInt();
        MovingFrames shared = SHARED[random.nextInt(2)];
        switch (random.nextInt(8)) {
            case 0 -> value += shared.inMethod(value, value / 7.0);
            case 1 -> value += shared.inBlock(value, random.nextInt(40) == 0);
            case 2 -> LockSupport.parkNanos(1);
            case 3 -> value += new Throwable().getStackTrace().length > 1 ? 1 : 0;
            default -> Thread.yield();
        }
        return value;
    }

    static long descend(Random random, int depth) {
        if (depth == 0) return pause(random);
        long wide = random.nextLong();
        int[] own = {depth};
        double real = wide / 3.0;
        long below = switch (random.nextInt(5)) {
            case 0 -> wide * 5 + descend(random, depth - 1) * pause(random);
            case 1 -> ((LongSupplier) () -> pause(random) ^ descend(random, depth - 1)).getAsLong();
            case 2 -> {
                try {
                    try {
                        throw new Thrown(descend(random, depth - 1));
                    } finally {
                        wide += pause(random);
                    }
                } catch (Thrown e) {
                    yield e.value + pause(random);
                }
            }
            default -> descend(random, depth - 1);
        };
        return below * 31 + wide + own[0] + (long) real;
    }

    // Long enough to be entered in its loop.
    static long spin(Random random) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += i % 2000 == 0 ? sum * 7 + pause(random) : i;
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        long[] results = new long[400];
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < results.length; i++) {
            int id = i;
            threads.add(Thread.startVirtualThread(() -> {
                Random random = new Random(id);
                long sum = spin(random);
                for (int round = 0; round < 20; round++) {
                    sum = sum * 3 + descend(random, random.nextInt(id % 10 == 0 ? 6 * round + 1 : 6));
                }
                results[id] = sum;
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println(Arrays.hashCode(results));
    }
}
