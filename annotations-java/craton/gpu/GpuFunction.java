package craton.gpu;

/**
 * A kernel that takes the result of another.
 *
 * @param <T> the type of the input
 * @param <R> the type of the result
 */
@FunctionalInterface
public interface GpuFunction<T, R> {
    /**
     * Runs on a stream's thread, with its parallel loops on the device.
     *
     * @param input the result of the kernel before
     * @return the result of the future
     * @throws Exception which becomes the cause of a {@link GpuException}
     */
    R apply(T input) throws Exception;
}
