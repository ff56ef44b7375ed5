package edu.rit.gpu;

/** An array of {@code short} in device memory, which a kernel gets as {@code short*}. */
public class GpuShortArray extends GpuArray {
    /** The mirror. It starts as zeroes. */
    public final short[] item;

    GpuShortArray(Storage storage, int len, int cpulen) {
        super(Layout.SHORT, storage, len, cpulen);
        item = new short[cpulen];
    }

    @Override
    Object mirror() {
        return item;
    }
}
