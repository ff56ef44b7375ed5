package edu.rit.gpu;

/**
 * A variable in device memory, with a mirror on the host. Nothing is copied between the two unless the program asks.
 * A kernel gets its address.
 */
public abstract class GpuVbl {
    final DeviceMemory memory;

    GpuVbl(DeviceMemory memory) {
        this.memory = memory;
    }

    /**
     * Copies the mirror to the device, and waits.
     *
     * @throws IllegalStateException if the variable has been freed
     */
    public abstract void hostToDev();

    /**
     * Copies the mirrored part from the device, and waits.
     *
     * @throws IllegalStateException if the variable has been freed
     */
    public abstract void devToHost();

    /**
     * Frees the device memory now, which otherwise happens once the variable is unreachable. It does nothing to a
     * module's global, or a second time.
     */
    public void free() {
        memory.free();
    }

    /** Writes a scalar, given in the low bytes. */
    final void write(Layout layout, long bits) {
        memory.copy(Direction.TO_DEVICE, 0, 0, new Object[] {new long[] {bits}}, 0, layout.size);
    }

    final long read(Layout layout) {
        long[] bits = {0};
        memory.copy(Direction.TO_HOST, 0, 0, new Object[] {bits}, 0, layout.size);
        return bits[0];
    }
}
