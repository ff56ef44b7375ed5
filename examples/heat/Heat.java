import edu.rit.gpu.Gpu;
import edu.rit.gpu.Kernel;
import edu.rit.gpu.ReadOnly;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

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

    /** From black through red and yellow to white. */
    static void shade(float[] plate, int[] pixels) {
        for (int i = 0; i < plate.length; i++) {
            int glow = (int) (3 * 255 * plate[i] / (plate[i] + 0.6f));
            pixels[i] = glow < 255 ? glow << 16 : glow < 510 ? 0xFF0000 | glow - 255 << 8 : 0xFFFF00 | glow - 510;
        }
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

        int[] pixels = new int[size * size];
        shade(plate, pixels);
        Png png = new Png(size);
        png.addRows(pixels);
        png.write(picture);
        System.out.println(steps + " steps on " + gpu + ". The picture is " + picture + ".");

        float[] expected = new float[size * size];
        diffuseInJava(before, expected, size);
        if (!Arrays.equals(expected, plate)) throw new AssertionError("the kernel's last step is not Java's");
        System.out.println("The kernel and Java agree on every cell.");
    }
}
