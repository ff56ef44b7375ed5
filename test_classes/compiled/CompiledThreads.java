// options: -Xmx32m
// compiles: CompiledThreads.spin CompiledThreads.count CompiledThreads.sumWhileAllocating CompiledThreads.hoard
// Compiled code stops for collections, keeps what it still uses, shares locks, and recovers from a full heap.
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

public class CompiledThreads {
    static volatile boolean stop;
    static volatile long spins;
    static int counted;
    static final AtomicLong ATOMIC = new AtomicLong();
    static Object sink;

    record Link(Link next, long[] payload) {}

    static void spin() {
        for (long i = 0; !stop; i++) spins = i;
    }

    static void count(Object lock) {
        synchronized (lock) {
            counted++;
        }
        ATOMIC.incrementAndGet();
    }

    // Only the loop's own cursor points to the array.
    static long sumWhileAllocating(int length) {
        long[] values = new long[length];
        for (int i = 0; i < length; i++) values[i] = i;
        long sum = 0;
        for (int i = length - 1; i >= 0; i--) {
            long[] garbage = new long[length];
            garbage[i] = -1;
            sink = garbage;
            sum += values[i];
        }
        return sum;
    }

    static boolean hoard() {
        Link chain = null;
        try {
            for (;;) chain = new Link(chain, new long[6]);
        } catch (OutOfMemoryError e) {
            return chain != null && chain.next().payload().length == 6;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread spinner = new Thread(CompiledThreads::spin);
        spinner.start();
        while (spins < 500_000) Thread.onSpinWait();
        for (int i = 0; i < 3; i++) System.gc();
        System.out.println(spinner.getStackTrace()[0].getMethodName());
        stop = true;
        spinner.join();

        Object lock = new Object();
        AtomicLong sums = new AtomicLong();
        List<Thread> threads = new ArrayList<>();
        for (int t = 0; t < 4; t++) {
            threads.add(new Thread(() -> {
                for (int i = 0; i < 50_000; i++) count(lock);
                for (int i = 0; i < 300; i++) sums.addAndGet(sumWhileAllocating(200));
            }));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
        System.out.println(counted + " " + ATOMIC + " " + sums);
        System.out.println(hoard() + " " + hoard());
    }
}
