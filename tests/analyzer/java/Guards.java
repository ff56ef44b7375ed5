/** Bound to made-up frames by binding_test.cpp, which gives each loop variable after the parameters. */
class Guards {
    static void copy(int[] from, int[] to, int shift, int end, int step, int i) {
        for (; i < end; i += step) to[i + shift] = from[i];
    }

    static void inclusive(int[] out, int base, int last, int i) {
        for (; i <= last; i++) out[i - base] = 0;
    }

    static void tile(int[] out, int rows, int columns, int stride) {
        for (int y = 0; y < rows; y++) {
            for (int x = 0; x < columns; x++) out[y * stride + x] = 0;
        }
    }

    static void scaled(int[] out, int n, int stride) {
        for (int i = 0; i < n; i++) out[i * stride * 4 + 3] = i;
    }

    static void channels(byte[] out, int n, int size) {
        for (int i = 0; i < n; i++) {
            out[i * size] = 1;
            out[i * size + 1] = 2;
        }
    }

    static void branches(int[] a, int[] either, int[] maybe, int n) {
        for (int i = 0; i < n; i++) {
            if (a[i] > 0) {
                either[i] = 1;
                maybe[i] = 2;
            } else {
                either[i] = 3;
            }
        }
    }

    static void edges(int[] a, int[] out, int n) {
        for (int i = 0; i < n; i++) out[i] = (i > 0 ? a[i - 1] : 0) + a[i + 1 >= n ? n - 1 : i + 1];
    }

    static void lookUp(byte[] a, float[] table, double[] out) {
        for (int i = 0; i < a.length; i++) out[i] = table[a[i] & 255];
    }

    static void optional(float[] bias, int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = bias == null ? 0 : (int) bias[i];
    }

    static void reverse(int[] a, int n, int swaps) {
        for (int i = 0; i < swaps; i++) {
            int t = a[i];
            a[i] = a[n - 1 - i];
            a[n - 1 - i] = t;
        }
    }

    static void blocks(int[] out, int n, int size, int reach) {
        for (int start = 0; start < n; start += size) {
            int end = start + reach < n ? start + reach : n;
            for (int i = start; i < end; i++) out[i] = start;
        }
    }

    static void eliminate(float[] a, int n, int k, int first) {
        for (int i = first; i < n; i++) {
            for (int j = k + 1; j < n; j++) a[i * n + j] -= a[i * n + k] * a[k * n + j];
        }
    }

    static void shorter(int[] a, int[] b) {
        for (int i = 0; i < a.length && i + 1 < b.length; i++) b[i + 1] = a[i];
    }

    static long carries(int[] a, int i, int j, int least, long sum) {
        for (; i < a.length; i++, j -= 3) {
            sum += a[i];
            least = a[i] < least ? a[i] : least;
        }
        return sum + least + j;
    }

    static void symmetric(float[] m, int n, int pitch) {
        for (int i = 0; i < n; i++) {
            for (int j = 0; j <= i; j++) m[i * pitch + j] = m[j * pitch + i];
        }
    }

    static void pastDiagonal(float[] m, int n, int pitch) {
        for (int i = 0; i < n; i++) {
            for (int j = 0; j <= i + 1; j++) m[i * pitch + j] = m[j * pitch + i];
        }
    }

    static void histogram(int[] keys, int[] bins) {
        for (int i = 0; i < keys.length; i++) bins[keys[i] & 63]++;
    }

    static void clamped(int[] out, int rows, int stride, int[] lengths) {
        for (int row = 0; row < rows; row++) {
            for (int j = 0; j < lengths[row]; j++) {
                int column = j > 0 ? j : 0;
                int last = stride - 1;
                out[row * stride + (column < last ? column : last)] = j;
            }
        }
    }

    static int iterates(int[] a, int size, int cursor, int returned) {
        while (cursor != size) {
            returned = cursor++;
            a[returned] = 1;
        }
        return returned;
    }

    static void cursors(int[] a, int[] b, int rows, int width, int last) {
        for (int i = 0; i < rows; i++) {
            for (int from = 0; from != last;) {
                int to = i * width, end = from + width;
                while (from < end) b[to++] += a[from++];
            }
        }
    }
}
