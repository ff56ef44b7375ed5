package edu.rit.gpu;

import java.util.Objects;

/** An array in device memory, with a mirror that may be shorter. A kernel gets a pointer to its first element. */
public abstract class GpuArray extends GpuVbl {
    private final Layout layout;
    private final int length;
    private final int cpuLength;

    GpuArray(Layout layout, Storage storage, int len, int cpulen) {
        super(storage.take(layout.size * checkSize("len", len, cpulen)));
        this.layout = layout;
        length = len;
        cpuLength = cpulen;
    }

    /** Returns {@code size}, if it and the mirror's make sense. */
    static int checkSize(String name, int size, int mirrored) {
        if (size < 1) throw new IllegalArgumentException(name + " is " + size + ", but must be at least 1");
        if (mirrored < 0 || mirrored > size) {
            throw new IllegalArgumentException("cpu" + name + " is " + mirrored + ", but must be from 0 to " + size);
        }
        return size;
    }

    abstract Object mirror();

    /** {@return the number of elements on the device} */
    public int length() {
        return length;
    }

    /** {@return the number of elements in the mirror} */
    public int cpuLength() {
        return cpuLength;
    }

    @Override
    public void hostToDev() {
        hostToDev(0, 0, cpuLength);
    }

    /**
     * Copies the first elements from the mirror to the device.
     *
     * @param len how many
     * @throws IndexOutOfBoundsException if a range is negative, or too long for its side
     */
    public void hostToDev(int len) {
        hostToDev(0, 0, len);
    }

    /**
     * Copies a range from the mirror to the device.
     *
     * @param dstindex where it starts in the device
     * @param srcindex where it starts in the mirror
     * @param len how many elements
     * @throws IndexOutOfBoundsException if a range is negative, or too long for its side
     */
    public void hostToDev(int dstindex, int srcindex, int len) {
        copy(Direction.TO_DEVICE, dstindex, srcindex, len);
    }

    @Override
    public void devToHost() {
        devToHost(0, 0, cpuLength);
    }

    /**
     * Copies the first elements from the device to the mirror.
     *
     * @param len how many
     * @throws IndexOutOfBoundsException if a range is negative, or too long for its side
     */
    public void devToHost(int len) {
        devToHost(0, 0, len);
    }

    /**
     * Copies a range from the device to the mirror.
     *
     * @param dstindex where it starts in the mirror
     * @param srcindex where it starts in the device
     * @param len how many elements
     * @throws IndexOutOfBoundsException if a range is negative, or too long for its side
     */
    public void devToHost(int dstindex, int srcindex, int len) {
        copy(Direction.TO_HOST, srcindex, dstindex, len);
    }

    private void copy(Direction direction, int onDevice, int onHost, int len) {
        Objects.checkFromIndexSize(onDevice, len, length);
        Objects.checkFromIndexSize(onHost, len, cpuLength);
        if (len > 0) layout.copy(direction, memory, onDevice * layout.size, 0, new Object[] {mirror()}, onHost, len);
    }
}
