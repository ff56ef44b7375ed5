package edu.rit.gpu;

/** A matrix of {@code byte} in device memory, which a kernel gets as {@code signed char**}. */
public class GpuByteMatrix extends GpuMatrix {
    /** The mirror, by row and then column. It starts as zeroes. */
    public final byte[][] item;

    GpuByteMatrix(Storage storage, int rows, int cols, int cpurows, int cpucols) {
        super(Layout.BYTE, storage, rows, cols, cpurows, cpucols);
        item = new byte[cpurows][cpucols];
    }

    @Override
    Object[] mirror() {
        return item;
    }
}
