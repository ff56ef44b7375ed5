/** An arrow marks each line that a verdict names, and gives the start of what it says. No other line has one. */
class Proofs {
    static long forEach(int[] a) {
        long sum = 0;
        for (int x : a) sum += x; // -> 1-D grid, reads [a], reduces [sum]
        return sum;
    }

    static void counters(int[] a, int n, int step, long wide) {
        for (int i = n; i >= 0; i -= step) a[i] = 1; // -> 1-D grid
        for (int i = 0; i + 3 < n; i += 4) a[i + 3] = 2; // -> 1-D grid
        for (int i = 0; i != n; i++) a[i] = 3; // -> 1-D grid
        for (int i = 0; i < wide; i++) a[i] = 4; // -> 1-D grid
        for (long i = wide; 0 < i; i--) a[(int) i] = 5; // -> 1-D grid
        for (int i = 0, j = n; i < a.length; i++, j -= 2) a[j] = i; // -> 1-D grid
        for (int i = 0; i < n && i < a.length; i++) a[i] = 7; // -> 1-D grid
        while (n-- > 0) a[n] = 6; // -> 1-D grid
    }

    static void bottomTested(int[] a, int rows, int columns) {
        int i = 0;
        do {
            int j = 0; // -> 2-D grid
            do {
                a[i * columns + j] = j;
            } while (++j < columns);
        } while (++i < rows);
    }

    static void geometric(int[] a) {
        for (int i = 1; i < a.length; i *= 2) a[i] = 0; // -> Dependence: the number of iterations is not known
    }

    static void movingBound(int[] a, int n) {
        for (int i = 0; i < n; i++) n -= a[i]; // -> Dependence: the number of iterations is not known
    }

    static void leavesEarly(int[] a) {
        for (int i = 0; i < a.length; i++) { // -> 1-D grid, reads [a], writes [a], may leave early
            if (a[i] < 0) break;
            a[i] = 0;
        }
    }

    static void volume(float[] out, int n) {
        for (int z = 0; z < n; z++) { // -> 3-D grid
            for (int y = 0; y < n; y++) {
                for (int x = 0; x < n; x++) {
                    for (int c = 0; c < 3; c++) out[((z * n + y) * n + x) * 3 + c] = c;
                }
            }
        }
    }

    static void runningIndex(int[] out, int rows, int columns) {
        int at = 0;
        for (int y = 0; y < rows; y++) { // -> 2-D grid
            for (int x = 0; x < columns; x++) out[at++] = x ^ y;
        }
    }

    static void sequentialLoopBetweenTwoDimensions(float[] a, float[] b, float[] c, int n) {
        for (int i = 0; i < n; i++) { // -> 2-D grid, reads [a, c, b], writes [c]
            for (int k = 0; k < n; k++) {
                float scale = a[i * n + k];
                for (int j = 0; j < n; j++) c[i * n + j] += scale * b[k * n + j];
            }
        }
    }

    static void rowSums(float[] a, float[] out, int n) {
        for (int i = 0; i < n; i++) { // -> 1-D grid, reads [a], writes [out]
            float sum = 0;
            for (int j = 0; j < n; j++) sum += a[i * n + j];
            out[i] = sum;
        }
    }

    static void scanEachRow(int[] a, int n) {
        for (int i = 0; i < n; i++) { // -> 1-D grid
            for (int j = 1; j < n; j++) a[i * n + j] += a[i * n + j - 1];
        }
    }

    static void scanEachColumn(int[] a, int n) {
        for (int i = 1; i < n; i++) {
            for (int j = 0; j < n; j++) a[i * n + j] += a[(i - 1) * n + j]; // -> 1-D grid
        }
    }

    static void triangle(int[] a, int n) {
        for (int i = 0; i < n; i++) { // -> 1-D grid
            for (int j = i; j < n; j++) a[i * n + j] = 1;
        }
    }

    static void sparse(int[] starts, int[] columns, double[] values, double[] x, double[] y) {
        for (int row = 0; row < y.length; row++) { // -> 1-D grid, reads [starts, values, columns, x], writes [y]
            double sum = 0;
            for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
            y[row] = sum;
        }
    }

    static void timeLoop(float[] from, float[] to, int steps) {
        for (int t = 0; t < steps; t++) {
            for (int i = 1; i < to.length - 1; i++) to[i] = from[i - 1] + from[i + 1]; // -> 1-D grid
            float[] spare = from;
            from = to;
            to = spare;
        }
    }

    static void picksAnArray(int[] a, int[] b) {
        for (int i = 0; i < a.length; i++) (i % 2 == 0 ? a : b)[i] = 0; // -> Dependence: a variable names different
    }

    static long everyReduction(int[] a, long[] b, int n) {
        int count = 0;
        int least = 0;
        long most = 0;
        int all = -1;
        int any = 0;
        long odd = 0;
        for (int i = 0; i < n; i++) { // -> 2-D grid, reads [a, b], reduces [sum, min, max, and, or, xor]
            for (int j = 0; j < n; j++) {
                if (a[j] > i) count--;
                if (a[j] < least) least = a[j];
                if (i != j && b[j] >= most) most = b[j];
                all &= a[j];
                any = a[j] | any;
                odd ^= b[i];
            }
        }
        return count + least + most + all + any + odd;
    }

    static void runningSum(int[] a) {
        int sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i]; // -> Dependence: sum carries a value out of an iteration
            a[i] = sum;
        }
    }

    static int alternatingSum(int[] a) {
        int sum = 0;
        for (int i = 0; i < a.length; i++) sum = a[i] - sum; // -> Dependence: sum carries
        return sum;
    }

    static int mixedOperators(int[] a) {
        int hash = 0;
        for (int i = 0; i < a.length; i++) hash = (hash + a[i]) ^ i; // -> Dependence: hash carries
        return hash;
    }

    static byte narrowSum(byte[] a) {
        byte sum = 0;
        for (int i = 0; i < a.length; i++) sum += a[i]; // -> Dependence: sum carries
        return sum;
    }

    static double floatSum(double[] a, int n) {
        double sum = 0;
        for (int i = 0; i < n; i++) {
            sum += a[i]; // -> FloatReduction: the floating-point sum in sum depends on the order
        }
        return sum;
    }

    static double floatSumIsNotTheOnlyObstacle(double[] a, int n) {
        double sum = 0;
        for (int i = 1; i < n; i++) {
            sum += a[i];
            a[i] = a[i - 1]; // -> Dependence: an iteration can read an element of a that another writes
        }
        return sum;
    }

    static void oneElement(int[] a, int[] out) {
        for (int i = 0; i < a.length; i++) out[0] = a[i]; // -> Dependence: several iterations write the same
    }

    static void scatter(int[] index, int[] out) {
        for (int i = 0; i < index.length; i++) out[index[i] & 63] = i; // -> Dependence: the subscript of a store to
    }

    static void gatherInPlace(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = a[a[i]]; // -> Dependence: an iteration may read an element of a
    }

    static void catches(int[] index, int[] table, int[] out) {
        for (int i = 0; i < out.length; i++) { // -> 1-D grid
            try {
                out[i] = table[index[i]];
            } catch (ArrayIndexOutOfBoundsException e) {
                out[0]++;
            }
        }
    }

    static void backSubstitution(float[] u, float[] x, int n) {
        for (int i = n - 1; i >= 0; i--) {
            for (int k = i + 1; k < n; k++) x[i] -= u[i * n + k] * x[k]; // -> Dependence: an iteration can read
        }
    }

    static void relaxesInPlace(float[] m, float[] x, int n) {
        for (int i = 0; i < n; i++) {
            for (int k = 0; k < n; k++) x[i] += m[i * n + k] * x[k]; // -> Dependence: an iteration can read
        }
    }

    static void substitutesInEachRow(float[] x, int n) {
        for (int i = 0; i < n; i++) { // -> 1-D grid, reads [x], writes [x]
            for (int j = 0; j < n; j++) {
                for (int k = 0; k < j; k++) x[i * n + j] -= x[i * n + k];
            }
        }
    }

    static int handlerReadsAVariable(int[] a, int[] out) {
        int last = 0;
        try {
            for (int i = 0; i < a.length; i++) { // -> 1-D grid, reads [a], writes [out], reduces [last]
                out[i] = 0;
                last = a[i];
            }
        } catch (ArrayIndexOutOfBoundsException e) {
            return last;
        }
        return 0;
    }
}
