package edu.rit.gpu;

/**
 * The VM's side of this package. A handle is an address in the VM, so its owner must stay reachable during a call, and
 * nothing here checks an argument. A driver's error is thrown as {@link #failure} makes it.
 */
final class Natives {
    private Natives() {}

    static native int deviceCount();

    /** The one of {@code --gpu-device}, on which arrays are resident. Negative while none is assigned. */
    static native int firstDevice();

    /** Whether the process has {@code --gpu-device=assigned}, so that the other devices are not its own. */
    static native boolean isConfined();

    static native long open(int ordinal);

    static native String name(long device);

    /** The major and the minor compute capability, the multiprocessors, and the bytes of memory. */
    static native long[] facts(long device);

    static native long allocate(long device, long bytes);

    static native long address(long memory);

    /** Of memory or of a module, whose kernels go with it. */
    static native void release(long handle);

    static native long load(long device, String name, byte[] image);

    /** Its address and its size. */
    static native long[] global(long module, String name);

    static native long kernel(long module, String name);

    /** The offset and the size of each in turn, or null if the driver is too old to tell. */
    static native int[] parameters(long kernel);

    /** Copies the same bytes of each of several primitive arrays. Nobody else may hold {@code rows}. */
    static native void copy(
            long device, boolean toDevice, long address, long pitch, Object[] rows, long offset, long rowBytes);

    /**
     * Launches and waits. {@code shape} is the grid, the block and the shared bytes. The first {@code bytes} of
     * {@code words} are the arguments. Each of {@code places} is the word that gets the address of that one of
     * {@code arrays}, or its complement if the kernel only reads the array.
     */
    static native void launch(
            long kernel, int[] shape, int cacheConfig, long[] words, int bytes, Object[] arrays, int[] places);

    /** Called by the VM, with a {@code CUresult}. */
    static CudaException failure(int code, String message) {
        return switch (code) {
            case 1 -> new InvalidValueCudaException(message);
            case 2 -> new OutOfMemoryCudaException(message);
            case 3 -> new NotInitializedCudaException(message);
            case 4 -> new DeinitializedCudaException(message);
            case 101 -> new InvalidDeviceCudaException(message);
            case 200, 209, 218, 222, 300 -> new InvalidImageCudaException(message);
            case 201 -> new InvalidContextCudaException(message);
            case 301 -> new FileNotFoundCudaException(message);
            case 302 -> new SharedObjectSymbolNotFoundCudaException(message);
            case 303 -> new SharedObjectInitFailedCudaException(message);
            case 400 -> new InvalidHandleCudaException(message);
            case 500 -> new NotFoundCudaException(message);
            case 700, 710, 714, 715, 716, 717, 718, 719 -> new LaunchFailedCudaException(message);
            case 701 -> new LaunchOutOfResourcesCudaException(message);
            case 702 -> new LaunchTimeoutCudaException(message);
            case 703 -> new LaunchIncompatibleTexturingCudaException(message);
            case 999 -> new UnknownCudaException(message);
            default -> new CudaException(message);
        };
    }
}
