package edu.rit.gpu;

/** A matrix of {@code int} in device memory, which a kernel gets as {@code int**}. */
public class GpuIntMatrix extends GpuMatrix {
    /** The mirror, by row and then column. It starts as zeroes. */
    public final int[][] item;

    GpuIntMatrix(Storage storage, int rows, int cols, int cpurows, int cpucols) {
        super(Layout.INT, storage, rows, cols, cpurows, cpucols);
        item = new int[cpurows][cpucols];
    }

    @Override
    Object[] mirror() {
        return item;
    }
}
