package edu.rit.gpu;

/** A module's global {@code long long}. */
public class GpuLongVbl extends GpuVbl {
    /** The mirror. */
    public long item;

    GpuLongVbl(DeviceMemory memory) {
        super(memory);
    }

    @Override
    public void hostToDev() {
        write(Layout.LONG, item);
    }

    @Override
    public void devToHost() {
        item = read(Layout.LONG);
    }
}
