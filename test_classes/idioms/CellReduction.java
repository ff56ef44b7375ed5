// The total lives in a cell of an array, as kernels that cannot return a value are written.
// needs: auto
// offloads: CellReduction.sumInt CellReduction.maxInt CellReduction.maxDouble CellReduction.minFloat
// offloads: CellReduction.minAndMax CellReduction.sumAndMax CellReduction.product CellReduction.flag CellReduction.ifMax
// stays: CellReduction.sumDouble
// logs: the floating-point sum in parameter 2[0] depends on the order of its terms; add @GpuKernel(admit = {AdmissionHint.AUTO,
import java.util.Arrays;
import java.util.Random;

public class CellReduction {
    static void sumInt(int[] a, int[] r) {
        for (int i = 0; i < a.length; i++) r[0] += a[i];
    }

    static void maxInt(int[] a, int[] r) {
        for (int i = 0; i < a.length; i++) r[0] = Math.max(r[0], a[i]);
    }

    static void maxDouble(double[] a, double[] r) {
        for (int i = 0; i < a.length; i++) r[0] = Math.max(r[0], a[i]);
    }

    static void minFloat(float[] a, float[] r) {
        for (int i = 0; i < a.length; i++) r[0] = Math.min(r[0], a[i]);
    }

    static void ifMax(float[] a, float[] r) {
        for (int i = 0; i < a.length; i++) {
            if (a[i] > r[0]) r[0] = a[i];
        }
    }

    static void sumDouble(double[] a, double[] r) {
        for (int i = 0; i < a.length; i++) r[0] += a[i];
    }

    static void minAndMax(int[] a, int[] r) {
        for (int x : a) {
            r[0] = Math.min(r[0], x);
            r[1] = Math.max(r[1], x);
        }
    }

    static void sumAndMax(int[] a, long[] r) {
        for (int x : a) {
            r[0] += x;
            if (x > r[1]) r[1] = x;
        }
    }

    static long product(int[] a) {
        long p = 1;
        for (int x : a) p *= x | 1;
        return p;
    }

    static void flag(int[] a, boolean[] r) {
        for (int x : a) {
            if (x % 97 == 0) r[0] = true;
        }
    }

    public static void main(String[] args) {
        for (int n : new int[] {1, 33, 4099}) {
            int[] a = new Random(n).ints(n).toArray();
            double[] d = Arrays.stream(a).mapToDouble(x -> x / 7.0).toArray();
            float[] f = new float[n];
            for (int i = 0; i < n; i++) f[i] = (float) d[i];
            int[] ints = {7, 9};
            long[] longs = {1, 2};
            float[] floats = {3};
            double[] doubles = {-1e300};
            boolean[] found = {false};
            sumInt(a, ints);
            System.out.println(ints[0]);
            maxInt(a, ints);
            maxDouble(d, doubles);
            minFloat(f, floats);
            System.out.println(ints[0] + " " + doubles[0] + " " + floats[0]);
            ifMax(f, floats);
            sumDouble(d, doubles);
            minAndMax(a, ints);
            sumAndMax(a, longs);
            flag(a, found);
            System.out.println(floats[0] + " " + doubles[0] + Arrays.toString(ints) + Arrays.toString(longs));
            System.out.println(product(a) + " " + found[0]);
            sumInt(a, a);
            maxInt(a, a);
            System.out.println(a[0]);
        }
    }
}
