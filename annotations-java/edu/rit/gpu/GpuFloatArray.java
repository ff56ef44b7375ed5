package edu.rit.gpu;

/** An array of {@code float} in device memory, which a kernel gets as {@code float*}. */
public class GpuFloatArray extends GpuArray {
    /** The mirror. It starts as zeroes. */
    public final float[] item;

    GpuFloatArray(Storage storage, int len, int cpulen) {
        super(Layout.FLOAT, storage, len, cpulen);
        item = new float[cpulen];
    }

    @Override
    Object mirror() {
        return item;
    }
}
