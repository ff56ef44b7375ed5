// Commons Math factors a tall dense matrix into Q and R by Householder reflections.
// needs: default
// offloads: org.apache.commons.math3.linear.QRDecomposition.performHouseholderReflection
// jars: commons-math3.jar
// packages: libcommons-math3-java
import java.util.Locale;
import java.util.Random;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.QRDecomposition;
import org.apache.commons.math3.linear.RealMatrix;

public class Math3Qr {
    record Size(int rows, int columns) {}

    static double[][] randomRows(Random random, int rows, int columns) {
        double[][] m = new double[rows][columns];
        for (double[] row : m) {
            for (int j = 0; j < columns; j++) {
                row[j] = random.nextDouble() - 0.5;
            }
        }
        return m;
    }

    static String checksum(double[][] rows) {
        long checksum = 0;
        for (double[] row : rows) {
            for (double value : row) {
                checksum = checksum * 1_000_003 + Double.doubleToRawLongBits(value);
            }
        }
        return Long.toHexString(checksum);
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(71, 47);
            case "cpu" -> new Size(1000, 650);
            default -> throw new IllegalArgumentException("size must be tiny or cpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        int columns = size.columns();
        Random random = new Random(104);
        RealMatrix a = new Array2DRowRealMatrix(randomRows(random, size.rows(), columns));

        RealMatrix r = null;
        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            r = new QRDecomposition(a).getR();
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        System.out.printf(Locale.ROOT, "probe %.7e%n", r.getEntry(columns - 1, columns - 1));
        System.out.println("checksum " + checksum(r.getData()));
    }
}
