import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;

/** A PNG file of 8-bit RGB, compressed as its rows arrive. */
final class Png {
    private static final long SIGNATURE = 0x89504E470D0A1A0AL;
    private static final byte[] EIGHT_BIT_RGB = {8, 2, 0, 0, 0};

    private final int width;
    private int height;
    private final ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    private final DeflaterOutputStream rows = new DeflaterOutputStream(compressed);

    Png(int width) {
        this.width = width;
    }

    /** Whole rows of 0xRRGGBB. */
    void addRows(int[] pixels) throws IOException {
        byte[] row = new byte[1 + 3 * width]; // Its first byte, 0, says that it is not filtered.
        for (int first = 0; first < pixels.length; first += width, height++) {
            for (int i = 0; i < 3 * width; i++) row[1 + i] = (byte) (pixels[first + i / 3] >> 16 - 8 * (i % 3));
            rows.write(row);
        }
    }

    void write(Path file) throws IOException {
        rows.close();
        try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(file))) {
            out.writeLong(SIGNATURE);
            writeChunk(out, "IHDR", ByteBuffer.allocate(13).putInt(width).putInt(height).put(EIGHT_BIT_RGB).array());
            writeChunk(out, "IDAT", compressed.toByteArray());
            writeChunk(out, "IEND", new byte[0]);
        }
    }

    private static void writeChunk(DataOutputStream out, String type, byte[] data) throws IOException {
        CRC32 checksum = new CRC32();
        checksum.update(type.getBytes(StandardCharsets.US_ASCII));
        checksum.update(data);
        out.writeInt(data.length);
        out.writeBytes(type);
        out.write(data);
        out.writeInt((int) checksum.getValue());
    }
}
