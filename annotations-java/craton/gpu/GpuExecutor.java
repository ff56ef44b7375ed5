package craton.gpu;

import java.util.Optional;

/**
 * Runs Java code asynchronously, with its parallel loops on one GPU. It needs no {@code --gpu}.
 *
 * <pre>
 * try (GpuExecutor gpu = GpuExecutor.open()) {
 *     GpuFuture&lt;Long&gt; total = gpu.submit(() -&gt; squares(values)).thenApplyGpu(Kernels::sum);
 *     prepareNextBatch();
 *     System.out.println(total.get());
 * }
 * </pre>
 *
 * <p>A kernel is any code. Its loops are judged as under {@link AdmissionHint#AUTO}, and whatever is not admitted runs
 * on the stream's own thread, so results and exceptions are exactly Java's. With no device it all runs on the CPU.
 *
 * <p>Kernels go to the default stream, and run in the order of submission, unless {@link EnableGpuAsync#streams} spreads
 * them. Any thread may submit. One that is 1,024 kernels ahead of a stream waits for it.
 *
 * <p>A null argument is a {@link NullPointerException}. After {@link #close}, use is a {@link GpuException}.
 */
public interface GpuExecutor extends AutoCloseable {
    /**
     * {@return a new executor on device 0, or on the CPU if there is none} Under {@code --gpu-device=assigned} it is on
     * the {@linkplain GpuDevice#assign assigned} device, or on the CPU if there is none yet.
     */
    static GpuExecutor open() {
        return DeviceExecutor.open();
    }

    /**
     * Opens an executor on a device. If there is no device at all, or this one does not start, it uses the CPU.
     *
     * @param deviceOrdinal as in {@link GpuDevice#ordinal}
     * @return the new executor
     * @throws IllegalArgumentException if the ordinal is negative
     * @throws GpuException if there are devices, but not this one
     */
    static GpuExecutor open(int deviceOrdinal) {
        return DeviceExecutor.open(deviceOrdinal);
    }

    /** {@return the device that it was opened on, or nothing if it uses the CPU} */
    Optional<GpuDevice> device();

    /**
     * Queues a kernel with a result.
     *
     * @param <R> the type of the result
     * @param kernel usually a lambda
     * @return its future
     */
    <R> GpuFuture<R> submit(GpuCallable<R> kernel);

    /**
     * Queues a kernel with no result.
     *
     * @param kernel usually a lambda
     * @return its future
     */
    GpuFuture<Void> launch(GpuRunnable kernel);

    /**
     * Queues a static method, which the context class loader finds by name.
     *
     * @param <R> its result type, boxed
     * @param className the kernel's class, with dots or slashes
     * @param methodName the name of a static method
     * @param descriptor its descriptor, such as {@code ([I[I[I)V}
     * @param args its arguments; a {@link GpuArray} stands for its elements
     * @return its future
     * @throws GpuCompileException if there is no such static method
     * @throws IllegalArgumentException if the arguments do not fit its parameters
     * @throws IllegalStateException if one is a closed {@code GpuArray}
     */
    default <R> GpuFuture<R> submit(String className, String methodName, String descriptor, Object... args) {
        return prepare(className, methodName, descriptor).dispatch(args);
    }

    /**
     * As {@link #submit(String, String, String, Object...)}.
     *
     * @param <R> its result type, boxed
     * @param className the kernel's class, with dots or slashes
     * @param methodName the name of a static method
     * @param descriptor its descriptor, such as {@code ([I[I[I)V}
     * @param args its arguments
     * @return its future
     */
    default <R> GpuFuture<R> dispatchNamed(String className, String methodName, String descriptor, Object[] args) {
        return submit(className, methodName, descriptor, args);
    }

    /**
     * As {@link #submit(String, String, String, Object...)}, for a kernel of three {@code int} arrays.
     *
     * @param className the kernel's class, with dots or slashes
     * @param methodName the name of a static method
     * @param descriptor its descriptor, such as {@code ([I[I[I)V}
     * @param a the first input
     * @param b the second input
     * @param out the output
     * @return its future
     */
    default GpuFuture<Void> submitV(
            String className, String methodName, String descriptor, int[] a, int[] b, int[] out) {
        return submit(className, methodName, descriptor, a, b, out);
    }

    /**
     * As {@link #submit(String, String, String, Object...)}, for a kernel of three {@code long} arrays.
     *
     * @param className the kernel's class, with dots or slashes
     * @param methodName the name of a static method
     * @param descriptor its descriptor, such as {@code ([I[I[I)V}
     * @param a the first input
     * @param b the second input
     * @param out the output
     * @return its future
     */
    default GpuFuture<Void> submitV(
            String className, String methodName, String descriptor, long[] a, long[] b, long[] out) {
        return submit(className, methodName, descriptor, a, b, out);
    }

    /**
     * As {@link #submit(String, String, String, Object...)}, for a kernel of three {@code float} arrays.
     *
     * @param className the kernel's class, with dots or slashes
     * @param methodName the name of a static method
     * @param descriptor its descriptor, such as {@code ([I[I[I)V}
     * @param a the first input
     * @param b the second input
     * @param out the output
     * @return its future
     */
    default GpuFuture<Void> submitV(
            String className, String methodName, String descriptor, float[] a, float[] b, float[] out) {
        return submit(className, methodName, descriptor, a, b, out);
    }

    /**
     * As {@link #submit(String, String, String, Object...)}, for a kernel of three {@code double} arrays.
     *
     * @param className the kernel's class, with dots or slashes
     * @param methodName the name of a static method
     * @param descriptor its descriptor, such as {@code ([I[I[I)V}
     * @param a the first input
     * @param b the second input
     * @param out the output
     * @return its future
     */
    default GpuFuture<Void> submitV(
            String className, String methodName, String descriptor, double[] a, double[] b, double[] out) {
        return submit(className, methodName, descriptor, a, b, out);
    }

    /**
     * As {@link #submit(String, String, String, Object...)}, for a kernel of a scalar and two {@code int} arrays.
     *
     * @param className the kernel's class, with dots or slashes
     * @param methodName the name of a static method
     * @param descriptor its descriptor, such as {@code ([I[I[I)V}
     * @param scalar the first argument
     * @param in the input
     * @param out the output
     * @return its future
     */
    default GpuFuture<Void> submitScale(
            String className, String methodName, String descriptor, int scalar, int[] in, int[] out) {
        return submit(className, methodName, descriptor, scalar, in, out);
    }

    /**
     * As {@link #submit(String, String, String, Object...)}, for a kernel of a scalar and two {@code float} arrays.
     *
     * @param className the kernel's class, with dots or slashes
     * @param methodName the name of a static method
     * @param descriptor its descriptor, such as {@code ([I[I[I)V}
     * @param scalar the first argument
     * @param in the input
     * @param out the output
     * @return its future
     */
    default GpuFuture<Void> submitScale(
            String className, String methodName, String descriptor, float scalar, float[] in, float[] out) {
        return submit(className, methodName, descriptor, scalar, in, out);
    }

    /**
     * Looks a static method up once, for any number of submissions.
     *
     * @param className the kernel's class, with dots or slashes
     * @param methodName the name of a static method
     * @param descriptor its descriptor, such as {@code ([I[I[I)V}
     * @return the kernel, bound to this executor
     * @throws GpuCompileException if there is no such static method
     */
    PreparedKernel prepare(String className, String methodName, String descriptor);

    /** {@return a stream on the same device, which runs alongside all others} */
    GpuStream newStream();

    /** {@return a number other than 0 that identifies this executor} */
    long handleForDispatch();

    /**
     * As {@link #dispatchNamed}, with a number in place of the future.
     *
     * @param className the kernel's class, with dots or slashes
     * @param methodName the name of a static method
     * @param descriptor its descriptor, such as {@code ([I[I[I)V}
     * @param args its arguments
     * @return a handle other than 0, which the caller must {@linkplain #releaseSubmission release}
     */
    default long dispatchNamedHandle(String className, String methodName, String descriptor, Object[] args) {
        return prepare(className, methodName, descriptor).dispatchHandle(args);
    }

    /**
     * Waits for a kernel, as {@link GpuFuture#get()} does.
     *
     * @param handle of the submission; 0 is ignored
     * @throws InterruptedException if this thread is interrupted
     * @throws IllegalArgumentException if the handle is not this executor's, or has been released
     */
    void awaitSubmission(long handle) throws InterruptedException;

    /**
     * Forgets a handle. Its kernel still runs.
     *
     * @param handle of the submission; one that is unknown is ignored
     */
    void releaseSubmission(long handle);

    /**
     * Refuses more work on all its streams, and waits for what they have, unless a kernel calls it. Futures and arrays
     * stay valid. A second call does no harm.
     */
    @Override
    void close();
}
