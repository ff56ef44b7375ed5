// Drives a fluid past a cylinder in a periodic channel, on a lattice with nine velocities.
// needs: default
import java.util.Locale;
import java.util.Random;

public class LatticeBoltzmann {
    record Size(int width, int height, int steps) {}

    static final int[] EX = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    static final int[] EY = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    static final int[] OPPOSITE = {0, 3, 4, 1, 2, 7, 8, 5, 6};
    static final double[] WEIGHT = {
        4.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36,
    };
    static final double TAU = 0.6;

    final int width;
    final int height;
    final boolean[][] solid;
    double[][][] f;
    double[][][] streamed;

    LatticeBoltzmann(int width, int height, double speed) {
        this.width = width;
        this.height = height;
        solid = new boolean[width][height];
        f = new double[width][height][9];
        streamed = new double[width][height][9];
        for (int x = 0; x < width; x++) {
            for (int y = 0; y < height; y++) {
                int dx = x - width / 4;
                int dy = y - height / 2;
                solid[x][y] = dx * dx + dy * dy < height * height / 36;
                for (int q = 0; q < 9; q++) {
                    f[x][y][q] = equilibrium(q, 1, speed, 0);
                }
            }
        }
    }

    static double equilibrium(int q, double density, double ux, double uy) {
        double along = EX[q] * ux + EY[q] * uy;
        return WEIGHT[q] * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (ux * ux + uy * uy));
    }

    void collide() {
        for (int x = 0; x < width; x++) {
            for (int y = 0; y < height; y++) {
                if (solid[x][y]) {
                    continue;
                }
                double[] cell = f[x][y];
                double density = 0;
                double ux = 0;
                double uy = 0;
                for (int q = 0; q < 9; q++) {
                    density += cell[q];
                    ux += cell[q] * EX[q];
                    uy += cell[q] * EY[q];
                }
                ux /= density;
                uy /= density;
                for (int q = 0; q < 9; q++) {
                    cell[q] += (equilibrium(q, density, ux, uy) - cell[q]) / TAU;
                }
            }
        }
    }

    void stream() {
        for (int x = 0; x < width; x++) {
            for (int y = 0; y < height; y++) {
                for (int q = 0; q < 9; q++) {
                    int fromX = (x - EX[q] + width) % width;
                    int fromY = (y - EY[q] + height) % height;
                    streamed[x][y][q] = solid[fromX][fromY] ? f[x][y][OPPOSITE[q]] : f[fromX][fromY][q];
                }
            }
        }
        double[][][] previous = f;
        f = streamed;
        streamed = previous;
    }

    static long mix(long checksum, double... values) {
        for (double value : values) {
            checksum = (checksum ^ checksum >>> 32) * 1_000_003 + Double.doubleToRawLongBits(value);
        }
        return checksum;
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(23, 13, 3);
            case "cpu" -> new Size(320, 120, 50);
            case "gpu" -> new Size(4000, 1500, 70);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(207);
        double speed = 0.05 + 0.05 * random.nextDouble();
        LatticeBoltzmann fluid = null;

        for (int round = 1; round <= rounds; round++) {
            fluid = new LatticeBoltzmann(size.width(), size.height(), speed);
            long start = System.nanoTime();
            for (int step = 0; step < size.steps(); step++) {
                fluid.collide();
                fluid.stream();
            }
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (double[][] column : fluid.f) {
            for (double[] cell : column) {
                checksum = mix(checksum, cell);
            }
        }
        double probe = fluid.f[size.width() / 2][size.height() / 2][1];
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
