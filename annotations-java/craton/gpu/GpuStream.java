package craton.gpu;

/**
 * A queue of kernels that run one after another, on a thread and a CUDA stream of their own. Separate streams overlap,
 * and share data as threads do. To order two, let a kernel of one {@link GpuFuture#get() get} a future of the other.
 *
 * <p>Any thread may use it. After {@link #close}, use is an {@link IllegalStateException}; after its executor's, a
 * {@link GpuException}. One that is forgotten holds nothing.
 */
public interface GpuStream extends AutoCloseable {
    /**
     * As {@link GpuExecutor#submit(GpuCallable)}, on this stream.
     *
     * @param <R> the type of the result
     * @param kernel usually a lambda
     * @return its future
     */
    <R> GpuFuture<R> submit(GpuCallable<R> kernel);

    /**
     * As {@link GpuExecutor#launch}, on this stream.
     *
     * @param kernel usually a lambda
     * @return its future
     */
    GpuFuture<Void> launch(GpuRunnable kernel);

    /**
     * As {@link GpuExecutor#submit(String, String, String, Object...)}, on this stream. There is no future to complete,
     * so the next kernel can be sent to the device while this one runs.
     *
     * @param className the kernel's class, with dots or slashes
     * @param methodName the name of a static method
     * @param descriptor its descriptor, such as {@code ([I[I[I)V}
     * @param args its arguments; a {@link GpuArray} stands for its elements
     */
    void dispatch(String className, String methodName, String descriptor, Object... args);

    /**
     * Waits for all that has been queued. A kernel that fails does not stop those after it.
     *
     * @throws InterruptedException if this thread is interrupted
     * @throws GpuException the first failure since the last call; or if a kernel of this stream calls it
     */
    void synchronize() throws InterruptedException;

    /** {@return a number other than 0 that identifies this stream} */
    long handle();

    /** Refuses more work, and waits for what it has, unless a kernel calls it. A second call does no harm. */
    @Override
    void close();
}
