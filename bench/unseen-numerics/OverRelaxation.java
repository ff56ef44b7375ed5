// Solves for the electric potential around charges and fixed electrodes, by successive over-relaxation.
// needs: default
import java.util.Locale;
import java.util.Random;

public class OverRelaxation {
    record Size(int side, int maxSweeps) {}

    static final double OMEGA = 1.85;
    static final double TOLERANCE = 1e-9;

    /** Returns the largest change of the last sweep. */
    static double solve(double[][] potential, double[][] charge, boolean[][] electrode, int maxSweeps) {
        int rows = potential.length;
        int columns = potential[0].length;
        double largest = Double.MAX_VALUE;
        for (int sweep = 0; sweep < maxSweeps && largest > TOLERANCE; sweep++) {
            largest = 0;
            for (int i = 1; i < rows - 1; i++) {
                for (int j = 1; j < columns - 1; j++) {
                    if (electrode[i][j]) {
                        continue;
                    }
                    double average = 0.25 * (potential[i - 1][j] + potential[i + 1][j] + potential[i][j - 1]
                            + potential[i][j + 1] + charge[i][j]);
                    double change = OMEGA * (average - potential[i][j]);
                    potential[i][j] += change;
                    largest = Math.max(largest, Math.abs(change));
                }
            }
        }
        return largest;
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
            case "tiny" -> new Size(37, 6);
            case "cpu" -> new Size(600, 45);
            case "gpu" -> new Size(4000, 100);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(203);
        int n = size.side();
        double[][] charge = randomMatrix(random, n, n);
        boolean[][] electrode = new boolean[n][n];
        double[][] potential = {};
        double residual = 0;

        for (int round = 1; round <= rounds; round++) {
            potential = new double[n][n];
            for (int j = n / 4; j < 3 * n / 4; j++) {
                electrode[n / 3][j] = electrode[2 * n / 3][j] = true;
                potential[n / 3][j] = 100;
                potential[2 * n / 3][j] = -100;
            }
            long start = System.nanoTime();
            residual = solve(potential, charge, electrode, size.maxSweeps());
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (double[] row : potential) {
            checksum = mix(checksum, row);
        }
        double probe = residual;
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
