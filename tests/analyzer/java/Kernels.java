/** Kernels.plans holds the plans of the first nest of each of these methods. */
class Kernels {
    static void stencil(double[] from, double[] to, int n) {
        for (int y = 1; y < n - 1; y++) {
            for (int x = 1; x < n - 1; x++) to[y * n + x] = from[y * n + x - 1] + from[(y + 1) * n + x];
        }
    }

    static long columnsFirst(short[] a, int rows, int columns) {
        long most = 0;
        for (int x = 0; x < columns; x++) {
            for (int y = 0; y < rows; y++) {
                if (a[y * columns + x] > most) most = a[y * columns + x];
            }
        }
        return most;
    }

    static void accumulateInPlace(byte[] sums, int[] a, int n) {
        for (int i = 0; i < n; i++) {
            for (int k = 0; k < n; k++) sums[i] += (byte) (a[i] * a[k]);
        }
    }

    static void gather(int[] index, float[] table, char[] bias, boolean[] out) {
        for (int i = index.length - 1; i >= 0; i -= 2) {
            if (bias != null) out[i] = table[index[i]] > bias[i];
        }
    }
}
