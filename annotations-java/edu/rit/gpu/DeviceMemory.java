package edu.rit.gpu;

import java.lang.ref.Reference;

/** The device's side of a variable: an allocation of its own, or a global of a module. */
final class DeviceMemory {
    final Gpu gpu;
    private final long address;
    private final long bytes;
    /** Null for a global. */
    private final Resource allocation;
    /** Keeps a global's module loaded. */
    private final Module module;

    private boolean isFreed;

    DeviceMemory(Gpu gpu, long bytes) {
        this.gpu = gpu;
        this.bytes = bytes;
        module = null;
        gpu.limitGarbage();
        long handle;
        try {
            handle = Natives.allocate(gpu.handle, bytes);
        } catch (OutOfMemoryCudaException e) {
            Resource.releaseForgotten();
            handle = Natives.allocate(gpu.handle, bytes);
        }
        address = Natives.address(handle);
        allocation = new Resource(this, handle, bytes);
    }

    DeviceMemory(Module module, long address, long bytes) {
        gpu = module.gpu;
        this.module = module;
        this.address = address;
        this.bytes = bytes;
        allocation = null;
    }

    long address() {
        if (isFreed) throw new IllegalStateException("the GPU variable has been freed");
        return address;
    }

    void free() {
        if (module != null) return;
        isFreed = true;
        allocation.release();
    }

    /** As {@link Natives#copy}, from {@code at} bytes into this memory. */
    void copy(Direction direction, long at, long pitch, Object[] rows, long offset, long rowBytes) {
        long end = at + (rows.length - 1) * pitch + rowBytes;
        if (end > bytes) {
            throw new IndexOutOfBoundsException("the copy reaches byte " + end + " of a variable that has " + bytes);
        }
        try {
            Natives.copy(gpu.handle, direction == Direction.TO_DEVICE, address() + at, pitch, rows, offset, rowBytes);
        } finally {
            Reference.reachabilityFence(this);
        }
    }
}
