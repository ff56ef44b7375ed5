package edu.rit.gpu;

/**
 * An array of structs in device memory, which a kernel gets as {@code T*}.
 *
 * @param <T> the struct's class
 */
public class GpuStructArray<T extends Struct> extends GpuArray {
    /** The mirror. Its elements start null, and must be set before a copy in either direction. */
    public final T[] item;

    GpuStructArray(StructLayout<T> layout, Storage storage, int len, int cpulen) {
        super(layout, storage, len, cpulen);
        item = layout.newArray(cpulen);
    }

    @Override
    Object mirror() {
        return item;
    }
}
