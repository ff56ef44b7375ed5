// ImageJ enlarges a 32-bit grey image by half, with bicubic interpolation.
// needs: default
// offloads: ij.process.FloatProcessor.resize
// jars: ij.jar
// packages: libij-java
// options: -Djava.awt.headless=true
import ij.Prefs;
import ij.process.FloatProcessor;
import ij.process.ImageProcessor;
import java.util.Locale;
import java.util.Random;

public class ImageJResize {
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
            case "tiny" -> new Size(53, 39);
            case "cpu" -> new Size(1600, 1200);
            default -> throw new IllegalArgumentException("size must be tiny or cpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        int width = size.width() * 3 / 2;
        int height = size.height() * 3 / 2;
        Prefs.setThreads(1);
        Random random = new Random(107);
        FloatProcessor original = randomImage(random, size.width(), size.height());
        original.setInterpolationMethod(ImageProcessor.BICUBIC);

        ImageProcessor enlarged = null;
        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            enlarged = original.resize(width, height);
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        System.out.printf(Locale.ROOT, "probe %.7e%n", enlarged.getf(width / 2, height / 2));
        System.out.println("checksum " + checksum(enlarged));
    }
}
