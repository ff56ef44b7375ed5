// The stacks of virtual threads: many at once, deep, full of the only references, and dropped.
// options: -Xmx256m -Djdk.trackAllThreads=false -Djdk.virtualThreadScheduler.parallelism=3
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

public class VirtualStacks {
    static volatile Object sink;

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.toString(values)); }

    static List<Thread> start(int count, IntConsumer body) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int id = i;
            threads.add(Thread.startVirtualThread(() -> body.accept(id)));
        }
        return threads;
    }

    static void join(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
    }

    // More than a process may have OS threads with stacks of their own.
    static void crowd() throws Exception {
        int count = 40_000;
        Phaser release = new Phaser(1);
        CountDownLatch arrived = new CountDownLatch(count);
        AtomicLong sum = new AtomicLong();
        List<Thread> threads = start(count, id -> {
            long[] own = {id};
            arrived.countDown();
            release.awaitAdvance(0);
            sum.addAndGet(own[0]);
        });
        arrived.await();
        System.gc();
        for (int i = 0; i < 200_000; i++) sink = new long[] {-1};
        release.arrive();
        join(threads);
        show("crowd", sum, Thread.getAllStackTraces().size() < 100);
    }

    // Each level holds an object that nothing else does, while the thread moves among carriers and the heap is collected.
    static long descend(int depth, int id) {
        StringBuilder own = new StringBuilder().append(id).append('/').append(depth);
        Thread self = Thread.currentThread();
        long below = depth > 0 ? descend(depth - 1, id) : 0;
        sink = new byte[2000];
        if ((depth + id) % 3 == 0) Thread.yield();
        if (depth == 0 && id % 100 == 0) System.gc();
        if (Thread.currentThread() != self) throw new AssertionError();
        return 31 * below + own.toString().hashCode();
    }

    static int overflow(int depth) { return overflow(depth + 1) + 1; }

    static int recurse(int depth) {
        if (depth == 0) LockSupport.parkNanos(1000);
        return depth == 0 ? 0 : recurse(depth - 1) + 1;
    }

    static void depths() throws Exception {
        AtomicLong sum = new AtomicLong();
        join(start(600, id -> sum.addAndGet(descend(40, id))));
        AtomicInteger caught = new AtomicInteger();
        join(start(8, id -> {
            try {
                overflow(0);
            } catch (StackOverflowError e) {
                Thread.yield();
                caught.addAndGet(recurse(2000));
            }
        }));
        show("depths", sum, caught);
    }

    static class Slow {
        static final int VALUE;

        static {
            // The VM is on the stack, so the thread sleeps on its carrier.
            LockSupport.parkNanos(5_000_000);
            VALUE = 42;
        }
    }

    static int total;

    static void monitors() throws Exception {
        Object lock = new Object();
        join(start(200, id -> {
            int value = Slow.VALUE;
            for (int round = 0; round < 20; round++) {
                synchronized (lock) {
                    int before = total;
                    if (round % 5 == 0) Thread.yield();
                    if (!Thread.holdsLock(lock)) throw new AssertionError();
                    total = before + value;
                }
            }
        }));
        show("monitors", total);
    }

    // Nothing can wake these, so they go, with what they hold.
    static void abandoned() throws Exception {
        Queue<WeakReference<Object>> held = new ConcurrentLinkedQueue<>();
        for (Thread thread : start(100, id -> {
            Object own = new int[1000];
            held.add(new WeakReference<>(own));
            for (;;) {
                LockSupport.park();
                sink = own;
            }
        })) {
            while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        }
        for (int i = 0; i < 3; i++) System.gc();
        show("abandoned", held.stream().filter(each -> each.get() == null).count() >= 90);
    }

    public static void main(String[] args) throws Exception {
        crowd();
        depths();
        monitors();
        abandoned();
        depths();
    }
}
