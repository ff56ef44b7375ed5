package edu.rit.gpu;

/**
 * A matrix of structs in device memory, which a kernel gets as {@code T**}.
 *
 * @param <T> the struct's class
 */
public class GpuStructMatrix<T extends Struct> extends GpuMatrix {
    /** The mirror, by row and then column. Its elements start null, and must be set before a copy either way. */
    public final T[][] item;

    GpuStructMatrix(StructLayout<T> layout, Storage storage, int rows, int cols, int cpurows, int cpucols) {
        super(layout, storage, rows, cols, cpurows, cpucols);
        item = layout.newMatrix(cpurows, cpucols);
    }

    @Override
    Object[] mirror() {
        return item;
    }
}
