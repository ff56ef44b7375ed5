import craton.gpu.GpuKernel;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Loops whose verdicts depend on the options. */
public class Directed {
    static final int SIZE = 2000;

    static class Maths {
        static int cube(int x) {
            return x * x * x;
        }

        static int seventh(int x) {
            return x / 7;
        }
    }

    static void fill(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = i;
    }

    static void cubes(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = Maths.cube(a[i]);
    }

    @GpuKernel
    static void sevenths(int[] a, double[] out) {
        for (int i = 0; i < a.length; i++) out[i] = Maths.seventh(a[i]);
    }

    /** The values are small whole numbers, so the order of the sum does not show. */
    static double total(double[] values) {
        double sum = 0;
        for (int i = 0; i < values.length; i++) sum += values[i];
        return sum;
    }

    static int stream() {
        return IntStream.range(0, SIZE).parallel().map(i -> i * i).sum();
    }

    public static void main(String[] args) {
        int[] a = new int[SIZE];
        double[] out = new double[SIZE];
        fill(a);
        cubes(a);
        sevenths(a, out);
        System.out.println(Arrays.hashCode(a) + " " + total(out) + " " + stream());
    }
}
