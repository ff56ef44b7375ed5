// EJML inverts a dense matrix, by LU decomposition.
// needs: default
// jars: ejml-core.jar ejml-ddense.jar
// packages: libejml-java
import java.util.Locale;
import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

public class EjmlInvert {
    record Size(int order) {}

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
            case "tiny" -> new Size(23);
            case "cpu" -> new Size(480);
            default -> throw new IllegalArgumentException("size must be tiny or cpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(212);
        int n = size.order();
        DMatrixRMaj a = new DMatrixRMaj(randomMatrix(random, n, n));
        DMatrixRMaj inverse = new DMatrixRMaj(n, n);

        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            if (!CommonOps_DDRM.invert(a, inverse)) {
                throw new ArithmeticException("the matrix is singular");
            }
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        checksum = mix(checksum, inverse.getData());
        double probe = inverse.get(n / 2, n / 3);
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
