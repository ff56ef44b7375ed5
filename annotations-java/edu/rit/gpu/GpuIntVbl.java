package edu.rit.gpu;

/** A module's global {@code int}. */
public class GpuIntVbl extends GpuVbl {
    /** The mirror. */
    public int item;

    GpuIntVbl(DeviceMemory memory) {
        super(memory);
    }

    @Override
    public void hostToDev() {
        write(Layout.INT, item);
    }

    @Override
    public void devToHost() {
        item = (int) read(Layout.INT);
    }
}
