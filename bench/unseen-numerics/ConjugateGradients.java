// Finds the displacements of a loaded mesh of springs, by conjugate gradients on a sparse matrix.
// needs: default
import java.util.Locale;
import java.util.Random;

public class ConjugateGradients {
    record Size(int side, int iterations) {}

    /** Compressed rows. */
    static class SparseMatrix {
        int[] rowStart;
        int[] column;
        double[] value;

        void multiply(double[] x, double[] y) {
            for (int row = 0; row < y.length; row++) {
                double sum = 0;
                for (int at = rowStart[row]; at < rowStart[row + 1]; at++) {
                    sum += value[at] * x[column[at]];
                }
                y[row] = sum;
            }
        }
    }

    static SparseMatrix stiffness(Random random, int side) {
        int nodes = side * side;
        SparseMatrix matrix = new SparseMatrix();
        matrix.rowStart = new int[nodes + 1];
        matrix.column = new int[5 * nodes];
        matrix.value = new double[5 * nodes];
        int count = 0;
        for (int node = 0; node < nodes; node++) {
            for (int other : new int[] {node - side, node - 1, node, node + 1, node + side}) {
                if (other >= 0 && other < nodes && (other / side == node / side || other % side == node % side)) {
                    matrix.column[count] = other;
                    matrix.value[count++] = other == node ? 4 + 0.001 * random.nextDouble() : -1;
                }
            }
            matrix.rowStart[node + 1] = count;
        }
        return matrix;
    }

    static double dot(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i] * b[i];
        }
        return sum;
    }

    static double[] solve(SparseMatrix a, double[] b, int maxIterations) {
        int n = b.length;
        double[] x = new double[n];
        double[] r = b.clone();
        double[] p = b.clone();
        double[] ap = new double[n];
        double rr = dot(r, r);
        for (int iteration = 0; iteration < maxIterations && rr > 1e-20; iteration++) {
            a.multiply(p, ap);
            double alpha = rr / dot(p, ap);
            for (int i = 0; i < n; i++) {
                x[i] += alpha * p[i];
                r[i] -= alpha * ap[i];
            }
            double previous = rr;
            rr = dot(r, r);
            double beta = rr / previous;
            for (int i = 0; i < n; i++) {
                p[i] = r[i] + beta * p[i];
            }
        }
        return x;
    }

    static long mix(long checksum, double... values) {
        for (double value : values) {
            checksum = (checksum ^ checksum >>> 32) * 1_000_003 + Double.doubleToRawLongBits(value);
        }
        return checksum;
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(19, 7);
            case "cpu" -> new Size(350, 150);
            case "gpu" -> new Size(3000, 150);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(206);
        SparseMatrix matrix = stiffness(random, size.side());
        double[] load = new double[size.side() * size.side()];
        for (int i = 0; i < load.length; i++) {
            load[i] = random.nextDouble();
        }
        double[] displacement = {};

        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            displacement = solve(matrix, load, size.iterations());
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        checksum = mix(checksum, displacement);
        double probe = displacement[load.length / 2];
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
