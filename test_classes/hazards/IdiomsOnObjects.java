// Histograms, extremes, searches, scatters and triangles keep Java's results when their data is in objects and rows.
// needs: auto
// offloads: IdiomsOnObjects.count IdiomsOnObjects.letters IdiomsOnObjects.nearest IdiomsOnObjects.track
// offloads: IdiomsOnObjects.find IdiomsOnObjects.validate IdiomsOnObjects.renumber IdiomsOnObjects.gaps
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;

public class IdiomsOnObjects {
    static final class Point {
        double x;
        int kind;

        double square() {
            return x * x;
        }
    }

    double highest;
    int highestAt;

    static void count(ArrayList<Point> points, int[][] bins) {
        for (Point point : points) bins[point.kind][(int) (point.square() * 8)]++;
    }

    static void letters(String text, int[] bins) {
        for (int i = 0; i < text.length(); i++) bins[text.charAt(i) & 31]++;
    }

    static int nearest(Point[] points) {
        int at = 0;
        for (int i = 1; i < points.length; i++) {
            if (points[i].square() <= points[at].square()) at = i;
        }
        return at;
    }

    void track(Point[] points) {
        for (int i = 0; i < points.length; i++) {
            if (points[i].x > highest) {
                highest = points[i].x;
                highestAt = i;
            }
        }
    }

    static Point find(ArrayList<Point> points, int kind) {
        for (Point point : points) {
            if (point.kind == kind) return point;
        }
        return null;
    }

    static void validate(Point[] points) {
        for (Point point : points) {
            if (point.kind > 9) throw new IllegalStateException("kind " + point.kind);
        }
    }

    static void renumber(Point[] points, int[] order) {
        for (int i = 0; i < order.length; i++) points[order[i]].kind = i;
    }

    static void gaps(Point[] points, double[][] m) {
        for (int i = 0; i < m.length; i++) {
            for (int j = i + 1; j < m.length; j++) m[i][j] = m[j][i] = points[i].x - points[j].x;
        }
    }

    public static void main(String[] args) {
        Random random = new Random(9);
        int n = 5003;
        Point[] points = new Point[n];
        int[] order = new int[n];
        for (int i = 0; i < n; i++) {
            points[i] = new Point();
            points[i].x = random.nextInt(199) / 100.0 - 0.99;
            points[i].kind = random.nextInt(10);
            order[i] = i * 7 % n;
        }
        ArrayList<Point> list = new ArrayList<>(Arrays.asList(points));
        int[][] bins = new int[10][32];
        count(list, bins);
        letters("latin".repeat(1000), bins[0]);
        letters("\u03b1\u03b2".repeat(2500), bins[1]);
        bins[9] = bins[2];
        count(list, bins);
        IdiomsOnObjects tracker = new IdiomsOnObjects();
        tracker.track(points);
        System.out.println(Arrays.deepHashCode(bins) + " " + nearest(points) + " " + tracker.highestAt);

        validate(points);
        renumber(points, order);
        System.out.println(list.indexOf(find(list, 4321)) + " " + find(list, -1));
        try {
            validate(points);
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
        double[][] m = new double[300][300];
        gaps(points, m);
        System.out.println(Arrays.deepHashCode(m));
    }
}
