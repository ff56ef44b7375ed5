import static craton.gpu.AdmissionHint.ALLOW_ALLOCATION;
import static craton.gpu.AdmissionHint.ALLOW_DIV_BY_ZERO;
import static craton.gpu.AdmissionHint.ALLOW_FP_REASSOCIATION;
import static craton.gpu.AdmissionHint.ALLOW_INTRINSIC_CALLS;
import static craton.gpu.AdmissionHint.AUTO;

import craton.gpu.EnableGpuAsync;
import craton.gpu.GpuExclude;
import craton.gpu.GpuKernel;
import craton.gpu.GridShape;

/** An arrow marks each line that a verdict names, and gives the start of what it says. No other line has one. */
@EnableGpuAsync(warmup = 3)
class Rules {
    static int offset;

    static int noLoopNoVerdict(int x) {
        return x + offset;
    }

    @GpuKernel
    int noLoopComesFirst(int x) {
        return x + offset; // -> NoLoop: it has no loop
    }

    @GpuKernel
    @GpuExclude(reason = "tiny")
    static void excluded(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = 0;
    }

    synchronized void instance(int[][] a) {
        for (int i = 0; i < a.length; i++) a[i] = null; // -> NonStatic: it is an instance method
    }

    static synchronized void locked(int[][] a) {
        for (int i = 0; i < a.length; i++) a[i] = null; // -> Synchronized: it is synchronized
    }

    static void rows(int[][] a) {
        for (int i = 0; i < a.length; i++) a[i][offset] = 0; // -> ReferenceArray: it takes int[][]
    }

    static String returnsAnObject(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = 0; // -> ReferenceArray: it returns java.lang.String
        return null;
    }

    static void firstInstructionWins(int[] a, int d) {
        for (int i = 0; i < a.length; i++) {
            a[i] += offset; // -> FieldAccess: it uses the field Rules.offset
            a[i] /= d;
        }
    }

    static void monitor(int[] a) {
        synchronized (a) { // -> Monitor: it has a synchronized block
            for (int i = 0; i < a.length; i++) a[i] = 0;
        }
    }

    static void typeCheck(int[] a) {
        Object o = a;
        for (int i = 0; i < a.length; i++) ((int[]) o)[i] = 0; // -> TypeCheck: it casts
    }

    static void switches(int[] a) {
        for (int i = 0; i < a.length; i++) {
            switch (a[i]) { // -> Switch: it has a switch
                case 1 -> a[i] = 5;
                default -> a[i] = 6;
            }
        }
    }

    static void throwing(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = 0;
        throw null; // -> Throw: it throws
    }

    static void concatenates(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = ("" + i).length(); // -> Invoke: it calls a bootstrap method
    }

    static void dividesByConstants(int[] a, long[] b) {
        int three = 3;
        for (int i = 0; i < a.length; i++) b[i] = b[i] / three + a[i] % -(three + 1); // -> 1-D grid
    }

    static void dividesByZero(int[] a) {
        int zero = 0;
        for (int i = 0; i < a.length; i++) a[i] /= zero; // -> Division: it divides by a value that is not
    }

    @GpuKernel(admit = {ALLOW_ALLOCATION, ALLOW_INTRINSIC_CALLS})
    static void otherHintsLeaveDivision(int[] a, int d) {
        for (int i = 0; i < a.length; i++) a[i] %= d; // -> Division:
    }

    static void floatRemainder(float[] a) {
        for (int i = 0; i < a.length; i++) a[i] %= 2; // -> FloatRemainder:
    }

    @GpuKernel(admit = {ALLOW_ALLOCATION, ALLOW_DIV_BY_ZERO, ALLOW_INTRINSIC_CALLS}, grid = GridShape.ROW_PER_THREAD,
            blockX = 96, blockY = -1, sharedBytes = 64)
    static float[] allHints(float[] a, int[] d) {
        float[] out = new float[a.length];
        for (int i = 0; i < a.length; i++) out[i] = Math.abs(a[i]) % (i / d[i]); // -> 1-D grid
        return out;
    }

    @GpuKernel(admit = {AUTO, ALLOW_FP_REASSOCIATION})
    static void laterHintsDoNoHarm(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = i; // -> 1-D grid, writes [a]
    }

    @GpuKernel(admit = ALLOW_INTRINSIC_CALLS)
    static void notAnIntrinsic(double[] a) {
        for (int i = 0; i < a.length; i++) a[i] = Math.floor(a[i]); // -> Invoke: it calls java.lang.Math.floor
    }

    @GpuKernel(admit = ALLOW_ALLOCATION)
    static int[] allocatesAfterAnEarlyReturn(int n) {
        if (n == 0) return null;
        int[] out = new int[n];
        for (int i = 0; i < n; i++) out[i] = i; // -> 1-D grid, writes [out]
        return out;
    }

    @GpuKernel(admit = ALLOW_ALLOCATION)
    static int[] allocatesAComputedSize(int n) {
        int[] out = new int[n + 1]; // -> Allocation: the array's size is neither a parameter nor
        for (int i = 0; i < n; i++) out[i] = i;
        return out;
    }

    @GpuKernel(admit = ALLOW_ALLOCATION)
    static int[] allocatesInABranch(int[] out, int n) {
        if (out == null) out = new int[n]; // -> Allocation: it allocates an array inside a loop or a branch
        for (int i = 0; i < n; i++) out[i] = i;
        return out;
    }

    @GpuKernel(admit = ALLOW_ALLOCATION)
    static void allocatesRows(int n) {
        int[][] rows = new int[n][n]; // -> Allocation: it allocates an array of references
        for (int i = 0; i < n; i++) rows[i][0] = i;
    }
}
