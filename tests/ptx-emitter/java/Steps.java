/** The smallest loops that the steps from a loop to lowered code have something to do in. */
public class Steps {
    static void divide(double[] x, double by) {
        for (int i = 0; i < x.length; i++) x[i] /= by;
    }

    static void mark(int[] a, int[] marks) {
        for (int i = 0; i < a.length; i++) {
            if (a[i] > 0) marks[i] = 1;
        }
    }

    static void count(int[] samples, int[] counts) {
        for (int i = 0; i < samples.length; i++) counts[samples[i] & 15]++;
    }

    static void invert(int[] permutation, int[] inverse) {
        for (int i = 0; i < permutation.length; i++) inverse[permutation[i]] = i;
    }

    static void column(int[] m, int[] out, int n) {
        for (int i = 0; i < out.length; i++) out[i] = m[(i + 1) * n + 2];
    }

    static void addAll(long[] terms, long[] sums) {
        for (int i = 0; i < sums.length; i++) {
            for (int k = 0; k < terms.length; k++) sums[i] += terms[k];
        }
    }

    // Of every other column, so that it gets no tile and its goldens stay short.
    static void columnSums(int[] m, int[] sums, int rows) {
        for (int i = 0; i < sums.length; i++) {
            int sum = 0;
            for (int row = 0; row < rows; row++) sum += m[row * sums.length + 2 * i];
            sums[i] = sum;
        }
    }

    static boolean contains(int[] a, int wanted) {
        boolean found = false;
        for (int i = 0; i < a.length && !found; i++) {
            if (a[i] == wanted) found = true;
        }
        return found;
    }

    static void squareTwice(int[] a) {
        for (int i = 0; i < a.length; i++) {
            int x = a[i];
            for (int k = 0; k < 2; k++) x *= x;
            a[i] = x;
        }
    }

    static long sum(long[] a) {
        long sum = 0;
        for (int i = 0; i < a.length; i++) sum += a[i];
        return sum;
    }

    static void differences(double[] from, double[] to) {
        for (int i = 0; i < to.length; i++) to[i] = from[i + 1] - from[i];
    }

    static void strided(int[] from, int[] to, int shift) {
        for (int i = 0; i < to.length; i++) to[i] = from[i << shift];
    }
}
