package craton.gpu;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A kernel on its way through a queue, and its future. */
final class Submission<T> implements GpuFuture<T> {
    private enum State { QUEUED, STARTED, CANCELLED, BORN_DONE }

    private final WorkQueue queue; // Null if it was born done, and no stream has to do with it.
    private volatile State state = State.QUEUED;
    long ticket;

    // These are dropped once it has run, so that a future keeps nothing alive but its outcome.
    private GpuCallable<? extends T> kernel;
    private Submission<?> source;
    private List<GpuArray<?>> arrays;

    private boolean awaitsDevice = true;
    private Object outputArgument;
    private T result;
    GpuException failure;

    private boolean isOutputTaken;
    private boolean hasWaiters;
    private List<Runnable> listeners;

    Submission(WorkQueue queue, GpuCallable<? extends T> kernel) {
        this.queue = queue;
        this.kernel = kernel;
    }

    static Submission<Void> of(WorkQueue queue, GpuRunnable kernel) {
        return new Submission<>(queue, new GpuCallable<>() {
            @Override
            public Void call() throws Exception {
                kernel.run();
                return null;
            }
        });
    }

    static <T> Submission<T> completed(T result, WorkQueue queue) {
        Submission<T> done = new Submission<>(queue, null);
        done.result = result;
        done.state = State.BORN_DONE;
        return done;
    }

    /** For a kernel that returns nothing. */
    void setOutput(Object argument) {
        outputArgument = argument;
    }

    /** For one whose future nobody gets. */
    Submission<T> withoutAwaitingDevice() {
        awaitsDevice = false;
        return this;
    }

    /** Before it is queued, or from the kernel itself. */
    void use(GpuArray<?> array) {
        if (arrays == null) arrays = new ArrayList<>(3);
        if (arrays.contains(array)) return;
        arrays.add(array);
        if (state == State.STARTED) array.noteUse(queue, ticket);
    }

    Submission<T> enqueue() {
        Object[] given = arrays != null ? arrays.toArray() : null;
        queue.add(this);
        for (int i = 0; given != null && i < given.length; i++) ((GpuArray<?>) given[i]).noteUse(queue, ticket);
        return this;
    }

    /** On the queue's thread. It is done only once the queue has passed it. */
    void run() {
        if (start()) {
            failure = source != null ? source.failure : null;
            if (failure == null) runKernel();
        }
        kernel = null;
        source = null;
        arrays = null;
    }

    private synchronized boolean start() {
        if (state == State.QUEUED) state = State.STARTED;
        return state == State.STARTED;
    }

    private void runKernel() {
        try {
            result = kernel.call();
            for (int i = 0; arrays != null && i < arrays.size(); i++) arrays.get(i).noteResult(result);
        } catch (OutOfMemoryError error) {
            failure = new GpuOutOfMemoryException("a kernel ran out of memory", error);
        } catch (Throwable thrown) {
            failure = new GpuException(describe(thrown), thrown);
        }
        if (awaitsDevice && Natives.ARE_BOUND) Natives.awaitDevice();
    }

    /** The exception's own methods are the program's, and must not end the queue's thread. */
    private static String describe(Throwable thrown) {
        try {
            return "a kernel threw " + thrown;
        } catch (RuntimeException | Error unprintable) {
            return "a kernel threw";
        }
    }

    /** Once it is done. */
    void announce() {
        List<Runnable> told;
        synchronized (this) {
            if (hasWaiters) notifyAll();
            told = listeners;
            listeners = null;
        }
        if (told != null) told.forEach(Runnable::run);
    }

    @Override
    public boolean isDone() {
        State now = state;
        return now == State.STARTED ? queue.hasPassed(ticket) : now != State.QUEUED;
    }

    @Override
    public T get() throws InterruptedException {
        await(Long.MAX_VALUE);
        return outcome();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, TimeoutException {
        if (!await(unit.toNanos(timeout))) throw new TimeoutException("the kernel has not ended");
        return outcome();
    }

    @Override
    public T getNow(T valueIfAbsent) {
        return isDone() ? outcome() : valueIfAbsent;
    }

    private boolean await(long nanos) throws InterruptedException {
        if (isDone()) return true;
        Submission<?> caller = WorkQueue.runningSubmission();
        if (caller != null && caller.queue == queue) {
            throw new GpuException("a kernel cannot wait for itself, or for a later one of its stream");
        }
        long began = System.nanoTime();
        synchronized (this) {
            hasWaiters = true;
            for (long left = nanos; !isDone(); left = nanos - (System.nanoTime() - began)) {
                if (left <= 0) return false;
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        }
        return true;
    }

    private T outcome() {
        if (failure != null) throw failure;
        return result;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        synchronized (this) {
            if (state != State.QUEUED) return false;
            failure = new GpuException("the kernel was cancelled", new CancellationException());
            state = State.CANCELLED;
        }
        announce();
        return true;
    }

    @Override
    public boolean isCancelled() {
        return state == State.CANCELLED;
    }

    /** Once it is done, or if it has an argument for its output. */
    Object output() {
        return outputArgument != null ? outputArgument : result;
    }

    /** The copy of an array can be chained on, whatever has become of the stream that wrote it. */
    private WorkQueue queueForNext() {
        if (state != State.BORN_DONE) return queue;
        return DeviceExecutor.commonQueueOf(queue != null ? queue.executor : null);
    }

    private <U> GpuFuture<U> chain(Submission<U> next) {
        next.source = this;
        return next.enqueue();
    }

    @Override
    public <U> GpuFuture<U> thenApplyGpu(GpuFunction<? super T, ? extends U> next) {
        Objects.requireNonNull(next, "kernel");
        return chain(new Submission<>(queueForNext(), () -> next.apply(result)));
    }

    @Override
    public <U> GpuFuture<U> thenApplyGpu(String className, String methodName, String descriptor, Object... extraArgs) {
        WorkQueue same = queueForNext();
        NamedMethod next = same.executor.prepare(className, methodName, descriptor).method;
        return chain(next.callAfter(same, this, outputArgument, extraArgs));
    }

    @Override
    @SuppressWarnings("unchecked")
    public <E> GpuArray<E> getAsGpuArray() throws InterruptedException {
        get();
        GpuArray<?> array = GpuArray.adopt(output());
        if (array == null) throw new IllegalStateException("the kernel's output is not an array that a GpuArray holds");
        synchronized (this) {
            if (isOutputTaken) throw new IllegalStateException("the kernel's output has been taken");
            isOutputTaken = true;
        }
        return (GpuArray<E>) array;
    }

    @Override
    public CompletableFuture<T> toCompletableFuture() {
        CompletableFuture<T> copy = new CompletableFuture<>();
        return relay(copy, isDone() ? Runnable::run : copy.defaultExecutor());
    }

    @Override
    public CompletableFuture<T> toCompletableFuture(Executor executor) {
        return relay(new CompletableFuture<>(), Objects.requireNonNull(executor, "executor"));
    }

    private CompletableFuture<T> relay(CompletableFuture<T> copy, Executor executor) {
        Runnable listener = () -> {
            try {
                executor.execute(() -> complete(copy));
            } catch (RuntimeException | Error refusal) {
                copy.completeExceptionally(refusal);
            }
        };
        synchronized (this) {
            if (!isDone()) {
                if (listeners == null) listeners = new ArrayList<>(1);
                listeners.add(listener);
                return copy;
            }
        }
        listener.run();
        return copy;
    }

    private void complete(CompletableFuture<T> copy) {
        if (failure == null) {
            copy.complete(result);
        } else {
            copy.completeExceptionally(isCancelled() ? failure.getCause() : failure);
        }
    }
}
