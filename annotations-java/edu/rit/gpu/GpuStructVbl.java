package edu.rit.gpu;

/**
 * One struct in device memory.
 *
 * @param <T> the struct's class
 */
public class GpuStructVbl<T extends Struct> extends GpuVbl {
    /** The mirror. It starts null, and must be set before a copy in either direction. */
    public T item;

    private final Layout layout;

    GpuStructVbl(DeviceMemory memory, Layout layout) {
        super(memory);
        this.layout = layout;
    }

    @Override
    public void hostToDev() {
        copy(Direction.TO_DEVICE);
    }

    @Override
    public void devToHost() {
        copy(Direction.TO_HOST);
    }

    private void copy(Direction direction) {
        layout.copy(direction, memory, 0, 0, new Object[] {new Struct[] {item}}, 0, 1);
    }
}
