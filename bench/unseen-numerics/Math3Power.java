// Commons Math raises a matrix that is stored in blocks to a power.
// needs: default
// jars: commons-math3.jar
// packages: libcommons-math3-java
import java.util.Locale;
import java.util.Random;
import org.apache.commons.math3.linear.BlockRealMatrix;
import org.apache.commons.math3.linear.RealMatrix;

public class Math3Power {
    record Size(int order, int exponent) {}

    static double[][] randomMatrix(Random random, int rows, int columns) {
        double[][] matrix = new double[rows][columns];
        for (double[] row : matrix) {
            for (int j = 0; j < columns; j++) {
                row[j] = random.nextDouble();
            }
        }
        return matrix;
    }

    static long mix(long checksum, double... values) {
        for (double value : values) {
            checksum = (checksum ^ checksum >>> 32) * 1_000_003 + Double.doubleToRawLongBits(value);
        }
        return checksum;
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(19, 3);
            case "cpu" -> new Size(450, 7);
            default -> throw new IllegalArgumentException("size must be tiny or cpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(214);
        int n = size.order();
        RealMatrix a = new BlockRealMatrix(randomMatrix(random, n, n)).scalarMultiply(2.0 / n);
        RealMatrix power = a;

        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            power = a.power(size.exponent());
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (double[] row : power.getData()) {
            checksum = mix(checksum, row);
        }
        double probe = power.getEntry(n / 2, n / 3);
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
