import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** Usage: VectorRows SIDE CALLS ROUNDS. Multiplies a matrix by a vector with the Vector API, in a loop and in a stream. */
public final class VectorRows {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;

    private VectorRows() {}

    private static float dot(float[] matrix, int start, float[] x) {
        FloatVector sums = FloatVector.zero(SPECIES);
        int i = 0;
        for (; i < SPECIES.loopBound(x.length); i += SPECIES.length()) {
            sums = FloatVector.fromArray(SPECIES, matrix, start + i).fma(FloatVector.fromArray(SPECIES, x, i), sums);
        }
        float sum = sums.reduceLanes(VectorOperators.ADD);
        for (; i < x.length; i++) sum += matrix[start + i] * x[i];
        return sum;
    }

    private static void inLoop(float[] matrix, float[] x, float[] y) {
        for (int row = 0; row < y.length; row++) y[row] = dot(matrix, row * x.length, x);
    }

    private static void inStream(float[] matrix, float[] x, float[] y) {
        IntStream.range(0, y.length).parallel().forEach(row -> y[row] = dot(matrix, row * x.length, x));
    }

    public static void main(String[] args) {
        int side = Integer.parseInt(args[0]);
        Random random = new Random(1);
        float[] matrix = new float[side * side], x = new float[side], y = new float[side], z = new float[side];
        // Small integers, so that any order of summing gives the same bits.
        for (int i = 0; i < matrix.length; i++) matrix[i] = random.nextInt(16) - 8;
        for (int i = 0; i < side; i++) x[i] = random.nextInt(8);
        for (int round = 1; round <= Integer.parseInt(args[2]); round++) {
            long start = System.nanoTime();
            for (int call = 0; call < Integer.parseInt(args[1]); call++) inLoop(matrix, x, y);
            long middle = System.nanoTime();
            for (int call = 0; call < Integer.parseInt(args[1]); call++) inStream(matrix, x, z);
            System.err.printf(Locale.ROOT, "round %d: loop %.1f ms, stream %.1f ms%n", round, (middle - start) / 1e6,
                    (System.nanoTime() - middle) / 1e6);
        }
        System.out.println(Arrays.hashCode(y) + " " + Arrays.hashCode(z));
    }
}
