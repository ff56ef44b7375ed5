import edu.rit.gpu.Gpu;
import edu.rit.gpu.Kernel;
import edu.rit.gpu.ReadOnly;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;

/**
 * A torch circles over a cooling plate. {@link #warm} and {@link #shade} are plain Java, which {@code --gpu} offloads.
 * Diffusion is the hand-written kernel in heat.cu. They pass each other ordinary arrays, which stay on the device.
 *
 * <p>Usage: {@code Heat [PICTURE.png [SIZE [STEPS]]]}, with heat.ptx on the class path.
 */
public class Heat {
    static final int TILE = 16;

    interface Diffusion extends Kernel {
        void diffuse(@ReadOnly float[] now, float[] next, int size);
    }

    static void warm(float[] plate, int size, float torchX, float torchY, float radius) {
        for (int y = 0; y < size; y++) {
            for (int x = 0; x < size; x++) {
                float dx = (x - torchX) / radius;
                float dy = (y - torchY) / radius;
                float spread = 1 + dx * dx + dy * dy;
                plate[y * size + x] = plate[y * size + x] * 0.97f + 1 / (spread * spread);
            }
        }
    }

    static void shade(float[] plate, byte[] pixels) {
        for (int i = 0; i < plate.length; i++) pixels[i] = (byte) (int) (255 * plate[i] / (plate[i] + 0.6f));
    }

    /** What the kernel must give, to the bit. */
    static void diffuseInJava(float[] now, float[] next, int size) {
        for (int y = 0; y < size; y++) {
            for (int x = 0; x < size; x++) {
                int at = y * size + x;
                float sum = now[at] + (y > 0 ? now[at - size] : 0) + (y < size - 1 ? now[at + size] : 0);
                next[at] = (sum + (x > 0 ? now[at - 1] : 0) + (x < size - 1 ? now[at + 1] : 0)) * 0.2f;
            }
        }
    }

    public static void main(String[] args) throws IOException {
        Path picture = Path.of(args.length > 0 ? args[0] : "heat.png");
        int size = args.length > 1 ? Integer.parseInt(args[1]) : 512;
        int steps = args.length > 2 ? Integer.parseInt(args[2]) : 100;

        Gpu gpu = Gpu.gpu();
        Diffusion kernel = gpu.getModule("heat.ptx").getKernel(Diffusion.class);
        int tiles = (size + TILE - 1) / TILE;
        kernel.setGridDim(tiles, tiles);
        kernel.setBlockDim(TILE, TILE);

        float[] plate = new float[size * size];
        float[] before = new float[size * size];
        for (int step = 0; step < steps; step++) {
            double angle = 2 * Math.PI * step / steps;
            float x = (float) (size * (0.5 + 0.36 * Math.sin(angle)));
            float y = (float) (size * (0.5 + 0.3 * Math.sin(2 * angle)));
            warm(plate, size, x, y, size / 24f);
            kernel.diffuse(plate, before, size);
            float[] diffused = before;
            before = plate;
            plate = diffused;
        }

        byte[] pixels = new byte[size * size];
        shade(plate, pixels);
        Files.write(picture, Png.encode(pixels, size));
        System.out.println(steps + " steps on " + gpu + ". The picture is " + picture + ".");

        float[] expected = new float[size * size];
        diffuseInJava(before, expected, size);
        if (!Arrays.equals(expected, plate)) throw new AssertionError("the kernel's last step is not Java's");
        System.out.println("The kernel and Java agree on every cell.");
    }

    /** A square picture whose 256 colours go from black through red and yellow to white. */
    static final class Png {
        private Png() {}

        static byte[] encode(byte[] pixels, int size) throws IOException {
            byte[] palette = new byte[3 * 256];
            for (int i = 0; i < palette.length; i++) {
                palette[i] = (byte) Math.max(0, Math.min(255, i / 3 * 3 - i % 3 * 255));
            }
            ByteArrayOutputStream rows = new ByteArrayOutputStream();
            try (DeflaterOutputStream deflater = new DeflaterOutputStream(rows)) {
                for (int y = 0; y < size; y++) {
                    deflater.write(0);
                    deflater.write(pixels, y * size, size);
                }
            }
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(file);
            out.writeLong(0x89504E470D0A1A0AL);
            chunk(out, "IHDR", ByteBuffer.allocate(13).putInt(size).putInt(size).put(new byte[] {8, 3}).array());
            chunk(out, "PLTE", palette);
            chunk(out, "IDAT", rows.toByteArray());
            chunk(out, "IEND", new byte[0]);
            return file.toByteArray();
        }

        private static void chunk(DataOutputStream out, String type, byte[] data) throws IOException {
            CRC32 checksum = new CRC32();
            checksum.update(type.getBytes(StandardCharsets.US_ASCII));
            checksum.update(data);
            out.writeInt(data.length);
            out.writeBytes(type);
            out.write(data);
            out.writeInt((int) checksum.getValue());
        }
    }
}
