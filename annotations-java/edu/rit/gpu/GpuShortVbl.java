package edu.rit.gpu;

/** A module's global {@code short}. */
public class GpuShortVbl extends GpuVbl {
    /** The mirror. */
    public short item;

    GpuShortVbl(DeviceMemory memory) {
        super(memory);
    }

    @Override
    public void hostToDev() {
        write(Layout.SHORT, item);
    }

    @Override
    public void devToHost() {
        item = (short) read(Layout.SHORT);
    }
}
