package craton.gpu;

/** A static method that has been looked up, and the executor that runs it. Any thread may use it. */
public final class PreparedKernel {
    private final DeviceExecutor executor;
    private final String className;
    private final String methodName;
    private final String descriptor;
    final NamedMethod method;

    PreparedKernel(DeviceExecutor executor, ClassLoader loader, String className, String methodName, String descriptor) {
        this.executor = executor;
        this.className = className;
        this.methodName = methodName;
        this.descriptor = descriptor;
        method = NamedMethod.find(loader, className, methodName, descriptor);
    }

    /** {@return the name of its class, as it was given} */
    public String className() {
        return className;
    }

    /** {@return the name of the method} */
    public String methodName() {
        return methodName;
    }

    /** {@return the method's descriptor} */
    public String descriptor() {
        return descriptor;
    }

    /**
     * Queues it, as {@link GpuExecutor#submit(String, String, String, Object...)} does.
     *
     * @param <R> its result type, boxed
     * @param args its arguments; a {@link GpuArray} stands for its elements
     * @return its future
     */
    public <R> GpuFuture<R> dispatch(Object... args) {
        return method.<R>call(executor.nextQueue(method.streams), args).enqueue();
    }

    /**
     * As {@link #dispatch(Object...)}, for a kernel of three {@code int} arrays.
     *
     * @param a the first input
     * @param b the second input
     * @param out the output
     * @return its future
     */
    public GpuFuture<Void> dispatch(int[] a, int[] b, int[] out) {
        return dispatch(new Object[] {a, b, out});
    }

    /**
     * As {@link #dispatch(Object...)}, for a kernel of three {@code long} arrays.
     *
     * @param a the first input
     * @param b the second input
     * @param out the output
     * @return its future
     */
    public GpuFuture<Void> dispatch(long[] a, long[] b, long[] out) {
        return dispatch(new Object[] {a, b, out});
    }

    /**
     * As {@link #dispatch(Object...)}, for a kernel of three {@code float} arrays.
     *
     * @param a the first input
     * @param b the second input
     * @param out the output
     * @return its future
     */
    public GpuFuture<Void> dispatch(float[] a, float[] b, float[] out) {
        return dispatch(new Object[] {a, b, out});
    }

    /**
     * As {@link #dispatch(Object...)}, for a kernel of three {@code double} arrays.
     *
     * @param a the first input
     * @param b the second input
     * @param out the output
     * @return its future
     */
    public GpuFuture<Void> dispatch(double[] a, double[] b, double[] out) {
        return dispatch(new Object[] {a, b, out});
    }

    /**
     * As {@link #dispatch(Object...)}, for a kernel of a scalar and two {@code int} arrays.
     *
     * @param scalar the first argument
     * @param in the input
     * @param out the output
     * @return its future
     */
    public GpuFuture<Void> dispatch(int scalar, int[] in, int[] out) {
        return dispatch(new Object[] {scalar, in, out});
    }

    /**
     * As {@link #dispatch(Object...)}, for a kernel of a scalar and two {@code float} arrays.
     *
     * @param scalar the first argument
     * @param in the input
     * @param out the output
     * @return its future
     */
    public GpuFuture<Void> dispatch(float scalar, float[] in, float[] out) {
        return dispatch(new Object[] {scalar, in, out});
    }

    /**
     * As {@link #dispatch(Object...)}, with a number in place of the future.
     *
     * @param args its arguments
     * @return a handle other than 0, which the caller must {@linkplain GpuExecutor#releaseSubmission release}
     */
    public long dispatchHandle(Object... args) {
        return executor.handleFor(dispatch(args));
    }
}
