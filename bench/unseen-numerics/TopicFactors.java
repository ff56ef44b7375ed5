// Factors a table of word counts into non-negative topics, by multiplicative updates.
// needs: default
import java.util.Locale;
import java.util.Random;

public class TopicFactors {
    record Size(int documents, int words, int topics, int iterations) {}

    static final double EPSILON = 1e-9;

    static class Matrix {
        final int rows;
        final int columns;
        final double[][] data;

        Matrix(double[][] data) {
            this.rows = data.length;
            this.columns = data[0].length;
            this.data = data;
        }

        Matrix(int rows, int columns) {
            this(new double[rows][columns]);
        }

        double get(int i, int j) {
            return data[i][j];
        }

        void set(int i, int j, double value) {
            data[i][j] = value;
        }

        Matrix transpose() {
            Matrix result = new Matrix(columns, rows);
            for (int i = 0; i < rows; i++) {
                for (int j = 0; j < columns; j++) {
                    result.set(j, i, get(i, j));
                }
            }
            return result;
        }

        Matrix times(Matrix other) {
            if (columns != other.rows) {
                throw new IllegalArgumentException("the inner dimensions differ");
            }
            Matrix result = new Matrix(rows, other.columns);
            for (int i = 0; i < rows; i++) {
                for (int j = 0; j < other.columns; j++) {
                    for (int k = 0; k < columns; k++) {
                        result.data[i][j] += data[i][k] * other.data[k][j];
                    }
                }
            }
            return result;
        }

        Matrix scaledBy(Matrix numerator, Matrix denominator) {
            Matrix result = new Matrix(rows, columns);
            for (int i = 0; i < rows; i++) {
                for (int j = 0; j < columns; j++) {
                    result.set(i, j, get(i, j) * numerator.get(i, j) / (denominator.get(i, j) + EPSILON));
                }
            }
            return result;
        }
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
            case "tiny" -> new Size(19, 27, 4, 2);
            case "cpu" -> new Size(500, 700, 20, 7);
            case "gpu" -> new Size(8000, 10_000, 64, 10);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(210);
        Matrix counts = new Matrix(randomMatrix(random, size.documents(), size.words()));
        Matrix firstW = new Matrix(randomMatrix(random, size.documents(), size.topics()));
        Matrix firstH = new Matrix(randomMatrix(random, size.topics(), size.words()));
        Matrix w = firstW;
        Matrix h = firstH;

        for (int round = 1; round <= rounds; round++) {
            w = firstW;
            h = firstH;
            long start = System.nanoTime();
            for (int iteration = 0; iteration < size.iterations(); iteration++) {
                Matrix wt = w.transpose();
                h = h.scaledBy(wt.times(counts), wt.times(w).times(h));
                Matrix ht = h.transpose();
                w = w.scaledBy(counts.times(ht), w.times(h.times(ht)));
            }
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (double[] row : w.data) {
            checksum = mix(checksum, row);
        }
        for (double[] row : h.data) {
            checksum = mix(checksum, row);
        }
        double probe = w.get(0, 0);
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
