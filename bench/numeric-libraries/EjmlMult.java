// EJML multiplies two square dense row-major matrices.
// needs: default
// offloads: org.ejml.dense.row.mult.MatrixMatrixMult_DDRM.mult_reorder
// jars: ejml-core.jar ejml-ddense.jar
// packages: libejml-java
import java.util.Locale;
import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

public class EjmlMult {
    record Size(int order) {}

    static DMatrixRMaj randomMatrix(Random random, int rows, int columns) {
        DMatrixRMaj m = new DMatrixRMaj(rows, columns);
        for (int i = 0; i < m.data.length; i++) {
            m.data[i] = random.nextDouble() - 0.5;
        }
        return m;
    }

    static String checksum(double[] values) {
        long checksum = 0;
        for (double value : values) {
            checksum = checksum * 1_000_003 + Double.doubleToRawLongBits(value);
        }
        return Long.toHexString(checksum);
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(61);
            case "cpu" -> new Size(800);
            default -> throw new IllegalArgumentException("size must be tiny or cpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        int n = size.order();
        Random random = new Random(103);
        DMatrixRMaj a = randomMatrix(random, n, n);
        DMatrixRMaj b = randomMatrix(random, n, n);

        DMatrixRMaj product = null;
        for (int round = 1; round <= rounds; round++) {
            product = new DMatrixRMaj(n, n);
            long start = System.nanoTime();
            CommonOps_DDRM.mult(a, b, product);
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        System.out.printf(Locale.ROOT, "probe %.7e%n", product.get(n / 2, n / 3));
        System.out.println("checksum " + checksum(product.data));
    }
}
