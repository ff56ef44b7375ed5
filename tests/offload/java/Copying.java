import java.util.Arrays;

/** Loops that run on copies, and one that stays in place. */
public class Copying {
    static void recolour(int[] pixels, int[] palette) {
        for (int i = 0; i < pixels.length; i++) pixels[i] = palette[pixels[i]];
    }

    static void scaleRows(double[][] rows) {
        for (int i = 0; i < rows.length; i++) {
            for (int j = 0; j < rows[i].length; j++) rows[i][j] = rows[i][j] * 0.5 + i;
        }
    }

    static void runningTotal(long[] values) {
        for (int i = 1; i < values.length; i++) values[i] += values[i - 1] % 7;
    }

    /** If the rows differ in length, only the kernel can check the index. */
    static void scaleColumns(double[][] rows, int columns) {
        for (int i = 0; i < rows.length; i++) {
            for (int j = 0; j < columns; j++) rows[i][j] = rows[i][j] * 0.5 + i;
        }
    }

    /** Each row is read again for every probe, so it would gain from a transposed copy. */
    static void nearest(double[][] points, double[] probes, double[] least) {
        for (int p = 0; p < points.length; p++) {
            double best = Double.MAX_VALUE;
            for (double probe : probes) {
                double sum = 0;
                for (double coordinate : points[p]) sum += Math.abs(coordinate - probe);
                best = Math.min(best, sum);
            }
            least[p] = best;
        }
    }

    static void pixels(int size, boolean oneIsBad) throws InterruptedException {
        int[] pixels = new int[size];
        int[] palette = {1, 2, 3, 0};
        if (oneIsBad) pixels[size / 3 * 2] = 4;
        for (int turn = 0; turn < 3; turn++) {
            Thread thread = new Thread(() -> recolour(pixels, palette));
            thread.setUncaughtExceptionHandler((source, thrown) -> System.out.println(thrown.getMessage()));
            thread.start();
            thread.join();
        }
        System.out.println(Arrays.hashCode(pixels));
    }

    public static void main(String[] args) throws InterruptedException {
        int size = Integer.parseInt(args[1]);
        if (args[0].equals("rows") || args[0].equals("columns")) {
            double[][] rows = new double[size][size];
            if (args[0].equals("columns")) rows[0] = new double[size + 1];
            for (int turn = 0; turn < 2; turn++) {
                if (args[0].equals("rows")) scaleRows(rows);
                else scaleColumns(rows, size);
                Thread.yield();
            }
            System.out.println(Arrays.deepHashCode(rows));
        } else if (args[0].equals("nearest")) {
            double[][] points = new double[size][128];
            for (int p = 0; p < size; p++) points[p][p % 128] = p;
            double[] least = new double[size];
            for (int turn = 0; turn < 2; turn++) nearest(points, new double[] {1, turn, 3}, least);
            System.out.println(Arrays.hashCode(least));
        } else if (args[0].equals("serial")) {
            long[] values = new long[1 << 20];
            values[0] = 3;
            for (long end = System.nanoTime() + size * 1_000_000L; System.nanoTime() < end; ) runningTotal(values);
        } else {
            pixels(size, args[0].equals("fault"));
        }
    }
}
