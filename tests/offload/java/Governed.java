import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Loops long enough for their entries to be cut into launches, steps in place and timed ends, wherever the clock says. */
public class Governed {
    record Point(int x, double y) {}

    static final class Body {
        double position;
        double speed = 1;
    }

    static long mix(int[] values, int salt) {
        long total = 0;
        for (int i = 0; i < values.length; i++) {
            values[i] = values[i] * 31 + salt + i;
            total += values[i];
        }
        return total;
    }

    static int dearestRow(int[] values, int rows, int columns) {
        int best = -1;
        int most = Integer.MIN_VALUE;
        for (int row = 0; row < rows; row++) {
            int sum = 0;
            for (int column = 0; column < columns; column++) sum += values[row * columns + column] >> 12;
            if (sum > most) {
                most = sum;
                best = row;
            }
        }
        return best;
    }

    static void count(int[] values, int[] bins) {
        for (int i = 0; i < values.length; i++) bins[values[i] & 255]++;
    }

    static void divide(int[] values, int[] out, int bad) {
        for (int i = 0; i < values.length; i++) out[i] = values[i] / (i - bad);
    }

    static void collatz(int[] steps, int first) {
        for (int i = 0; i < steps.length; i++) {
            int made = 0;
            for (int k = 0; k < 100; k++) {
                for (long n = first + 100L * i + k; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) made++;
            }
            steps[i] = made;
        }
    }

    static void pull(List<Body> bodies, double[] anchors, Point[] marks) {
        for (int i = 0; i < marks.length; i++) {
            Body body = bodies.get(i);
            double force = 0;
            for (double anchor : anchors) force += 1 / (1 + Math.abs(anchor - body.position));
            body.speed += force;
            body.position += body.speed;
            marks[i] = new Point(i, force);
        }
    }

    static long rounds(int salt) {
        int[] values = new int[3_000_000];
        int[] out = new int[values.length];
        int[] bins = new int[256];
        int[] steps = new int[300];
        double[] anchors = new double[4000];
        Arrays.setAll(anchors, i -> i * 1.5);
        Point[] marks = new Point[500];
        List<Body> bodies = new ArrayList<>();
        while (bodies.size() < marks.length) bodies.add(new Body());
        long hash = 0;
        for (int round = 0; round < 25; round++) {
            hash = hash * 31 + mix(values, salt + round);
            hash = hash * 31 + dearestRow(values, 500, 6000);
            count(values, bins);
            try {
                divide(values, out, round * 150_001);
            } catch (ArithmeticException e) {
                hash++;
            }
            collatz(steps, 1 + salt + round);
            pull(bodies, anchors, marks);
            hash = hash * 31 + Arrays.hashCode(out) + Arrays.hashCode(bins) + Arrays.hashCode(steps);
            for (Point mark : marks) hash = hash * 31 + mark.x() + Double.hashCode(mark.y());
        }
        return hash;
    }

    public static void main(String[] args) throws InterruptedException {
        long[] other = new long[1];
        Thread thread = new Thread(() -> other[0] = rounds(1000));
        thread.start();
        System.out.println(rounds(0));
        thread.join();
        System.out.println(other[0]);
    }
}
