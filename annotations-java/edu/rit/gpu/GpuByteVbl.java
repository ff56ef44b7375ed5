package edu.rit.gpu;

/** A module's global {@code signed char}. */
public class GpuByteVbl extends GpuVbl {
    /** The mirror. */
    public byte item;

    GpuByteVbl(DeviceMemory memory) {
        super(memory);
    }

    @Override
    public void hostToDev() {
        write(Layout.BYTE, item);
    }

    @Override
    public void devToHost() {
        item = (byte) read(Layout.BYTE);
    }
}
