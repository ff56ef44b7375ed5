package edu.rit.gpu;

import java.nio.ByteBuffer;

/**
 * The Java side of a C struct. A subclass declares its own {@code public static long sizeof()}, and reads and writes
 * the fields in C's order, with C's padding.
 */
public abstract class Struct {
    /** For subclasses. */
    public Struct() {}

    /**
     * {@return the size of the C struct in bytes, padding included}
     *
     * @throws UnsupportedOperationException always: a subclass must declare its own
     */
    public static long sizeof() {
        throw new UnsupportedOperationException("a subclass of Struct must declare its own static sizeof()");
    }

    /**
     * Writes this object as a C struct. Bytes that it skips are zero.
     *
     * @param buf little-endian, positioned at the struct's first byte and limited to its last
     */
    public abstract void toStruct(ByteBuffer buf);

    /**
     * Sets this object from a C struct.
     *
     * @param buf little-endian, positioned at the struct's first byte and limited to its last
     */
    public abstract void fromStruct(ByteBuffer buf);
}
