package edu.rit.gpu;

/** A matrix of {@code float} in device memory, which a kernel gets as {@code float**}. */
public class GpuFloatMatrix extends GpuMatrix {
    /** The mirror, by row and then column. It starts as zeroes. */
    public final float[][] item;

    GpuFloatMatrix(Storage storage, int rows, int cols, int cpurows, int cpucols) {
        super(Layout.FLOAT, storage, rows, cols, cpurows, cpucols);
        item = new float[cpurows][cpucols];
    }

    @Override
    Object[] mirror() {
        return item;
    }
}
