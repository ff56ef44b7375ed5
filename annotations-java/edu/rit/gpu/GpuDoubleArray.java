package edu.rit.gpu;

/** An array of {@code double} in device memory, which a kernel gets as {@code double*}. */
public class GpuDoubleArray extends GpuArray {
    /** The mirror. It starts as zeroes. */
    public final double[] item;

    GpuDoubleArray(Storage storage, int len, int cpulen) {
        super(Layout.DOUBLE, storage, len, cpulen);
        item = new double[cpulen];
    }

    @Override
    Object mirror() {
        return item;
    }
}
