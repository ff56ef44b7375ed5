package edu.rit.gpu;

/** A matrix of {@code short} in device memory, which a kernel gets as {@code short**}. */
public class GpuShortMatrix extends GpuMatrix {
    /** The mirror, by row and then column. It starts as zeroes. */
    public final short[][] item;

    GpuShortMatrix(Storage storage, int rows, int cols, int cpurows, int cpucols) {
        super(Layout.SHORT, storage, rows, cols, cpurows, cpucols);
        item = new short[cpurows][cpucols];
    }

    @Override
    Object[] mirror() {
        return item;
    }
}
