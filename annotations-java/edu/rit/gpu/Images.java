package edu.rit.gpu;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Tells the kinds of module apart. The driver is given no length, so it would read past the end of a truncated one. */
final class Images {
    private static final int CUBIN = 0x464C457F;
    private static final int FATBIN = 0xBA55ED50;

    private Images() {}

    static boolean isBinary(byte[] image) {
        return magicOf(image) == CUBIN || magicOf(image) == FATBIN;
    }

    static boolean isWhole(byte[] image) {
        ByteBuffer file = littleEndian(image);
        return switch (magicOf(image)) {
            case CUBIN -> image.length >= 64 && holdsElfTable(file, 0x20, 0x36) && holdsElfTable(file, 0x28, 0x3A);
            case FATBIN -> image.length >= 16 && holds(file, file.getLong(8), file.getChar(6));
            default -> image.length > 0;
        };
    }

    /** The tables of segments and of sections are the last things in a cubin. */
    private static boolean holdsElfTable(ByteBuffer file, int offsetField, int sizeFields) {
        return holds(file, file.getLong(offsetField), (long) file.getChar(sizeFields) * file.getChar(sizeFields + 2));
    }

    private static boolean holds(ByteBuffer file, long bytes, long moreBytes) {
        return bytes >= 0 && bytes <= file.limit() - moreBytes;
    }

    private static int magicOf(byte[] image) {
        return image.length >= Integer.BYTES ? littleEndian(image).getInt(0) : 0;
    }

    private static ByteBuffer littleEndian(byte[] image) {
        return ByteBuffer.wrap(image).order(ByteOrder.LITTLE_ENDIAN);
    }
}
