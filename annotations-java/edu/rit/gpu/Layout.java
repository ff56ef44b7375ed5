package edu.rit.gpu;

/** How the elements of a Java array lie in device memory. This class copies primitives, which lie there as they are. */
class Layout {
    static final Layout BYTE = new Layout(Byte.BYTES);
    static final Layout SHORT = new Layout(Short.BYTES);
    static final Layout INT = new Layout(Integer.BYTES);
    static final Layout LONG = new Layout(Long.BYTES);
    static final Layout FLOAT = new Layout(Float.BYTES);
    static final Layout DOUBLE = new Layout(Double.BYTES);

    /** Of one element, in bytes. */
    final long size;

    Layout(long size) {
        this.size = size;
    }

    /**
     * Copies {@code count} elements of each of {@code rows}, from index {@code first}, which the caller has checked. On
     * the device the rows start {@code at} bytes into the memory, and {@code pitch} bytes apart.
     */
    void copy(Direction direction, DeviceMemory memory, long at, long pitch, Object[] rows, int first, int count) {
        memory.copy(direction, at, pitch, rows, first * size, count * size);
    }
}
