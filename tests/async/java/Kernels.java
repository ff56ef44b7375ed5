import craton.gpu.GpuExclude;

final class Kernels {
    static final String ADD = "([I[I[I)V";
    static final String STEP = "(I[I[I)V";

    private Kernels() {}

    static void add(int[] a, int[] b, int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = a[i] + b[i];
    }

    /** No two steps commute. */
    static void step(int k, int[] in, int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = in[i] * 31 + k;
    }

    static void negate(int[] in, int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = -in[i];
    }

    static void scale(double factor, long[] in, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = factor * in[i];
    }

    static int[] squares(int[] in) {
        int[] out = new int[in.length];
        for (int i = 0; i < in.length; i++) out[i] = in[i] * in[i];
        return out;
    }

    static long sum(int[] in) {
        long total = 0;
        for (int value : in) total += value;
        return total;
    }

    /** It may throw, so each launch is waited for, and may be undone. */
    static void gather(int[] from, int[] index, int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = out[i] * 3 + from[index[i]];
    }

    static int[] same(int[] in) {
        return in;
    }

    @GpuExclude
    static void excluded(int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = i;
    }

    @GpuExclude
    static int[] ramp(int length) {
        int[] values = new int[length];
        for (int i = 0; i < length; i++) values[i] = i;
        return values;
    }

    void notStatic() {}
}
