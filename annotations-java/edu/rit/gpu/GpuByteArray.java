package edu.rit.gpu;

/** An array of {@code byte} in device memory, which a kernel gets as {@code signed char*}. */
public class GpuByteArray extends GpuArray {
    /** The mirror. It starts as zeroes. */
    public final byte[] item;

    GpuByteArray(Storage storage, int len, int cpulen) {
        super(Layout.BYTE, storage, len, cpulen);
        item = new byte[cpulen];
    }

    @Override
    Object mirror() {
        return item;
    }
}
