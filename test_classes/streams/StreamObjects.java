// Parallel streams of objects: each source, boxes, reductions in encounter order, and arrays of results.
// needs: stream
// offloads: StreamObjects.totalWeight StreamObjects.grow StreamObjects.sumOfSquares StreamObjects.largest
// offloads: StreamObjects.lightest StreamObjects.mirrored StreamObjects.heavy StreamObjects.anyEmpty
// offloads: StreamObjects.weightOf StreamObjects.product StreamObjects.fill StreamObjects.boxes
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Vector;
import java.util.stream.IntStream;
import java.util.stream.Stream;

public class StreamObjects {
    static final class Parcel {
        final int id;
        int weight;

        Parcel(int id, int weight) {
            this.id = id;
            this.weight = weight;
        }

        int weight() {
            return weight;
        }

        void grow() {
            weight += id % 3;
        }

        @Override
        public String toString() {
            return id + ":" + weight;
        }
    }

    record Point(int x, double y) {}

    /** A 2 by 2 matrix. Its product is associative, but not commutative. */
    record Matrix(int a, int b, int c, int d) {
        static final Matrix ONE = new Matrix(1, 0, 0, 1);

        Matrix times(Matrix m) {
            return new Matrix(a * m.a + b * m.c, a * m.b + b * m.d, c * m.a + d * m.c, c * m.b + d * m.d);
        }
    }

    static int totalWeight(List<Parcel> parcels) {
        return parcels.parallelStream().mapToInt(Parcel::weight).sum();
    }

    static void grow(Vector<Parcel> parcels) {
        parcels.parallelStream().filter(parcel -> parcel.weight > 10).forEach(Parcel::grow);
    }

    static int sumOfSquares(int n) {
        return IntStream.range(0, n).parallel().boxed().map(v -> v * v).reduce(0, Integer::sum);
    }

    static Optional<Double> largest(List<Double> values) {
        return values.parallelStream().map(v -> v * 2).reduce(Double::max);
    }

    static long weightOf(Parcel[] parcels) {
        return Stream.of(parcels).parallel().reduce(0L, (sum, parcel) -> sum + parcel.weight, Long::sum);
    }

    static Optional<Parcel> lightest(List<Parcel> parcels) {
        return parcels.parallelStream().min(Comparator.comparingInt(Parcel::weight));
    }

    static Matrix product(int n) {
        return IntStream.range(0, n).parallel().mapToObj(i -> new Matrix(i, 1, 1, 0)).reduce(Matrix.ONE, Matrix::times);
    }

    static Point[] mirrored(Point[] points) {
        return Arrays.stream(points).parallel().map(p -> new Point(-p.x(), p.y())).toArray(Point[]::new);
    }

    static Object[] heavy(List<Parcel> parcels) {
        return parcels.parallelStream().filter(parcel -> parcel.weight > 90).toArray();
    }

    static Object[] boxes(int n) {
        return IntStream.range(0, n).parallel().boxed().toArray();
    }

    static boolean anyEmpty(List<Parcel> parcels) {
        return parcels.parallelStream().anyMatch(parcel -> parcel.weight == 0);
    }

    static void fill(Point[] points) {
        Arrays.parallelSetAll(points, i -> new Point(i, i / 4.0));
    }

    public static void main(String[] args) {
        Random random = new Random(3);
        for (int n : new int[] {9001, 0, 1}) {
            List<Parcel> parcels = new ArrayList<>();
            List<Double> values = new ArrayList<>();
            for (int i = 0; i < n; i++) {
                parcels.add(new Parcel(i, random.nextInt(100)));
                values.add(random.nextDouble());
            }
            Parcel[] array = parcels.toArray(new Parcel[0]);
            grow(new Vector<>(parcels));
            show(totalWeight(parcels), totalWeight(Arrays.asList(array)), weightOf(array), sumOfSquares(n));
            show(largest(values), lightest(parcels), anyEmpty(parcels), product(n));

            Object[] chosen = heavy(parcels);
            boolean same = Arrays.stream(chosen).allMatch(each -> each == array[((Parcel) each).id]);
            show(chosen.getClass(), Arrays.toString(chosen).hashCode(), same);

            Point[] points = new Point[n];
            fill(points);
            Point[] images = mirrored(points);
            show(images.getClass(), Arrays.hashCode(points), Arrays.hashCode(images));

            Object[] boxed = boxes(n);
            show(Arrays.hashCode(boxed), n == 0 || boxed[0] == Integer.valueOf(0));
        }
    }

    static void show(Object... values) {
        System.out.println(Arrays.toString(values));
    }
}
