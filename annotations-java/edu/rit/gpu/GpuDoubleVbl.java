package edu.rit.gpu;

/** A module's global {@code double}. */
public class GpuDoubleVbl extends GpuVbl {
    /** The mirror. */
    public double item;

    GpuDoubleVbl(DeviceMemory memory) {
        super(memory);
    }

    @Override
    public void hostToDev() {
        write(Layout.DOUBLE, Double.doubleToRawLongBits(item));
    }

    @Override
    public void devToHost() {
        item = Double.longBitsToDouble(read(Layout.DOUBLE));
    }
}
