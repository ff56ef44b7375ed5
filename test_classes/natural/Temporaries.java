// Objects and arrays that an iteration makes: those that stay within it, and those that it leaves in the heap.
// needs: auto
// offloads: Temporaries.orbit Temporaries.accumulate Temporaries.merged Temporaries.shortArrays Temporaries.grid
// offloads: Temporaries.distances Temporaries.varying Temporaries.points Temporaries.segments Temporaries.pairs
// offloads: Temporaries.replace Temporaries.advance Temporaries.permute Temporaries.filled Temporaries.innerList
// offloads: Temporaries.cached Temporaries.ownLocks
// stays: Temporaries.storedTwice Temporaries.sharedLock Temporaries.lockOfEither Temporaries.lockOfBox
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

public class Temporaries {
    static final int N = 200;

    static final class Complex {
        double re;
        double im;

        Complex(double re, double im) {
            this.re = re;
            this.im = im;
        }

        Complex square() {
            return new Complex(re * re - im * im, 2 * re * im);
        }

        Complex plus(Complex other) {
            return new Complex(re + other.re, im + other.im);
        }
    }

    static final class Mean {
        double total;
        int count;

        void add(double value) {
            total += value;
            count++;
        }
    }

    record Point(int x, float y) {}

    record Segment(Point from, Point to, Object label) {}

    static final class Mover {
        Point at = new Point(1, 2);
    }

    static final Point ORIGIN = new Point(0, 0);

    static void orbit(int[] steps) {
        for (int i = 0; i < steps.length; i++) {
            Complex c = new Complex(i / 100.0 - 1.6, 0.3);
            Complex z = c;
            int n = 0;
            while (n < 30 && z.re * z.re + z.im * z.im < 4) {
                z = z.square().plus(c);
                n++;
            }
            steps[i] = n;
        }
    }

    static void accumulate(double[] out) {
        for (int i = 0; i < out.length; i++) {
            Mean even = new Mean();
            Mean odd = new Mean();
            Mean alias = i % 3 == 0 ? even : odd;
            for (int j = 0; j < i % 9; j++) (j % 2 == 0 ? even : odd).add(i * j);
            alias.add(1);
            out[i] = even.total / (even.count + 1) + odd.total + (alias == even ? 0.5 : 0);
        }
    }

    static void merged(Point[] given, float[] out) {
        for (int i = 0; i < out.length; i++) {
            Point p = i % 4 == 0 ? ORIGIN : i % 4 == 1 ? new Point(i, 1) : i % 4 == 2 ? given[i] : null;
            out[i] = p == null ? -1 : p.x() + p.y();
        }
    }

    static double[] cross(double[] a, double[] b) {
        return new double[] {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
    }

    static void shortArrays(double[] out) {
        for (int i = 0; i < out.length; i++) {
            double[] v = cross(new double[] {i, 1, 2}, new double[] {3, i, 5});
            byte[] digits = new byte[4];
            for (int k = 0; k < 7; k++) digits[(i + k) & 3] += (byte) (k * 50);
            out[i] = v[i % 3] + digits[i >> 6];
        }
    }

    static void grid(int[] out) {
        for (int i = 0; i < out.length; i++) {
            int[][] m = new int[2][3];
            for (int k = 0; k < 6; k++) m[k / 3][k % 3] = k * i;
            out[i] = m[i & 1][i % 3];
        }
    }

    static void distances(int[] text, int width, int[] out) {
        for (int i = 0; i < out.length; i++) {
            int[] above = new int[width + 1];
            int[] row = new int[width + 1];
            for (int a = 1; a <= 5; a++) {
                row[0] = a;
                for (int b = 1; b <= width; b++) {
                    int cost = text[(i + a) % N] == text[b] ? 0 : 1;
                    row[b] = Math.min(Math.min(row[b - 1], above[b]) + 1, above[b - 1] + cost);
                }
                int[] swap = above;
                above = row;
                row = swap;
            }
            out[i] = above[width];
        }
    }

    static void varying(int[] sizes, long[] out) {
        for (int i = 0; i < out.length; i++) {
            long[] work = new long[sizes[i]];
            for (int k = 0; k < work.length; k += 2) work[k] = k + i;
            for (long value : work) out[i] = out[i] * 3 + value;
        }
    }

    static void innerList(List<Point> points, int[] out) {
        for (int i = 0; i < out.length; i++) {
            for (Point point : points) out[i] += point.x() * i;
        }
    }

    static void points(Object[] out) {
        for (int i = 0; i < out.length; i++) {
            if (i % 5 != 0) out[i] = new Point(i, i * 0.5f);
        }
    }

    static void segments(Point[] given, Segment[][] out) {
        for (int i = 0; i < out.length; i++) {
            for (int j = 0; j < out[i].length; j++) {
                out[i][j] = j == 3 ? null : new Segment(new Point(i, j), j % 2 == 0 ? given[i] : ORIGIN, null);
            }
        }
    }

    static void pairs(int[][] out) {
        for (int i = 0; i < out.length; i++) out[i] = new int[] {i, i * i};
    }

    static void replace(Point[] points) {
        for (int i = 0; i < points.length; i++) points[i] = new Point(points[i].x() + 1, points[i].y());
    }

    static void advance(Mover[] movers) {
        for (Mover mover : movers) mover.at = new Point(mover.at.x() * 2, mover.at.y() + 1);
    }

    static void permute(Point[] from, Point[] to) {
        for (int i = 0; i < to.length; i++) to[i] = from[i * 7 % N];
    }

    static void filled(Complex[] out) {
        for (int i = 0; i < out.length; i++) {
            Complex made = new Complex(0, 0);
            made.im = i;
            out[i] = made;
        }
    }

    static void storedTwice(Point[] first, Point[] second) {
        for (int i = 0; i < first.length; i++) first[i] = second[i] = new Point(i, 0);
    }

    static void cached(Integer[] out) {
        for (int i = 0; i < out.length; i++) out[i] = i;
    }

    static final class Tally {
        volatile int total;

        synchronized void add(int amount) {
            total += amount;
        }
    }

    static void ownLocks(int[] out) {
        for (int i = 0; i < out.length; i++) {
            Tally tally = new Tally();
            synchronized (tally) {
                for (int k = 0; k < i % 5; k++) tally.add(k + i);
            }
            out[i] = tally.total;
        }
    }

    static void sharedLock(Tally shared, int[] out) {
        for (int i = 0; i < out.length; i++) {
            synchronized (shared) {
                out[i] = i;
            }
        }
    }

    static void lockOfEither(Tally shared, int[] out) {
        for (int i = 0; i < out.length; i++) {
            (i % 2 == 0 ? shared : new Tally()).add(i);
            out[i] = -i;
        }
    }

    /** A small box is the JDK's cached one, which any thread may lock. */
    static void lockOfBox(int[] out) {
        for (int i = 0; i < out.length; i++) {
            Object box = i % 100;
            synchronized (box) {
                out[i] = 2 * i;
            }
        }
    }

    static void show(String label, Object array) {
        System.out.println(label + " " + Arrays.deepToString(new Object[] {array}).hashCode());
    }

    static void attempt(String label, Object array, Runnable body) {
        try {
            body.run();
        } catch (NegativeArraySizeException | ArrayStoreException e) {
            System.out.println(e);
        }
        show(label, array);
    }

    public static void main(String[] args) {
        int[] ints = new int[N];
        long[] longs = new long[N];
        float[] floats = new float[N];
        double[] reals = new double[N];
        Point[] given = new Point[N];
        Arrays.setAll(given, i -> new Point(-i, i));
        int[] text = new int[N];
        Arrays.setAll(text, i -> i * i % 7);

        attempt("orbit", ints, () -> orbit(ints));
        attempt("accumulated", reals, () -> accumulate(reals));
        attempt("merged", floats, () -> merged(given, floats));
        attempt("short arrays", reals, () -> shortArrays(reals));
        attempt("grid", ints, () -> grid(ints));
        attempt("distances", ints, () -> distances(text, 20, ints));
        attempt("negative width", ints, () -> distances(text, -2, ints));
        attempt("varying", longs, () -> varying(text, longs));
        text[50] = 1000;
        text[120] = -4;
        attempt("long and negative", longs, () -> varying(text, longs));
        attempt("own locks", ints, () -> ownLocks(ints));
        attempt("shared lock", ints, () -> sharedLock(new Tally(), ints));
        attempt("lock of either", ints, () -> lockOfEither(new Tally(), ints));
        attempt("lock of a box", ints, () -> lockOfBox(ints));
        attempt("inner list", ints, () -> innerList(new ArrayList<>(List.of(given).subList(0, 9)), ints));

        Point[] made = given.clone();
        attempt("points", made, () -> points(made));
        System.out.println((made[5] == given[5]) + " " + (made[6] == given[6]));
        String[] wrong = new String[N];
        attempt("wrong array", wrong, () -> points(wrong));
        Segment[][] segments = new Segment[20][6];
        attempt("segments", segments, () -> segments(given, segments));
        System.out.println((segments[3][2].to() == given[3]) + " " + (segments[3][1].to() == ORIGIN));
        int[][] pairs = new int[N][];
        attempt("pairs", pairs, () -> pairs(pairs));
        attempt("replaced", made, () -> replace(made));
        Mover[] movers = new Mover[N];
        Arrays.setAll(movers, i -> new Mover());
        advance(movers);
        movers[70] = movers[10];
        advance(movers);
        show("advanced", Arrays.stream(movers).map(mover -> mover.at).toArray());
        attempt("permuted", made, () -> permute(given, made));
        attempt("permuted in place", made, () -> permute(made, made));
        Complex[] complex = new Complex[N];
        filled(complex);
        System.out.println(complex[77].im + " " + (complex[1] != complex[2]));

        storedTwice(made, given);
        System.out.println("one object " + (made[9] == given[9]));
        Integer[] boxes = new Integer[N];
        cached(boxes);
        System.out.println("cached box " + (boxes[9] == Integer.valueOf(9)));
    }
}
