// Executors, futures, fork/join, locks, synchronizers, atomics and concurrent collections.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

public class ConcurrentUtilities {
    @SuppressWarnings("serial")
    static class RangeSum extends RecursiveTask<Long> {
        final int from, to;
        RangeSum(int from, int to) { this.from = from; this.to = to; }
        protected Long compute() {
            if (to - from == 1) return (long) from * from;
            RangeSum left = new RangeSum(from, (from + to) / 2);
            left.fork();
            return new RangeSum((from + to) / 2, to).compute() + left.join();
        }
    }

    static long guarded;

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.toString(values)); }

    static void onFourThreads(ExecutorService pool, Callable<Object> task) throws Exception {
        for (Future<Object> f : pool.invokeAll(Collections.nCopies(4, task))) f.get();
    }

    static String outcome(Callable<?> call) {
        try {
            return String.valueOf(call.call());
        } catch (Exception e) {
            return e.getClass().getSimpleName() + (e instanceof ExecutionException ? " " + e.getCause() : "");
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        AtomicLong atomic = new AtomicLong();
        LongAdder adder = new LongAdder();
        ConcurrentMap<Integer, Integer> counts = new ConcurrentHashMap<>();
        NavigableSet<Integer> sorted = new ConcurrentSkipListSet<>();
        Lock lock = new ReentrantLock();
        onFourThreads(pool, () -> {
            for (int i = 0; i < 10_000; i++) {
                atomic.updateAndGet(x -> x + 3);
                adder.add(i);
                counts.merge(i % 1000, 1, Integer::sum);
                sorted.add(i * 7 % 501);
                lock.lock();
                try { guarded++; } finally { lock.unlock(); }
            }
            return null;
        });
        show("contention", atomic, adder, counts.size(), new TreeSet<>(counts.values()), sorted.size(), sorted.last(), guarded);
        AtomicInteger trips = new AtomicInteger();
        CyclicBarrier barrier = new CyclicBarrier(4, trips::incrementAndGet);
        onFourThreads(pool, () -> { for (int i = 0; i < 50; i++) barrier.await(); return null; });
        show("barrier", trips);
        BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(2);
        pool.submit(() -> { for (int i = 0; i < 500; i++) queue.put(i); return null; });
        long hash = 0;
        for (int i = 0; i < 500; i++) hash = hash * 17 + queue.take();
        show("queue", hash, queue.poll(5, TimeUnit.MILLISECONDS));
        Exchanger<String> exchanger = new Exchanger<>();
        Future<String> other = pool.submit(() -> exchanger.exchange("from pool"));
        show("exchanger", exchanger.exchange("from main"), other.get());
        ReadWriteLock readWrite = new ReentrantReadWriteLock();
        readWrite.readLock().lock();
        show("read lock held", pool.submit(() -> readWrite.writeLock().tryLock()).get(), new Semaphore(2).tryAcquire(3));
        show("failed task", outcome(() -> pool.submit(() -> { throw new java.io.IOException("disk"); }).get()));
        Future<?> stuck = pool.submit(() -> { new CountDownLatch(1).await(); return null; });
        show("cancel", outcome(() -> stuck.get(10, TimeUnit.MILLISECONDS)), stuck.cancel(true), outcome(stuck::get));
        show("completable", CompletableFuture.supplyAsync(() -> 6, pool)
                .thenCombine(CompletableFuture.supplyAsync(() -> 7), (a, b) -> a * b)
                .thenCompose(x -> CompletableFuture.supplyAsync(() -> "answer " + x)).join());
        show("recovered", CompletableFuture.supplyAsync(() -> Integer.parseInt("x"))
                .handle((value, error) -> error.getCause().getClass().getSimpleName()).join());
        show("fork join", ForkJoinPool.commonPool().invoke(new RangeSum(0, 20_000)));
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        show("scheduled", timer.schedule(() -> "later", 20, TimeUnit.MILLISECONDS).get());
        timer.shutdown();
        pool.shutdown();
        show("shutdown", pool.awaitTermination(60, TimeUnit.SECONDS), outcome(() -> pool.submit(() -> 1)));
    }
}
