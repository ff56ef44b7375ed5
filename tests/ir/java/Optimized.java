/** Optimized.ir holds these methods after ir::optimize. */
class Optimized {
    static int folds(int x) {
        int two = 2;
        int zero = two * two - 4;
        return (x + two + 3 - 5) * (two - 1) / two + (x & zero);
    }

    static float keepsFloatIdentities(float x) {
        float zero = 0;
        return x * zero + zero;
    }

    static int keepsDivisionByZero(int x) {
        int zero = 0;
        return x / zero;
    }

    static int sharesLoadsAndChecks(int[] a, float[] b, int i) {
        int first = a[i];
        b[i] = 1;
        return first + a[i];
    }

    static int reloadsAfterAStoreThatMayAlias(int[] a, int[] b, int i) {
        int first = a[i];
        b[i] = 1;
        return first + a[i];
    }

    static int forwardsANarrowStore(byte[] a, int x) {
        a[0] = (byte) x;
        return a[0];
    }

    static int selects(int x, int y, long wide) {
        boolean small = wide < 1;
        int least = x < y ? x : y;
        if (small && x != 0) least++;
        return least;
    }

    static int keepsABranchAroundALoad(int[] a, int i) {
        return i >= 0 ? a[i] : 0;
    }

    static void hoists(int[] starts, float[] out, int row, int scale) {
        for (int k = starts[row]; k < starts[row + 1]; k++) out[k] = scale * row;
    }

    static void keepsALoadThatTheLoopMayChange(int[] limits, int[] out) {
        for (int k = 0; k < limits[0]; k++) out[k] = 0;
    }

    static void countsAndDoesNothingElse(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int k = 0;
            for (int j = 0; j < n; j++) k += i;
            out[i] = k;
        }
    }

    static int knowsWhichWayItGoes(int[] a) {
        int one = 1;
        return one > 0 ? a[0] : a[1];
    }

    static int leavesFromTheMiddle(int[] a) {
        for (int i = 0; i < a.length; i++) {
            if (a[i] == 0) return i;
            a[i]--;
        }
        return -1;
    }

    static void joinsLatches(int[] a, int n) {
        int i = 0;
        while (i < n) {
            if (a[i] < 0) {
                i++;
                continue;
            }
            a[i] = 0;
            i++;
        }
    }
}
