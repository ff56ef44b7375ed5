import craton.gpu.EnableGpuAsync;
import craton.gpu.GpuExecutor;
import craton.gpu.GpuFuture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Renders a Julia set to a PNG file. The bands of the picture take turns on two streams. Each is computed and then
 * coloured on the device, while the CPU compresses the one before.
 *
 * <p>Usage: Render [PICTURE.png [WIDTH]]
 */
@EnableGpuAsync(streams = 2)
public final class Render {
    static final int BANDS = 4;
    static final int MOST_STEPS = 200;

    /** How long each pixel of a band takes to escape, with a fraction that smooths the colours. */
    static float[] escapeTimes(int width, int rows, int band) {
        float[] times = new float[width * rows];
        float pixel = 3.2f / width;
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < width; column++) {
                float x = (column - width / 2f) * pixel;
                float y = (band * rows + row - BANDS * rows / 2f) * pixel;
                int steps = 0;
                for (; steps < MOST_STEPS && x * x + y * y < 64; steps++) {
                    float nextX = x * x - y * y - 0.8f;
                    y = 2 * x * y + 0.156f;
                    x = nextX;
                }
                times[row * width + column] = steps + 8 / (float) Math.sqrt(x * x + y * y + 64);
            }
        }
        return times;
    }

    static int[] shade(float[] times) {
        int[] colours = new int[times.length];
        for (int i = 0; i < times.length; i++) {
            float light = (float) Math.sqrt(times[i] / MOST_STEPS);
            colours[i] = channel(2 * light * light) << 16 | channel(1.1f * light) << 8 | channel(3 * light * (1 - light));
        }
        return colours;
    }

    static int channel(float brightness) {
        return Math.max(0, Math.min(255, (int) (255 * brightness)));
    }

    public static void main(String[] args) throws InterruptedException, IOException {
        Path file = Path.of(args.length > 0 ? args[0] : "julia.png");
        int width = args.length > 1 ? Integer.parseInt(args[1]) : 640;
        int rows = Math.max(width * 5 / 8 / BANDS, 1);
        Png picture = new Png(width);
        try (GpuExecutor gpu = GpuExecutor.open()) {
            List<GpuFuture<int[]>> bands = new ArrayList<>();
            for (int i = 0; i < BANDS; i++) {
                int band = i;
                bands.add(gpu.submit(() -> escapeTimes(width, rows, band)).thenApplyGpu(Render::shade));
            }
            for (GpuFuture<int[]> band : bands) picture.addRows(band.get());
        }
        picture.write(file);
        System.out.println("wrote " + file + ", " + width + " x " + BANDS * rows);
    }
}
