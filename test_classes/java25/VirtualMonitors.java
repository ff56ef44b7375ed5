// Virtual threads leave their one carrier to wait for a monitor or in it, so each of these would otherwise hang.
// options: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

public class VirtualMonitors {
    interface Body {
        void run(int id) throws Exception;
    }

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.toString(values)); }

    static List<Thread> start(Thread.Builder builder, int count, Body body) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int id = i;
            threads.add(builder.start(() -> {
                try {
                    body.run(id);
                } catch (Exception e) {
                    show("failed", e);
                }
            }));
        }
        return threads;
    }

    static void join(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
    }

    static void await(List<Thread> threads, Thread.State state) throws InterruptedException {
        for (Thread thread : threads) while (thread.getState() != state) Thread.sleep(1);
    }

    static final class Box {
        private Integer value;

        synchronized void put(int given) throws InterruptedException {
            while (value != null) wait();
            value = given;
            notifyAll();
        }

        synchronized int take(boolean isTimed) throws InterruptedException {
            while (value == null) wait(isTimed ? 1 : 0);
            int taken = value;
            value = null;
            notifyAll();
            return taken;
        }
    }

    static void blocked() throws Exception {
        Object lock = new Object();
        int[] count = {0};
        List<Thread> threads;
        synchronized (lock) {
            threads = start(Thread.ofVirtual(), 1000, id -> {
                synchronized (lock) {
                    int before = count[0];
                    if (id % 100 == 0) Thread.sleep(1);
                    count[0] = before + 1;
                }
            });
            await(threads, Thread.State.BLOCKED);
            System.gc();
            show("blocked in", threads.get(0).getStackTrace()[0].getClassName());
        }
        join(threads);
        show("entered", count[0]);
    }

    static void handOver() throws Exception {
        Box box = new Box();
        AtomicLong sum = new AtomicLong();
        List<Thread> threads = new ArrayList<>();
        for (Thread.Builder builder : List.of(Thread.ofVirtual(), Thread.ofPlatform(), Thread.ofVirtual())) {
            threads.addAll(start(builder, 3, id -> {
                for (int i = 0; i < 500; i++) box.put(i);
            }));
            threads.addAll(start(builder, 3, id -> {
                for (int i = 0; i < 500; i++) sum.addAndGet(box.take(id == 0));
            }));
        }
        join(threads);
        show("handed over", sum);
    }

    static void waiting() throws Exception {
        Object lock = new Object();
        Map<String, Integer> endings = new ConcurrentSkipListMap<>();
        List<Thread> threads = start(Thread.ofVirtual(), 600, id -> {
            synchronized (lock) {
                synchronized (lock) {
                    try {
                        lock.wait();
                        endings.merge("notified " + Thread.holdsLock(lock), 1, Integer::sum);
                    } catch (InterruptedException e) {
                        endings.merge("interrupted " + Thread.holdsLock(lock) + " " + Thread.interrupted(), 1, Integer::sum);
                    }
                }
            }
        });
        await(threads, Thread.State.WAITING);
        System.gc();
        List<Thread> interrupted = threads.subList(0, 200);
        interrupted.forEach(Thread::interrupt);
        join(interrupted);
        for (int i = 0; i < 400; i++) {
            synchronized (lock) {
                lock.notify();
            }
        }
        join(threads);
        show("waited", endings);
    }

    public static void main(String[] args) throws Exception {
        blocked();
        handOver();
        waiting();
    }
}
