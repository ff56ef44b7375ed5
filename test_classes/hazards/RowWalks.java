// Each iteration walks along a row of its own, and must read nothing before or beyond it, nor a row that it skips.
// needs: strict
// offloads: RowWalks.products RowWalks.someRows RowWalks.distances RowWalks.prefixSums RowWalks.cursors
import java.util.Arrays;
import java.util.Random;

public class RowWalks {
    static void products(float[] m, float[] x, float[] out, int rows, int columns, int from) {
        for (int row = 0; row < rows; row++) {
            float sum = 0;
            for (int k = from; k < columns; k++) sum += m[row * columns + k] * x[k];
            out[row] = sum;
        }
    }

    static void someRows(int[] m, int[] picks, long[] out, int columns) {
        for (int i = 0; i < picks.length; i++) {
            int row = picks[i];
            if (row < 0 || row > 40) continue;
            long hash = 0;
            for (int k = 0; k < columns; k++) hash = hash * 31 + m[row * columns + k];
            out[i] = hash;
        }
    }

    static void distances(double[] a, double[] out, int n, int columns) {
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                double sum = 0;
                for (int k = 0; k < columns; k++) {
                    double gap = a[i * columns + k] - a[j * columns + k];
                    sum += gap * gap;
                }
                out[i * n + j] = sum;
            }
        }
    }

    static void cursors(int[] m, long[] out, long columns) {
        int count = (int) columns;
        for (int i = 0; i < out.length; i++) {
            long hash = 0;
            int at = i * count;
            for (int k = 0; k < count; k++) hash = hash * 31 + m[at++] * m[(int) (i * columns + k)];
            out[i] += hash;
        }
    }

    static void prefixSums(int[] m, int rows, int columns) {
        for (int row = 0; row < rows; row++) {
            for (int k = 1; k < columns; k++) m[row * columns + k] += m[row * columns + k - 1];
        }
    }

    public static void main(String[] args) {
        Random random = new Random(8);
        int rows = 4099;
        for (int columns : new int[] {1, 7, 8, 19}) {
            float[] floats = new float[rows * columns];
            int[] ints = new int[rows * columns];
            double[] doubles = new double[67 * columns];
            for (int i = 0; i < floats.length; i++) {
                ints[i] = random.nextInt();
                doubles[i % doubles.length] = floats[i] = random.nextFloat();
            }
            int[] picks = new int[rows];
            for (int i = 0; i < rows; i++) picks[i] = random.nextBoolean() ? random.nextInt(41) : ints[i];
            float[] sums = new float[rows];
            long[] hashes = new long[rows];
            double[] gaps = new double[67 * 67];
            products(floats, floats, sums, rows, columns, columns / 6);
            someRows(ints, picks, hashes, columns);
            distances(doubles, gaps, 67, columns);
            cursors(ints, hashes, columns);
            prefixSums(ints, rows, columns);
            System.out.println(Arrays.hashCode(sums) + " " + Arrays.hashCode(hashes) + " " + Arrays.hashCode(gaps) + " "
                    + Arrays.hashCode(ints));
        }
    }
}
