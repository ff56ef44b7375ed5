import craton.gpu.AdmissionHint;
import craton.gpu.GpuKernel;

/** Pairs of loops that differ, and that ptxas assembles to the same code when they are spelt in the obvious way. */
public class Miscompiled {
    @GpuKernel(admit = AdmissionHint.ALLOW_INTRINSIC_CALLS)
    static void min(int[] a, int[] b, int[] c) {
        for (int i = 0; i < a.length; i++) a[i] = Math.min(Math.min(c[i], a[i]), b[i]);
    }

    @GpuKernel(admit = AdmissionHint.ALLOW_INTRINSIC_CALLS)
    static void minOfNegation(int[] a, int[] b, int[] c) {
        for (int i = 0; i < a.length; i++) a[i] = Math.min(Math.min(c[i], -a[i]), b[i]);
    }

    @GpuKernel(admit = AdmissionHint.ALLOW_INTRINSIC_CALLS)
    static void minOfDerivedNegation(int[] a, int[] b, int[] c) {
        for (int i = 0; i < a.length; i++) a[i] = Math.min(Math.min(c[i], (c[i] - a[i]) - c[i]), b[i]);
    }

    static void choice(int[] a, int[] b, int[] c) {
        for (int i = 0; i < a.length; i++) {
            int x = c[i];
            int y = a[i];
            int larger = x < y ? y : x;
            int z = b[i];
            a[i] = larger < z ? z : larger;
        }
    }

    static void choiceOfDerivedNegation(int[] a, int[] b, int[] c) {
        for (int i = 0; i < a.length; i++) {
            int x = c[i];
            int y = (x - a[i]) - x;
            int larger = x < y ? y : x;
            int z = b[i];
            a[i] = larger < z ? z : larger;
        }
    }

    static void never(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = 0;
    }

    @GpuKernel(admit = AdmissionHint.ALLOW_INTRINSIC_CALLS)
    static void absIsNegative(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = Math.abs(a[i]) < 0 ? 1 : 0;
    }

    static void neverLong(long[] a) {
        for (int i = 0; i < a.length; i++) a[i] = 0;
    }

    @GpuKernel(admit = AdmissionHint.ALLOW_INTRINSIC_CALLS)
    static void longAbsIsNegative(long[] a) {
        for (int i = 0; i < a.length; i++) a[i] = Math.abs(a[i]) < 0 ? 1 : 0;
    }
}
