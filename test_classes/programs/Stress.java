// 64 threads allocate, lock, wait, interrupt, load classes, start threads, use references and offload in a heap so small
// that the collector runs all the time. Each activity checks its own result. The argument is the number of rounds.
// needs: strict
// offloads: Stress.scale Stress.total
// options: -Xmx24m
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntSupplier;

public class Stress extends Thread {
    static final int THREADS = 64;
    static final int ACTIVITIES = 8;
    static final int INCREMENTS = 20;
    static final int[] SIZES = {0, 9, 120, 1_000, 9_000, 17_000, 70_000};

    static final CyclicBarrier together = new CyclicBarrier(THREADS);
    static final AtomicReferenceArray<Tree> shelf = new AtomicReferenceArray<>(THREADS / 4);
    static final Counter[] counters = {new Counter(), new Counter(), new Counter()};
    static final Mailbox mailbox = new Mailbox();
    static final ConcurrentHashMap<Integer, Isolated> loaders = new ConcurrentHashMap<>();
    static final ConcurrentHashMap<String, String> interned = new ConcurrentHashMap<>();
    static final ReferenceQueue<Object> departed = new ReferenceQueue<>();
    static final ConcurrentHashMap<Reference<?>, Boolean> phantoms = new ConcurrentHashMap<>();
    public static final AtomicInteger initializations = new AtomicInteger();

    final int id;
    final int rounds;
    long received;
    long offloaded;

    Stress(int id, int rounds) {
        this.id = id;
        this.rounds = rounds;
    }

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    record Tree(Tree left, Tree right, int label) {
        static Tree of(int depth, int label) {
            return depth == 0 ? null : new Tree(of(depth - 1, 2 * label), of(depth - 1, 2 * label + 1), label);
        }

        static void verify(Tree tree, int depth, int label) {
            check(depth == 0 ? tree == null : tree.label == label, "a tree changed");
            if (depth == 0) return;
            verify(tree.left, depth - 1, 2 * label);
            verify(tree.right, depth - 1, 2 * label + 1);
        }
    }

    // A tree outlives the stack that made it, and is checked by whichever thread takes it down.
    void allocate() {
        Tree taken = shelf.getAndSet(id % shelf.length(), Tree.of(5, id));
        for (int size : SIZES) {
            byte[] bytes = new byte[id % 16 == 0 && size == 0 ? 1_100_000 : size + id + 1];
            int last = bytes.length - 1;
            check(bytes[0] == 0 && bytes[last / 2] == 0 && bytes[last] == 0, "a new array is not zeroed");
            bytes[0] = bytes[last / 2] = bytes[last] = (byte) ~id;
            Thread.yield();
            check(bytes[0] == ~id && bytes[last] == ~id, "two arrays overlap");
        }
        if (taken != null) Tree.verify(taken, 5, taken.label);
    }

    static final class Counter {
        final ReentrantLock lock = new ReentrantLock();
        int underMonitor;
        int underLock;

        synchronized void increment(int reentries) {
            if (reentries > 0) {
                increment(reentries - 1);
                return;
            }
            int seen = underMonitor;
            if (seen % 8 == 0) Thread.yield();
            underMonitor = seen + 1;
        }
    }

    void lock() {
        Counter own = new Counter();
        own.increment(id % 8 == 0 ? 200 : 2);
        check(own.underMonitor == 1 && !holdsLock(own), "a thin lock went wrong");
        for (int i = 0; i < INCREMENTS; i++) {
            Counter shared = counters[i % counters.length];
            shared.increment(i % 3);
            shared.lock.lock();
            shared.underLock++;
            shared.lock.unlock();
        }
    }

    static final class Mailbox {
        private long[] letter;

        synchronized void put(long value) throws InterruptedException {
            while (letter != null) wait();
            letter = new long[] {value};
            notifyAll();
        }

        synchronized long take() throws InterruptedException {
            while (letter == null) wait();
            long value = letter[0];
            letter = null;
            notifyAll();
            return value;
        }
    }

    void exchange(int round) throws InterruptedException {
        mailbox.put(id * 1_000L + round);
        received += mailbox.take();
    }

    // The interrupt may arrive before the child blocks, or after; it must end the child either way.
    void interruptChild(int round) throws InterruptedException {
        Tree[] result = new Tree[1];
        CountDownLatch started = new CountDownLatch(1);
        Thread child = new Thread(() -> {
            Tree kept = Tree.of(3, id);
            started.countDown();
            try {
                block((id + round) % 3);
            } catch (InterruptedException expected) {
                result[0] = kept;
            }
        });
        child.start();
        if (id % 2 == 0) started.await();
        child.interrupt();
        child.join();
        check(child.getState() == State.TERMINATED, "a joined thread is alive");
        Tree.verify(result[0], 3, id);
    }

    static void block(int how) throws InterruptedException {
        if (how == 0) sleep(Long.MAX_VALUE);
        Object unshared = new Object();
        synchronized (unshared) {
            while (how == 1) unshared.wait();
        }
        while (!interrupted()) LockSupport.park();
        throw new InterruptedException();
    }

    public static class Base {
        static final int[] TABLE = new int[300];

        static {
            Thread.yield();
            TABLE[299] = 40;
            initializations.incrementAndGet();
        }
    }

    public static final class Plugin extends Base implements IntSupplier {
        static final Plugin[][] GRID = new Plugin[2][2];

        @Override
        public int getAsInt() {
            return TABLE[299] + GRID.length;
        }
    }

    // Defines Base and Plugin afresh.
    static final class Isolated extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("Stress$")) return super.loadClass(name, resolve);
            synchronized (getClassLoadingLock(name)) {
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) return loaded;
                try (InputStream in = getSystemResourceAsStream(name + ".class")) {
                    byte[] bytes = in.readAllBytes();
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (IOException e) {
                    throw new ClassNotFoundException(name, e);
                }
            }
        }
    }

    // The threads that share a loader reach this step together.
    void loadClasses(int round) throws ReflectiveOperationException {
        Isolated loader = loaders.computeIfAbsent(round * ACTIVITIES + id % ACTIVITIES, key -> new Isolated());
        Object plugin = Class.forName("Stress$Plugin", true, loader).getConstructor().newInstance();
        check(plugin.getClass().getClassLoader() == loader, "a class came from another loader");
        check(((IntSupplier) plugin).getAsInt() == 42, "a class was used before it was initialized");
    }

    void refer(int round) {
        Tree held = Tree.of(2, id);
        Reference<Tree> weak = new WeakReference<>(held);
        Reference<Tree> soft = new SoftReference<>(Tree.of(3, id));
        Reference<Tree> fading = new WeakReference<>(Tree.of(3, id));
        phantoms.put(new PhantomReference<>(new int[id], departed), true);
        String word = Integer.toString(round * 4 + id % 4).intern();
        if (id % 16 == round % 16) System.gc();
        if (id == 1) check(getAllStackTraces().containsKey(this), "a running thread is not listed");
        check(weak.get() == held, "a reachable referent was cleared");
        for (Tree survivor : new Tree[] {soft.get(), fading.get()}) {
            if (survivor != null) Tree.verify(survivor, 3, id);
        }
        String first = interned.putIfAbsent(word, word);
        check(first == null || first == word, "a string was interned twice");
    }

    static void scale(int[] in, int[] out, int factor) {
        for (int i = 0; i < out.length; i++) out[i] = in[i] * factor + i;
    }

    static long total(int[] values) {
        long sum = 0;
        for (int i = 0; i < values.length; i++) sum += values[i];
        return sum;
    }

    void offload(int round) {
        int n = 40 + id;
        int[] in = new int[n];
        int[] out = new int[n];
        Arrays.fill(in, id);
        scale(in, out, round + 2);
        long sum = id % 4 == 0 ? total(out) : out[0] * n + n * (n - 1) / 2;
        check(out[n - 1] == id * (round + 2) + n - 1, "a kernel stored the wrong value");
        check(sum == n * id * (round + 2) + n * (n - 1) / 2, "a kernel summed wrongly");
        offloaded += sum;
    }

    static void unwind(int depth, Object lock) {
        synchronized (lock) {
            if (depth == 0) throw new IllegalStateException();
            unwind(depth - 1, lock);
        }
    }

    void throwThroughLocks() {
        try {
            unwind(6, counters[0]);
        } catch (IllegalStateException expected) {
            check(!holdsLock(counters[0]), "an exception left a monitor locked");
        }
    }

    // At any moment some threads are in each activity.
    @Override
    public void run() {
        try {
            for (int round = 0; round < rounds; round++) {
                together.await();
                for (int step = 0; step < ACTIVITIES; step++) {
                    switch ((id + step) % ACTIVITIES) {
                        case 0 -> allocate();
                        case 1 -> lock();
                        case 2 -> exchange(round);
                        case 3 -> interruptChild(round);
                        case 4 -> loadClasses(round);
                        case 5 -> refer(round);
                        case 6 -> offload(round);
                        default -> throwThroughLocks();
                    }
                }
            }
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 20;
        setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Stress[] workers = new Stress[THREADS];
        for (int id = 0; id < THREADS; id++) {
            workers[id] = new Stress(id, rounds);
            workers[id].start();
        }
        long received = 0;
        long offloaded = 0;
        for (Stress worker : workers) {
            worker.join();
            received += worker.received;
            offloaded += worker.offloaded;
        }
        System.gc();
        while (!phantoms.isEmpty()) check(phantoms.remove(departed.remove()), "a reference was enqueued twice");

        int underMonitor = 0;
        int underLock = 0;
        for (Counter counter : counters) {
            underMonitor += counter.underMonitor;
            underLock += counter.underLock;
        }
        check(underMonitor == THREADS * rounds * INCREMENTS && underLock == underMonitor, "an increment was lost");
        check(received == (1_000L * (THREADS - 1) + rounds - 1) * THREADS * rounds / 2, "a letter was lost");
        check(initializations.get() == loaders.size(), "a class was not initialized exactly once");
        System.out.println(underMonitor);
        System.out.println(received);
        System.out.println(offloaded);
    }
}
