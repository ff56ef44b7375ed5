package craton.gpu;

/**
 * A kernel with a result.
 *
 * @param <R> the type of the result
 */
@FunctionalInterface
public interface GpuCallable<R> {
    /**
     * Runs on a stream's thread, with its parallel loops on the device.
     *
     * @return the result of the future
     * @throws Exception which becomes the cause of a {@link GpuException}
     */
    R call() throws Exception;
}
