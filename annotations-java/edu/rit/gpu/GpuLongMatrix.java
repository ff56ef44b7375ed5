package edu.rit.gpu;

/** A matrix of {@code long} in device memory, which a kernel gets as {@code long long**}. */
public class GpuLongMatrix extends GpuMatrix {
    /** The mirror, by row and then column. It starts as zeroes. */
    public final long[][] item;

    GpuLongMatrix(Storage storage, int rows, int cols, int cpurows, int cpucols) {
        super(Layout.LONG, storage, rows, cols, cpurows, cpucols);
        item = new long[cpurows][cpucols];
    }

    @Override
    Object[] mirror() {
        return item;
    }
}
