// JAMA solves a dense linear system for many right-hand sides, by LU decomposition.
// needs: default
// offloads: Jama.LUDecomposition.solve
// jars: jama.jar
// packages: libjama-java
import Jama.Matrix;
import java.util.Locale;
import java.util.Random;

public class JamaSolve {
    record Size(int order, int rightSides) {}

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
            case "tiny" -> new Size(47, 67);
            case "cpu" -> new Size(500, 1000);
            default -> throw new IllegalArgumentException("size must be tiny or cpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        int n = size.order();
        Random random = new Random(102);
        Matrix a = new Matrix(randomRows(random, n, n));
        Matrix b = new Matrix(randomRows(random, n, size.rightSides()));

        Matrix x = null;
        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            x = a.solve(b);
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        System.out.printf(Locale.ROOT, "probe %.7e%n", x.get(n / 2, n / 3));
        System.out.println("checksum " + checksum(x.getArray()));
    }
}
