// JAMA finds the eigenvalues and eigenvectors of a symmetric matrix.
// needs: default
// jars: jama.jar
// packages: libjama-java
import Jama.EigenvalueDecomposition;
import Jama.Matrix;
import java.util.Locale;
import java.util.Random;

public class JamaEigen {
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
            case "tiny" -> new Size(17);
            case "cpu" -> new Size(300);
            default -> throw new IllegalArgumentException("size must be tiny or cpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(211);
        Matrix half = new Matrix(randomMatrix(random, size.order(), size.order()));
        Matrix symmetric = half.plus(half.transpose());
        EigenvalueDecomposition eigen = null;

        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            eigen = symmetric.eig();
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (double[] row : eigen.getV().getArray()) {
            checksum = mix(checksum, row);
        }
        double probe = eigen.getRealEigenvalues()[0];
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
