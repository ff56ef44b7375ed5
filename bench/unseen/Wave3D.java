// Sends a wave through a block of uneven rock with a seven-point stencil, keeping the last two time steps.
// needs: strict
// offloads: Wave3D.advance
import java.util.Locale;
import java.util.Random;

public class Wave3D {
    record Size(int side, int steps) {}

    /** Overwrites the step before `now` with the step after it. The faces of the block stay as they are. */
    static void advance(float[] now, float[] other, float[] stiffness, int n) {
        for (int z = 1; z < n - 1; z++) {
            for (int y = 1; y < n - 1; y++) {
                for (int x = 1; x < n - 1; x++) {
                    int at = (z * n + y) * n + x;
                    float around = now[at - 1] + now[at + 1] + now[at - n] + now[at + n] + now[at - n * n]
                            + now[at + n * n];
                    other[at] = 2 * now[at] - other[at] + stiffness[at] * (around - 6 * now[at]);
                }
            }
        }
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(19, 6);
            case "cpu" -> new Size(120, 40);
            case "gpu" -> new Size(400, 200);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        int n = size.side();
        Random random = new Random(15);
        float[] initial = new float[n * n * n];
        float[] stiffness = new float[initial.length];
        for (int i = 0; i < initial.length; i++) {
            initial[i] = random.nextFloat() - 0.5f;
            stiffness[i] = 0.1f + 0.2f * random.nextFloat();
        }

        float[] now = initial;
        for (int round = 1; round <= rounds; round++) {
            now = initial.clone();
            float[] other = initial.clone();
            long start = System.nanoTime();
            for (int step = 0; step < size.steps(); step++) {
                advance(now, other, stiffness, n);
                float[] previous = now;
                now = other;
                other = previous;
            }
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (float value : now) {
            checksum = checksum * 1_000_003 + Float.floatToRawIntBits(value);
        }
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
