package edu.rit.gpu;

/** A module's global {@code float}. */
public class GpuFloatVbl extends GpuVbl {
    /** The mirror. */
    public float item;

    GpuFloatVbl(DeviceMemory memory) {
        super(memory);
    }

    @Override
    public void hostToDev() {
        write(Layout.FLOAT, Float.floatToRawIntBits(item));
    }

    @Override
    public void devToHost() {
        item = Float.intBitsToFloat((int) read(Layout.FLOAT));
    }
}
