package edu.rit.gpu;

/** An array of {@code int} in device memory, which a kernel gets as {@code int*}. */
public class GpuIntArray extends GpuArray {
    /** The mirror. It starts as zeroes. */
    public final int[] item;

    GpuIntArray(Storage storage, int len, int cpulen) {
        super(Layout.INT, storage, len, cpulen);
        item = new int[cpulen];
    }

    @Override
    Object mirror() {
        return item;
    }
}
