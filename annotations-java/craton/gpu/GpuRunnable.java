package craton.gpu;

/** A kernel with no result. */
@FunctionalInterface
public interface GpuRunnable {
    /**
     * Runs on a stream's thread, with its parallel loops on the device.
     *
     * @throws Exception which becomes the cause of a {@link GpuException}
     */
    void run() throws Exception;
}
