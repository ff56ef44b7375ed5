// Each trial has a generator of its own, seeded by its index.
// needs: auto
// offloads: MonteCarlo.byHand MonteCarlo.ownClass MonteCarlo.random MonteCarlo.splittable MonteCarlo.perWalker
import java.util.Arrays;
import java.util.Random;
import java.util.SplittableRandom;

public class MonteCarlo {
    static final class Rng {
        long state;

        Rng(long seed) {
            state = seed * 2 + 1;
        }

        double next() {
            state ^= state << 13;
            state ^= state >>> 7;
            state ^= state << 17;
            return (state >>> 11) * 0x1p-53;
        }
    }

    static void byHand(float[] out) {
        for (int i = 0; i < out.length; i++) {
            long state = i;
            float inside = 0;
            for (int k = 0; k < 40; k++) {
                state = state * 6364136223846793005L + 11;
                float x = (state >>> 40) / 16777216f;
                state = state * 6364136223846793005L + 11;
                float y = (state >>> 40) / 16777216f;
                if (x * x + y * y <= 1) inside++;
            }
            out[i] = inside / 10;
        }
    }

    static boolean isInside(double x, double y) {
        return x * x + y * y < 1;
    }

    static int ownClass(int n) {
        int inside = 0;
        for (int i = 0; i < n; i++) {
            Rng generator = new Rng(i);
            for (int k = 0; k < 40; k++) {
                if (isInside(generator.next(), generator.next())) inside++;
            }
        }
        return inside;
    }

    static int random(int n) {
        int inside = 0;
        for (int i = 0; i < n; i++) {
            Random generator = new Random(i);
            for (int k = 0; k < 40; k++) {
                if (isInside(generator.nextDouble(), generator.nextDouble())) inside++;
            }
        }
        return inside;
    }

    static int splittable(int n) {
        int inside = 0;
        for (int i = 0; i < n; i++) {
            SplittableRandom generator = new SplittableRandom(i);
            for (int k = 0; k < 40; k++) {
                if (isInside(generator.nextDouble(), generator.nextInt(1000) / 1000.0)) inside++;
            }
        }
        return inside;
    }

    static void perWalker(Rng[] generators, double[] at) {
        for (int i = 0; i < generators.length; i++) {
            for (int k = 0; k < 40; k++) at[i] += generators[i].next() - 0.5;
        }
    }

    public static void main(String[] args) {
        float[] estimates = new float[600];
        byHand(estimates);
        Rng[] generators = new Rng[600];
        Arrays.setAll(generators, Rng::new);
        double[] at = new double[600];
        perWalker(generators, at);
        generators[400] = generators[17];
        perWalker(generators, at);
        System.out.println(Arrays.hashCode(estimates) + " " + Arrays.hashCode(at));
        System.out.println(ownClass(600) + " " + random(600) + " " + splittable(600));
    }
}
