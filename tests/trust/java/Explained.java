import craton.gpu.AdmissionHint;
import craton.gpu.GpuExclude;
import craton.gpu.GpuKernel;
import java.util.stream.IntStream;

/** One method for each kind of finding. Nothing here may run. */
public class Explained {
    static {
        System.out.println("initialised");
    }

    record Point(double x, double y) {
        double norm() {
            return Math.sqrt(x * x + y * y);
        }
    }

    @GpuKernel
    static void mixed(int[] a, int n) {
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) a[i * n + j] = i - j;
        }
        for (int i = 1; i < n; i++) a[i] += a[i - 1];
    }

    @GpuKernel
    static void norms(Point[] points, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = points[i].norm();
    }

    @GpuKernel(admit = AdmissionHint.AUTO)
    static void hinted(double[][] rows) {
        for (double[] row : rows) row[0] = 1;
    }

    @GpuExclude(reason = "too small")
    static void excluded(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = 0;
    }

    static int streams(int n) {
        int[] sorted = IntStream.range(0, n).parallel().sorted().toArray();
        return IntStream.range(0, n).parallel().map(i -> sorted[i] * i).sum();
    }

    static class Loopless {
        @GpuKernel
        static int twice(int x) {
            return 2 * x;
        }
    }
}
