package craton.gpu;

/** What cratonvm does for this package. */
final class Natives {
    /** False on another JVM, where none of these may be called. */
    static final boolean ARE_BOUND = areBound();

    /** The ordinal that stands for the CPU. */
    static final int NO_DEVICE = -1;

    private Natives() {}

    private static boolean areBound() {
        try {
            awaitDevice();
            return true;
        } catch (UnsatisfiedLinkError absent) {
            return false;
        }
    }

    static native int deviceCount();

    static native String deviceName(int ordinal);

    static native long deviceMemory(int ordinal);

    static native int deviceMajor(int ordinal);

    static native int deviceMinor(int ordinal);

    /** 0; or under {@code --gpu-device=assigned} that device, which is {@link #NO_DEVICE} at first. */
    static native int defaultDevice();

    /** Null, or why the process cannot have it. */
    static native String tryAssignDevice(String address);

    /** If it fails, the VM has said why. */
    static native boolean openDevice(int ordinal);

    /** From now on this thread's loops are offloaded. Threads with different small numbers get different streams. */
    static native void serveStream(int ordinal, int number);

    /** Waits for what this thread has launched. Nothing depends on it but timing: a read fetches what it needs. */
    static native void awaitDevice();

    /** An array of primitives that may be resident whatever its size. */
    static native Object newArray(Class<?> arrayType, int length);

    static native boolean isResident(Object array);

    /** Brings the array up to date in one copy, where reading it would take several. */
    static native void fetch(Object array);

    /** Drops the device's copy, and leaves the elements unspecified. */
    static native void discard(Object array, boolean freesMemory);

    /** The {@link EnableGpuAsync#streams} of a class, or 0. */
    static native int streamsOfClass(Class<?> type);

    /** The same for the kernel behind a class that implements {@link GpuCallable} or {@link GpuRunnable}. */
    static native int streamsOfFunction(Class<?> type);
}
