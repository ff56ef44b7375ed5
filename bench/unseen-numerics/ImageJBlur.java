// ImageJ blurs a 32-bit grey image with a Gaussian.
// needs: default
// jars: ij.jar
// packages: libij-java
// options: -Djava.awt.headless=true
import ij.Prefs;
import ij.plugin.filter.GaussianBlur;
import ij.process.FloatProcessor;
import java.util.Locale;
import java.util.Random;

public class ImageJBlur {
    record Size(int width, int height) {}

    static final double SIGMA = 3;

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(41, 29);
            case "cpu" -> new Size(2000, 1500);
            default -> throw new IllegalArgumentException("size must be tiny or cpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(215);
        Prefs.setThreads(1);
        float[] pixels = new float[size.width() * size.height()];
        for (int i = 0; i < pixels.length; i++) {
            pixels[i] = 255 * random.nextFloat();
        }
        FloatProcessor image = null;

        for (int round = 1; round <= rounds; round++) {
            image = new FloatProcessor(size.width(), size.height(), pixels.clone());
            long start = System.nanoTime();
            new GaussianBlur().blurGaussian(image, SIGMA);
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (float pixel : (float[]) image.getPixels()) {
            checksum = checksum * 1_000_003 + Float.floatToRawIntBits(pixel);
        }
        double probe = image.getf(size.width() / 2, size.height() / 2);
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
