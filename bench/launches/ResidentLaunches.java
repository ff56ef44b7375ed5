// Times how long the host takes to queue a small kernel whose arrays are on the device already.
// needs: strict
// offloads: ResidentLaunches.scale
import java.util.Arrays;
import java.util.Locale;

public class ResidentLaunches {
    /** Fewer than a driver queues before it makes the caller wait. */
    static final int BURST = 200;

    static void scale(float factor, float[] from, float[] to, int count) {
        for (int i = 0; i < count; i++) to[i] = factor * from[i] + to[i];
    }

    public static void main(String[] args) {
        float[] from = new float[1 << 20];
        float[] to = new float[from.length];
        Arrays.fill(from, 1);
        double[] micros = new double[41];
        float seen = 0;
        for (int burst = 0; burst < micros.length; burst++) {
            scale(1, from, to, 64);
            long start = System.nanoTime();
            for (int call = 0; call < BURST; call++) scale(call, from, to, 64);
            micros[burst] = (System.nanoTime() - start) / 1e3 / BURST;
            seen = to[0];
        }
        Arrays.sort(micros);
        System.err.printf(Locale.ROOT, "launch %.2f%n", micros[micros.length / 2]);
        System.out.println(seen);
    }
}
