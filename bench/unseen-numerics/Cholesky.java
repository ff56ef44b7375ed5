// Factors the covariance of a set of assets, and uses the factor to correlate simulated returns.
// needs: default
import java.util.Locale;
import java.util.Random;

public class Cholesky {
    record Size(int assets, int scenarios) {}

    static double[][] decompose(double[][] a) {
        int n = a.length;
        double[][] lower = new double[n][n];
        for (int i = 0; i < n; i++) {
            for (int j = 0; j <= i; j++) {
                double sum = a[i][j];
                for (int k = 0; k < j; k++) {
                    sum -= lower[i][k] * lower[j][k];
                }
                if (i == j) {
                    if (sum <= 0) {
                        throw new IllegalArgumentException("not positive definite at row " + i);
                    }
                    lower[i][i] = Math.sqrt(sum);
                } else {
                    lower[i][j] = sum / lower[j][j];
                }
            }
        }
        return lower;
    }

    static double[] correlate(double[][] lower, double[] shocks) {
        double[] returns = new double[shocks.length];
        for (int i = 0; i < returns.length; i++) {
            for (int k = 0; k <= i; k++) {
                returns[i] += lower[i][k] * shocks[k];
            }
        }
        return returns;
    }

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
            case "tiny" -> new Size(43, 17);
            case "cpu" -> new Size(800, 300);
            case "gpu" -> new Size(5000, 20_000);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(201);
        int n = size.assets();
        double[][] covariance = new double[n][n];
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < i; j++) {
                covariance[i][j] = covariance[j][i] = random.nextDouble() - 0.5;
            }
            covariance[i][i] = n;
        }
        double[][] shocks = randomMatrix(random, size.scenarios(), n);
        double[][] returns = new double[shocks.length][];

        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            double[][] lower = decompose(covariance);
            for (int s = 0; s < shocks.length; s++) {
                returns[s] = correlate(lower, shocks[s]);
            }
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (double[] row : returns) {
            checksum = mix(checksum, row);
        }
        double probe = returns[0][n - 1];
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
