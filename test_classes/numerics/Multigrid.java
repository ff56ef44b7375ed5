// Solves Poisson's equation in a box on ever finer grids, smoothing each with a 19-point stencil.
// needs: default
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;

public class Multigrid {
    record Size(int side, int levels, int sweeps) {}

    static final double DAMPING = 0.8;

    static final class Level {
        /** Points along z, y and x, the border included. */
        final int[] extent;
        final double[][][] source;
        /** For the row in hand, the sum of each point's four neighbours in the other two directions. */
        final double[] cross;
        double[][][] values;
        double[][][] spare;

        Level(Random random, int... extent) {
            this.extent = extent;
            source = new double[extent[0]][][];
            for (int z = 0; z < extent[0]; z++) {
                source[z] = randomMatrix(random, extent[1], extent[2]);
            }
            cross = new double[extent[2]];
            values = new double[extent[0]][extent[1]][extent[2]];
            spare = new double[extent[0]][extent[1]][extent[2]];
        }

        void smooth() {
            double[][][] u = values;
            for (int z = 1; z < extent[0] - 1; z++) {
                for (int y = 1; y < extent[1] - 1; y++) {
                    for (int x = 0; x < extent[2]; x++) {
                        cross[x] = u[z - 1][y][x] + u[z + 1][y][x] + u[z][y - 1][x] + u[z][y + 1][x];
                    }
                    for (int x = 1; x < extent[2] - 1; x++) {
                        double faces = cross[x] + u[z][y][x - 1] + u[z][y][x + 1];
                        double edges = cross[x - 1] + cross[x + 1] + u[z - 1][y - 1][x] + u[z - 1][y + 1][x]
                                + u[z + 1][y - 1][x] + u[z + 1][y + 1][x];
                        double balanced = (2 * faces + edges + source[z][y][x]) * (1.0 / 24);
                        spare[z][y][x] = u[z][y][x] + DAMPING * (balanced - u[z][y][x]);
                    }
                }
            }
            values = spare;
            spare = u;
        }

        /** Starts each interior point from the nearest one of the coarser grid. */
        void startFrom(Level coarser) {
            for (int z = 1; z < extent[0] - 1; z++) {
                for (int y = 1; y < extent[1] - 1; y++) {
                    for (int x = 1; x < extent[2] - 1; x++) {
                        values[z][y][x] = coarser.values[z / 2][y / 2][x / 2];
                    }
                }
            }
        }
    }

    /** The levels run from the finest to the coarsest. */
    static void solve(Level[] levels, int sweeps) {
        for (int depth = levels.length - 1; depth >= 0; depth--) {
            if (depth + 1 < levels.length) {
                levels[depth].startFrom(levels[depth + 1]);
            }
            for (int sweep = 0; sweep < sweeps; sweep++) {
                levels[depth].smooth();
            }
        }
    }

    static double[][] randomMatrix(Random random, int rows, int columns) {
        double[][] matrix = new double[rows][columns];
        for (double[] row : matrix) {
            for (int j = 0; j < columns; j++) {
                row[j] = random.nextDouble() - 0.5;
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
            case "tiny" -> new Size(21, 3, 5);
            case "cpu" -> new Size(129, 4, 20);
            case "gpu" -> new Size(385, 5, 75);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(113);
        int n = size.side();
        Level[] levels = new Level[size.levels()];
        for (int depth = 0; depth < levels.length; depth++) {
            int points = ((n - 1) >> depth) + 1;
            levels[depth] = new Level(random, points, points, points);
        }
        Level finest = levels[0];

        double probe = 0;
        for (int round = 1; round <= rounds; round++) {
            for (double[][] plane : levels[levels.length - 1].values) {
                for (double[] row : plane) {
                    Arrays.fill(row, 0);
                }
            }
            long start = System.nanoTime();
            solve(levels, size.sweeps());
            probe = finest.values[1][1][1] + finest.values[n / 2][n / 2][n / 2];
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (double[][] plane : finest.values) {
            for (double[] row : plane) {
                checksum = mix(checksum, row);
            }
        }
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
