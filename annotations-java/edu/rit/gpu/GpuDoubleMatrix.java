package edu.rit.gpu;

/** A matrix of {@code double} in device memory, which a kernel gets as {@code double**}. */
public class GpuDoubleMatrix extends GpuMatrix {
    /** The mirror, by row and then column. It starts as zeroes. */
    public final double[][] item;

    GpuDoubleMatrix(Storage storage, int rows, int cols, int cpurows, int cpucols) {
        super(Layout.DOUBLE, storage, rows, cols, cpurows, cpucols);
        item = new double[cpurows][cpucols];
    }

    @Override
    Object[] mirror() {
        return item;
    }
}
