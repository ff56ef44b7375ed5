// ImageJ convolves a 32-bit grey image with a 7x7 kernel.
// needs: default
// offloads: ij.plugin.filter.Convolver.convolveFloat
// jars: ij.jar
// packages: libij-java
// options: -Djava.awt.headless=true
import ij.Prefs;
import ij.plugin.filter.Convolver;
import ij.process.FloatProcessor;
import ij.process.ImageProcessor;
import java.util.Locale;
import java.util.Random;

public class ImageJConvolve {
    record Size(int width, int height) {}

    static FloatProcessor randomImage(Random random, int width, int height) {
        float[] pixels = new float[width * height];
        for (int i = 0; i < pixels.length; i++) {
            pixels[i] = 255 * random.nextFloat();
        }
        return new FloatProcessor(width, height, pixels);
    }

    static String checksum(ImageProcessor... images) {
        long checksum = 0;
        for (ImageProcessor image : images) {
            for (float pixel : (float[]) image.getPixels()) {
                checksum = checksum * 1_000_003 + Float.floatToRawIntBits(pixel);
            }
        }
        return Long.toHexString(checksum);
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(67, 45);
            case "cpu" -> new Size(1280, 960);
            default -> throw new IllegalArgumentException("size must be tiny or cpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Prefs.setThreads(1);
        Random random = new Random(106);
        FloatProcessor original = randomImage(random, size.width(), size.height());
        float[] kernel = new float[7 * 7];
        for (int i = 0; i < kernel.length; i++) {
            kernel[i] = random.nextFloat() - 0.25f;
        }

        ImageProcessor image = null;
        for (int round = 1; round <= rounds; round++) {
            image = original.duplicate();
            long start = System.nanoTime();
            new Convolver().convolve(image, kernel, 7, 7);
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        System.out.printf(Locale.ROOT, "probe %.7e%n", image.getf(size.width() / 2, size.height() / 2));
        System.out.println("checksum " + checksum(image));
    }
}
