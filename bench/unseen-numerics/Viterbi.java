// Tags a sequence of words with the likeliest states of a hidden Markov model.
// needs: default
import java.util.Locale;
import java.util.Random;

public class Viterbi {
    record Size(int states, int words, int length) {}

    /** The tables hold the logarithms of probabilities. */
    static int[] decode(double[][] transition, double[][] emission, int[] observed) {
        int states = transition.length;
        double[][] best = new double[observed.length][states];
        int[][] from = new int[observed.length][states];
        for (int s = 0; s < states; s++) {
            best[0][s] = emission[s][observed[0]];
        }
        for (int t = 1; t < observed.length; t++) {
            for (int s = 0; s < states; s++) {
                double max = Double.NEGATIVE_INFINITY;
                int argmax = 0;
                for (int previous = 0; previous < states; previous++) {
                    double score = best[t - 1][previous] + transition[previous][s];
                    if (score > max) {
                        max = score;
                        argmax = previous;
                    }
                }
                best[t][s] = max + emission[s][observed[t]];
                from[t][s] = argmax;
            }
        }

        int last = observed.length - 1;
        int[] path = new int[observed.length];
        for (int s = 1; s < states; s++) {
            if (best[last][s] > best[last][path[last]]) {
                path[last] = s;
            }
        }
        for (int t = last; t > 0; t--) {
            path[t - 1] = from[t][path[t]];
        }
        return path;
    }

    static double[][] logProbabilities(double[][] weights) {
        for (double[] row : weights) {
            double total = 0;
            for (double weight : row) {
                total += weight;
            }
            for (int j = 0; j < row.length; j++) {
                row[j] = StrictMath.log(row[j] / total);
            }
        }
        return weights;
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

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(21, 11, 19);
            case "cpu" -> new Size(256, 500, 1200);
            case "gpu" -> new Size(2048, 5000, 3000);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(209);
        double[][] transition = logProbabilities(randomMatrix(random, size.states(), size.states()));
        double[][] emission = logProbabilities(randomMatrix(random, size.states(), size.words()));
        int[] observed = new int[size.length()];
        for (int t = 0; t < observed.length; t++) {
            observed[t] = random.nextInt(size.words());
        }
        int[] path = {};

        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            path = decode(transition, emission, observed);
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (int state : path) {
            checksum = checksum * 1_000_003 + state;
        }
        double probe = path[path.length / 2];
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
