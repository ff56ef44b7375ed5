// EJML multiplies a dense matrix by a sparse one, several times over.
// needs: default
// jars: ejml-core.jar ejml-ddense.jar ejml-dsparse.jar
// packages: libejml-java
import java.util.Locale;
import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.sparse.csc.CommonOps_DSCC;

public class EjmlSparse {
    record Size(int order, int perColumn, int columns, int products) {}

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
            case "tiny" -> new Size(41, 3, 19, 2);
            case "cpu" -> new Size(6000, 12, 128, 10);
            default -> throw new IllegalArgumentException("size must be tiny or cpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(213);
        int n = size.order();
        DMatrixSparseCSC sparse = new DMatrixSparseCSC(n, n, n * size.perColumn());
        for (int column = 0; column < n; column++) {
            for (int entry = 0; entry < size.perColumn(); entry++) {
                sparse.set(random.nextInt(n), column, random.nextDouble() - 0.5);
            }
        }
        DMatrixRMaj dense = new DMatrixRMaj(randomMatrix(random, n, size.columns()));
        DMatrixRMaj product = dense;

        for (int round = 1; round <= rounds; round++) {
            product = dense;
            long start = System.nanoTime();
            for (int step = 0; step < size.products(); step++) {
                product = CommonOps_DSCC.mult(sparse, product, new DMatrixRMaj(n, size.columns()));
            }
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        checksum = mix(checksum, product.getData());
        double probe = product.get(n / 2, 1);
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
