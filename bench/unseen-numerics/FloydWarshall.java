// Finds the shortest route between every two towns of a road map, with the first hop of each.
// needs: default
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;

public class FloydWarshall {
    record Size(int towns, int roadsPerTown) {}

    static final int UNREACHABLE = Integer.MAX_VALUE / 2;

    static void shorten(int[][] distance, int[][] next) {
        int n = distance.length;
        for (int k = 0; k < n; k++) {
            for (int i = 0; i < n; i++) {
                if (distance[i][k] == UNREACHABLE) {
                    continue;
                }
                for (int j = 0; j < n; j++) {
                    if (distance[i][k] + distance[k][j] < distance[i][j]) {
                        distance[i][j] = distance[i][k] + distance[k][j];
                        next[i][j] = next[i][k];
                    }
                }
            }
        }
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(29, 3);
            case "cpu" -> new Size(460, 6);
            case "gpu" -> new Size(4000, 6);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(202);
        int n = size.towns();
        int[][] roads = new int[n][n];
        for (int from = 0; from < n; from++) {
            Arrays.fill(roads[from], UNREACHABLE);
            for (int road = 0; road < size.roadsPerTown(); road++) {
                roads[from][random.nextInt(n)] = 1 + random.nextInt(200);
            }
            roads[from][from] = 0;
        }
        int[][] distance = new int[n][];
        int[][] next = new int[n][n];

        for (int round = 1; round <= rounds; round++) {
            for (int from = 0; from < n; from++) {
                distance[from] = roads[from].clone();
                for (int to = 0; to < n; to++) {
                    next[from][to] = roads[from][to] == UNREACHABLE ? -1 : to;
                }
            }
            long start = System.nanoTime();
            shorten(distance, next);
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (int from = 0; from < n; from++) {
            for (int to = 0; to < n; to++) {
                checksum = (checksum * 1_000_003 + distance[from][to]) * 31 + next[from][to];
            }
        }
        double probe = distance[0][n - 1];
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
