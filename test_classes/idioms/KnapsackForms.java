// 0-1 knapsack by dynamic programming, in the ways that people write it. Each row depends only on the row before.
// needs: auto
// offloads: KnapsackForms.swapped KnapsackForms.table KnapsackForms.flat KnapsackForms.parity
import java.util.Arrays;

public class KnapsackForms {
    static int swapped(int[] w, int[] v, int cap) {
        int[] old = new int[cap + 1];
        int[] now = new int[cap + 1];
        for (int k = 0; k < w.length; k++) {
            for (int c = 0; c <= cap; c++) now[c] = c < w[k] ? old[c] : Math.max(old[c], old[c - w[k]] + v[k]);
            int[] spare = old;
            old = now;
            now = spare;
        }
        return Arrays.hashCode(old);
    }

    static int table(int[] w, int[] v, int cap) {
        int[][] best = new int[w.length + 1][cap + 1];
        for (int k = 1; k <= w.length; k++) {
            for (int c = 0; c <= cap; c++) {
                best[k][c] = best[k - 1][c];
                if (w[k - 1] <= c) best[k][c] = Math.max(best[k][c], best[k - 1][c - w[k - 1]] + v[k - 1]);
            }
        }
        return Arrays.deepHashCode(best);
    }

    static int flat(int[] w, int[] v, int cap, int[] best) {
        int n = cap + 1;
        for (int k = 1; k <= w.length; k++) {
            for (int c = 0; c < n; c++) {
                int b = best[(k - 1) * n + c];
                if (w[k - 1] <= c) b = Math.max(b, best[(k - 1) * n + c - w[k - 1]] + v[k - 1]);
                best[k * n + c] = b;
            }
        }
        return Arrays.hashCode(best);
    }

    static int parity(int[] w, int[] v, int cap) {
        int[][] best = new int[2][cap + 1];
        for (int k = 0; k < w.length; k++) {
            for (int c = 0; c <= cap; c++) {
                best[~k & 1][c] = c < w[k] ? best[k & 1][c] : Math.max(best[k & 1][c], best[k & 1][c - w[k]] + v[k]);
            }
        }
        return Arrays.deepHashCode(best);
    }

    static int inPlace(int[] w, int[] v, int cap, boolean down) {
        int[] best = new int[cap + 1];
        for (int k = 0; k < w.length; k++) {
            int weight = w[k];
            int value = v[k];
            if (down) {
                for (int c = cap; c >= weight; c--) best[c] = Math.max(best[c], best[c - weight] + value);
            } else {
                for (int c = weight; c <= cap; c++) best[c] = Math.max(best[c], best[c - weight] + value);
            }
        }
        return Arrays.hashCode(best);
    }

    public static void main(String[] args) {
        int[] w = new int[24];
        int[] v = new int[24];
        for (int i = 0; i < w.length; i++) {
            w[i] = i * i * 37 % 1700;
            v[i] = 5 + i * 91 % 53;
        }
        int cap = 2500;
        System.out.println(swapped(w, v, cap) + " " + table(w, v, cap));
        System.out.println(flat(w, v, cap, new int[25 * (cap + 1)]) + " " + parity(w, v, cap));
        System.out.println(inPlace(w, v, cap, true) + " " + inPlace(w, v, cap, false));
    }
}
