package edu.rit.gpu;

/** An array of {@code long} in device memory, which a kernel gets as {@code long long*}. */
public class GpuLongArray extends GpuArray {
    /** The mirror. It starts as zeroes. */
    public final long[] item;

    GpuLongArray(Storage storage, int len, int cpulen) {
        super(Layout.LONG, storage, len, cpulen);
        item = new long[cpulen];
    }

    @Override
    Object mirror() {
        return item;
    }
}
