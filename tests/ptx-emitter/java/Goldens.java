/** The first kernel of each method is in golden/, under the method's name. */
public class Goldens {
    static void stencil(double[] from, double[] to, int n) {
        for (int y = 1; y < n - 1; y++) {
            for (int x = 1; x < n - 1; x++) to[y * n + x] = 0.5 * (from[y * n + x - 1] + from[y * n + x + 1]);
        }
    }

    static void columnSums(float[] m, float[] sums, int rows) {
        for (int column = 0; column < sums.length; column++) {
            float sum = 0;
            for (int row = 0; row < rows; row++) sum += m[row * sums.length + column];
            sums[column] = sum;
        }
    }

    static long sum(byte[] a) {
        long sum = 0;
        for (int i = 0; i < a.length; i++) sum += a[i] & 0xFF;
        return sum;
    }

    static void roots(int[] parent, short[] depth) {
        for (int i = 0; i < depth.length; i++) {
            int steps = 0;
            for (int at = i; at >= 0; at = parent[at]) steps++;
            if (steps > 1) depth[i] = (short) steps;
        }
    }
}
