// Times loops whose parameters never change: the best of their first calls, and of their last, which a variant makes.
import java.util.Locale;
import java.util.Random;

public class SteadyValues {
    static final int N = 1 << 18;

    static void buckets(int[] keys, int[] out, int count) {
        for (int i = 0; i < keys.length; i++) out[i] = (keys[i] % count * 31 + keys[i] / count) % count;
    }

    static void modularProducts(int[] a, int[] out, long modulus) {
        for (int i = 0; i < a.length; i++) out[i] = (int) ((long) a[i] * a[i] % modulus * a[i] % modulus);
    }

    static void oneChannel(int[] pixels, int[] out, int channels, int count) {
        for (int i = 0; i < count; i++) out[i] = pixels[i * channels] * 3 + 1;
    }

    static void filter(int[] a, int[] weights, int[] out, int taps) {
        for (int i = 0; i < a.length - taps; i++) {
            int sum = 0;
            for (int k = 0; k < taps; k++) sum += a[i + k] * weights[k];
            out[i] = sum;
        }
    }

    static void shortRows(int[] points, int[] out, int dimensions, int count) {
        for (int i = 0; i < count; i++) {
            int sum = 0;
            for (int k = 0; k < dimensions; k++) sum += points[i * dimensions + k] * points[i * dimensions + k];
            out[i] = sum;
        }
    }

    static double best(Runnable call, int calls) {
        long best = Long.MAX_VALUE;
        for (int i = 0; i < calls; i++) {
            long start = System.nanoTime();
            call.run();
            best = Math.min(best, System.nanoTime() - start);
        }
        return best / 1e3;
    }

    static void time(String name, Runnable call) {
        double first = best(call, 100);
        for (long end = System.nanoTime() + 1_200_000_000L; System.nanoTime() < end;) call.run();
        System.out.printf(Locale.ROOT, "%-16s %8.1f us, then %8.1f us%n", name, first, best(call, 100));
    }

    public static void main(String[] args) {
        int[] a = new Random(1).ints(N).toArray();
        int[] out = new int[N];
        time("buckets", () -> buckets(a, out, 1009));
        time("modularProducts", () -> modularProducts(a, out, 1_000_000_007L));
        time("oneChannel", () -> oneChannel(a, out, 3, N / 3));
        time("filter", () -> filter(a, a, out, 5));
        time("shortRows", () -> shortRows(a, out, 3, N / 3));
    }
}
