import craton.gpu.AdmissionHint;
import craton.gpu.GpuKernel;

/** Loops whose iterations depend on one another in a way that a merge or a check can stand in for. */
class Idioms {
    static void histograms(int[] keys, int[] bins, long[] wide, int n) {
        for (int i = 0; i < n; i++) bins[keys[i]]++; // -> 1-D grid, reads [keys], bins [bins]
        for (int i = 0; i < n; i++) wide[i / 2] -= keys[i]; // -> 1-D grid, reads [keys], bins [wide]
        for (int i = 0; i < n; i++) bins[0] |= keys[i]; // -> 1-D grid, reads [keys], bins [bins]
        for (int y = 0; y < n; y++) { // -> 2-D grid, reads [keys], bins [bins]
            for (int x = 0; x < n; x++) bins[keys[y * n + x]] ^= x;
        }
        for (int step = 0; step < n; step++) {
            for (int i = 0; i < n; i++) bins[i] += keys[i]; // -> 1-D grid, reads [bins, keys], writes [bins]
        }
    }

    static void productIsNoHistogram(int[] keys, int[] bins) {
        for (int key : keys) bins[key & 7] *= 3; // -> Dependence: the subscript of a store to bins may repeat
    }

    static void scatters(int[] order, float[] out, int n) {
        for (int i = 0; i < n; i++) out[order[i]] = i; // -> 1-D grid, reads [order], scatters [out]
        for (int step = 0; step < n; step++) {
            for (int i = 0; i < n; i++) out[order[i]] += step; // -> 1-D grid, reads [order, out], scatters [out]
        }
    }

    static void halves(int[] out, int n) {
        for (int i = 0; i < n; i++) out[i / 2] = i; // -> Dependence: the subscript of a store to out may repeat
    }

    static int lastValues(int[] a, int n) {
        int last = 0;
        boolean found = false;
        for (int i = 0; i < n; i++) last = a[i] > 0 ? i : last; // -> 1-D grid, reads [a], reduces [last]
        int sum = last;
        for (int y = 0; y < n; y++) { // -> 2-D grid, reads [a], reduces [max]
            for (int x = 0; x < n; x++) if (a[x] == y) found = true;
        }
        for (int y = 0; y < n; y++) { // -> 2-D grid, writes [a])
            last = 3 * y + 1;
            for (int x = 0; x < n; x++) a[y * n + x] = 0;
        }
        return found ? last : sum;
    }

    static int extremes(double[] v, int n) {
        int at = 0;
        double best = 0;
        for (int i = 0; i < n; i++) { // -> 1-D grid, reads [v], reduces [arg-min]
            if (v[i] <= best) {
                best = v[i];
                at = i;
            }
        }
        for (int i = 0; i < n; i++) at = v[i] > v[at] ? i : at; // -> 1-D grid, reads [v], reduces [arg-max]
        return at;
    }

    static int counterDeclaredFirst(int[] a, int i) {
        int best = 0;
        int at = 0;
        for (; i < a.length; i++) { // -> 1-D grid, reads [a], reduces [arg-max]
            if (a[i] > best) {
                best = a[i];
                at = i;
            }
        }
        return at;
    }

    static int comparesWithAnotherArray(double[] v, double[] w, int n) {
        int at = 0;
        for (int i = 0; i < n; i++) at = v[i] > w[at] ? i : at; // -> Dependence: at carries
        return at;
    }

    static int keepsAnotherValue(int[] a, int n) {
        int best = 0;
        for (int i = 0; i < n; i++) best = a[i] > best ? a[i] + 1 : best; // -> Dependence: best carries
        return best;
    }

    static int searches(int[] a, int n) {
        int first = -1;
        for (int i = 0; i < n && first < 0; i++) if (a[i] == 0) first = i; // -> 1-D grid, reads [a], may leave early
        for (int y = 0; y < n; y++) { // -> 2-D grid, reads [a], may leave early
            for (int x = 0; x < n; x++) if (a[y * n + x] == first) return y;
        }
        return first;
    }

    static boolean toggles(int[] a, int n) {
        boolean inside = false;
        for (int i = 0; i < n; i++) inside = inside ? a[i] > 0 : a[i] > 9; // -> Dependence: inside carries
        return inside;
    }

    @GpuKernel(admit = AdmissionHint.ALLOW_FP_REASSOCIATION)
    static float reassociates(float[] a, int n) {
        float sum = 0;
        for (int i = 0; i < n; i++) sum += a[i]; // -> 1-D grid, reads [a], reduces [sum]
        return sum;
    }
}
