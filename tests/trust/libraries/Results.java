import java.util.Arrays;
import java.util.Random;

/** Seeded inputs, and a line for each result that changes with any bit of it. */
final class Results {
    private static final Random RANDOM = new Random(7);

    private Results() {}

    static double[] vector(int n) {
        double[] values = new double[n];
        for (int i = 0; i < n; i++) values[i] = RANDOM.nextDouble() - 0.5;
        return values;
    }

    static double[][] matrix(int rows, int columns) {
        double[][] values = new double[rows][];
        for (int i = 0; i < rows; i++) values[i] = vector(columns);
        return values;
    }

    static void show(String name, Object... values) {
        System.out.println(name + " " + Integer.toHexString(Arrays.deepHashCode(values)));
    }

    static void showFailure(String name, Runnable action) {
        try {
            action.run();
            System.out.println(name + " did not fail");
        } catch (RuntimeException e) {
            System.out.println(name + " " + e);
        }
    }
}
