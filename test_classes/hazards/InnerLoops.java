// Unrolled inner loops must make exactly their trips, whatever their bounds, exits and subscripts.
// needs: strict
// offloads: InnerLoops.counts InnerLoops.extremes InnerLoops.search InnerLoops.walks InnerLoops.window
// offloads: InnerLoops.rotate InnerLoops.sparseRows InnerLoops.wrappedIndex
import java.util.Arrays;

public class InnerLoops {
    static void counts(int[] out) {
        for (int i = 0; i < out.length; i++) {
            int h = 0;
            for (int k = 0; k < i; k++) h = h * 31 + k;
            for (int k = i; k >= 3; k -= 2) h = h * 37 + k;
            for (long k = -i; k <= i; k += 3) h = h * 41 + (int) k;
            int k = 0;
            do {
                h = h * 43 + k;
            } while (++k < i);
            out[i] = h + k;
        }
    }

    static void extremes(int[] out, int least, int most) {
        for (int i = 0; i < out.length; i++) {
            int h = 0;
            for (int k = least; k < least + i; k++) h = h * 31 + k;
            for (int k = most - i; k < most; k++) h = h * 31 + k;
            for (int k = most; k > most - i; k--) h = h * 31 + k;
            for (int k = least + i; k > least; k--) h = h * 31 + k;
            for (int k = most; k < least + i; k++) h++;
            out[i] = h;
        }
    }

    static void search(int[] a, int[] out) {
        for (int i = 0; i < out.length; i++) {
            int last = -1;
            int k = 0;
            rounds:
            for (int round = 0; round < 3; round++) {
                for (k = round; k < i; k++) {
                    last = a[k] + round;
                    if ((last & 31) == i % 32) break rounds;
                    if ((last & 15) == 3) break;
                }
                last ^= k;
            }
            out[i] = last * 1000 + k;
        }
    }

    static void walks(int[] a, long[] out, int n, int stride) {
        for (int i = 0; i < out.length; i++) {
            long h = 0;
            for (int k = 1; k < n; k++) {
                h = h * 31 + a[i + k * stride] + a[i + k * stride - 1] * 3L + a[n * 4 - 2 * k] * 5L;
                if (k % 3 == 0) h += a[(k << 1) + 1];
            }
            out[i] = h;
        }
    }

    static void window(int[] a, int[] out) {
        for (int i = 0; i < out.length; i++) {
            int h = 0;
            for (int row = 2; row >= 0; row--) {
                for (int k = 0; k < 4; k++) {
                    if (a[i + k] % 5 == row) break;
                    h = h * 31 + a[i + row * 4 + k];
                }
            }
            out[i] = h;
        }
    }

    static void rotate(double[] out) {
        for (int i = 0; i < out.length; i++) {
            double x = 1;
            double y = 2;
            double z = i;
            for (int k = 0; k < i; k++) {
                double first = x;
                x = y;
                y = z;
                z = first;
            }
            out[i] = x * 1e6 + y * 1e3 + z;
        }
    }

    static void sparseRows(int[] starts, int[] columns, int[] x, int[] y) {
        for (int row = 0; row < y.length; row++) {
            for (int k = starts[row]; k < starts[row + 1]; k++) y[row] = y[row] * 31 + x[columns[k]];
        }
    }

    static void wrappedIndex(int[] a, int[] out, int big) {
        for (int i = 0; i < out.length; i++) {
            int h = 0;
            for (int k = 0; k < 40; k++) h = h * 31 + a[big + i + k + big - 2] + a[(k * big) * 2 + 1];
            out[i] = h;
        }
    }

    public static void main(String[] args) {
        int n = 70;
        int[] a = new int[1000];
        for (int i = 0, seed = 1; i < a.length; i++) a[i] = (seed = seed * 1_664_525 + 1_013_904_223) >>> 8;
        int[] out = new int[n];
        counts(out);
        System.out.println("counts " + Arrays.hashCode(out));
        extremes(out, Integer.MIN_VALUE, Integer.MAX_VALUE);
        System.out.println("extremes " + Arrays.hashCode(out));
        search(a, out);
        System.out.println("search " + Arrays.hashCode(out));
        long[] wide = new long[n];
        for (int trips : new int[] {0, 1, 2, 4, 5, 8, 9, 10, 17, 43}) {
            walks(a, wide, trips, 7);
            System.out.println("walks " + Arrays.hashCode(wide));
        }
        window(a, out);
        System.out.println("window " + Arrays.hashCode(out));
        double[] reals = new double[n];
        rotate(reals);
        System.out.println("rotate " + Arrays.hashCode(reals));
        int[] starts = new int[n + 1];
        int[] columns = new int[1000];
        for (int i = 0; i < n; i++) starts[i + 1] = starts[i] + a[i] % 21;
        for (int i = 0; i < columns.length; i++) columns[i] = a[i] % a.length;
        sparseRows(starts, columns, a, out);
        System.out.println("sparse rows " + Arrays.hashCode(out));
        wrappedIndex(a, out, Integer.MIN_VALUE + 1);
        System.out.println("wrapped index " + Arrays.hashCode(out));
    }
}
