package craton.gpu;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The outcome of a kernel. One that is forgotten still runs.
 *
 * <p>A kernel's <em>output</em> is its result. That of a {@code void} method submitted by name is its last array
 * argument. It stays on the device until the host reads it, if it is a {@link GpuArray}, an array of 1 MB or more, or
 * one of 16 KB or more that a kernel allocated.
 *
 * @param <T> the type of the result
 */
public interface GpuFuture<T> {
    /**
     * Waits for the kernel. All its writes are then visible to this thread.
     *
     * @return its result
     * @throws InterruptedException if this thread is interrupted
     * @throws GpuException with what the kernel threw as its cause, or a
     *     {@link java.util.concurrent.CancellationException}; or if the caller is an earlier kernel of the same stream
     */
    T get() throws InterruptedException;

    /**
     * As {@link #get()}, for a limited time.
     *
     * @param timeout how long to wait
     * @param unit the unit of that
     * @return the result
     * @throws InterruptedException if this thread is interrupted
     * @throws TimeoutException if the kernel has not ended by then
     */
    T get(long timeout, TimeUnit unit) throws InterruptedException, TimeoutException;

    /** {@return whether the kernel has returned, failed or been cancelled} */
    boolean isDone();

    /**
     * As {@link #get()} if it is done. It never waits.
     *
     * @param valueIfAbsent what to return otherwise
     * @return the result, or that value
     */
    T getNow(T valueIfAbsent);

    /**
     * Keeps the kernel from starting.
     *
     * @param mayInterruptIfRunning ignored: a kernel that has started runs to its end
     * @return whether this call cancelled it
     */
    boolean cancel(boolean mayInterruptIfRunning);

    /** {@return whether it was cancelled} */
    boolean isCancelled();

    /**
     * Queues a kernel on the same stream, to take this one's result. If this one fails, that one has the same failure,
     * and does not run.
     *
     * @param <U> the type of the new result
     * @param kernel a lambda or a method reference
     * @return its future
     */
    <U> GpuFuture<U> thenApplyGpu(GpuFunction<? super T, ? extends U> kernel);

    /**
     * The same for a static method, whose first argument is this kernel's output. If that does not fit, the new future
     * fails with an {@link IllegalArgumentException} as the cause.
     *
     * @param <U> its result type, boxed
     * @param className the kernel's class, with dots or slashes
     * @param methodName the name of a static method
     * @param descriptor its descriptor, such as {@code ([I[I[I)V}
     * @param extraArgs its other arguments, as for {@link GpuExecutor#submit(String, String, String, Object...)}
     * @return its future
     */
    <U> GpuFuture<U> thenApplyGpu(String className, String methodName, String descriptor, Object... extraArgs);

    /**
     * Waits as {@link #get()} does, and takes over the output where it is, with no copy.
     *
     * @param <E> the array type
     * @return the output itself if it is a {@code GpuArray}, else one whose elements it is
     * @throws InterruptedException if this thread is interrupted
     * @throws IllegalStateException the second time, or if no {@code GpuArray} can hold the output
     */
    <E> GpuArray<E> getAsGpuArray() throws InterruptedException;

    /** {@return a future with the same outcome, whose dependents never run on a stream's thread} */
    CompletableFuture<T> toCompletableFuture();

    /**
     * Makes a future with the same outcome. To cancel that one does not cancel the kernel.
     *
     * @param executor completes it, and so runs its dependents
     * @return the new future
     */
    CompletableFuture<T> toCompletableFuture(Executor executor);
}
