// Loops offload from class files of Java 21, and from virtual threads.
// needs: auto
// offloads: RecordKernels.lengths RecordKernels.clamp
import java.util.Arrays;
import java.util.concurrent.*;

public class RecordKernels {
    record Point(float x, float y) {}

    static void lengths(Point[] points, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = Math.sqrt(points[i].x() * points[i].x() + points[i].y() * points[i].y());
    }

    static void clamp(int[] values, int limit) {
        for (int i = 0; i < values.length; i++) values[i] = Math.min(limit, values[i] + i);
    }

    public static void main(String[] args) throws Exception {
        Point[] points = new Point[500];
        for (int i = 0; i < points.length; i++) points[i] = new Point(i, 3 - i);
        double[] out = new double[points.length];
        lengths(points, out);
        System.out.println(Arrays.hashCode(out));
        int[][] rows = new int[4][1000];
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int[] row : rows) executor.execute(() -> clamp(row, 700));
        }
        System.out.println(Arrays.deepHashCode(rows));
    }
}
