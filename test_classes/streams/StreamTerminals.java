// Every terminal operation that has a kernel, on each kind of primitive stream.
// needs: stream
// offloads: StreamTerminals.intSum StreamTerminals.longAverage StreamTerminals.doubleSum StreamTerminals.doubleAverage
// offloads: StreamTerminals.intMin StreamTerminals.longMax StreamTerminals.doubleMin StreamTerminals.count
// offloads: StreamTerminals.xor StreamTerminals.lastNonZero StreamTerminals.magnitude StreamTerminals.anyAbove
// offloads: StreamTerminals.allBelow StreamTerminals.noneIs StreamTerminals.halves StreamTerminals.multiples
// offloads: StreamTerminals.setAll StreamTerminals.mark StreamTerminals.closedSum
// stays: StreamTerminals.sizedCount StreamTerminals.offsetSum
// logs: StreamTerminals.intSum([III)I -> Eligible(
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

public class StreamTerminals {
    static int intSum(int[] a, int from, int to) {
        return Arrays.stream(a, from, to).parallel().map(v -> v * 31).map(v -> v ^ v >>> 3).sum();
    }

    static long closedSum(long from, long to) {
        return LongStream.rangeClosed(from, to).parallel().map(v -> v * v + (v >> 7)).sum();
    }

    static OptionalDouble longAverage(long[] a, long least) {
        return LongStream.of(a).parallel().filter(v -> v >= least).average();
    }

    static double doubleSum(double[] a) {
        return DoubleStream.of(a).parallel().sum();
    }

    static OptionalDouble doubleAverage(int n, int divisor) {
        return IntStream.range(0, n).parallel().filter(i -> i % divisor == 1).asDoubleStream().average();
    }

    static OptionalInt intMin(int from, int to, int least) {
        return IntStream.rangeClosed(from, to).parallel().filter(v -> v >= least).min();
    }

    static OptionalLong longMax(int[] a) {
        return IntStream.of(a).parallel().asLongStream().map(v -> -v * v).max();
    }

    static OptionalDouble doubleMin(double[] a) {
        return Arrays.stream(a).parallel().min();
    }

    static long count(double[] a) {
        return Arrays.stream(a).parallel().unordered().mapToLong(v -> (long) v).filter(v -> (v & 3) == 0).count();
    }

    // The JDK knows this count without running the mapper.
    static long sizedCount(int[] touched) {
        return IntStream.range(0, touched.length).parallel().map(i -> touched[i]++).count();
    }

    static int xor(long[] a) {
        return Arrays.stream(a).parallel().mapToInt(v -> (int) (v >> 9)).reduce(0, (x, y) -> x ^ y);
    }

    static OptionalInt lastNonZero(int[] a, int mask) {
        return Arrays.stream(a).parallel().filter(v -> (v & mask) == mask).reduce((x, y) -> y != 0 ? y : x);
    }

    // Right only if every part of the stream starts from the identity.
    static double magnitude(double[] a) {
        return Arrays.stream(a).parallel().reduce(0, (most, v) -> Math.max(most, Math.abs(v)));
    }

    // One is no identity, so the result tells how the JDK splits the stream.
    static int offsetSum(int n) {
        return IntStream.range(0, n).parallel().reduce(1, Integer::sum);
    }

    static boolean anyAbove(long end, long limit) {
        return LongStream.range(0, end).parallel().anyMatch(v -> v * v > limit);
    }

    static boolean allBelow(double[] a, double limit) {
        return Arrays.stream(a).parallel().allMatch(v -> v < limit);
    }

    static boolean noneIs(int[] a, int wanted) {
        return Arrays.stream(a).parallel().noneMatch(v -> v == wanted);
    }

    static double[] halves(long[] a) {
        return Arrays.stream(a).parallel().mapToDouble(v -> v / 2.0).toArray();
    }

    static long[] multiples(long from, long to, int of) {
        return LongStream.range(from, to).parallel().filter(v -> v % of == 0).toArray();
    }

    static void setAll(int[] a, int factor) {
        Arrays.parallelSetAll(a, i -> i * factor);
    }

    static void mark(int[] a, int value) {
        LongStream.range(1, a.length).parallel().filter(i -> i % 3 == 0).forEach(i -> a[(int) i] = value);
    }

    public static void main(String[] args) {
        Random random = new Random(7);
        for (int n : new int[] {9001, 0, 1, 65}) {
            int[] ints = random.ints(n).toArray();
            long[] longs = random.longs(n).toArray();
            double[] whole = random.ints(n, -1000, 1000).asDoubleStream().toArray();
            show(intSum(ints, n / 3, n), closedSum(-5, n), closedSum(Long.MAX_VALUE - n, Long.MAX_VALUE));
            show(longAverage(longs, 0), longAverage(longs, Long.MAX_VALUE), doubleSum(whole), doubleAverage(n, 7));
            show(intMin(Integer.MAX_VALUE - n, Integer.MAX_VALUE, Integer.MAX_VALUE), intMin(-n, n, n + 1));
            show(longMax(ints), doubleMin(whole), count(whole), xor(longs), offsetSum(n));
            show(lastNonZero(ints, 0xFF), lastNonZero(ints, -1), magnitude(whole));
            show(anyAbove(n, 64 * 64), allBelow(whole, 999), allBelow(whole, 1000), noneIs(ints, 3));
            show(Arrays.hashCode(halves(longs)), Arrays.hashCode(multiples(1L << 40, (1L << 40) + n, 5)));
            show(sizedCount(ints), Arrays.hashCode(ints), n == 0 || noneIs(ints, ints[n - 1]));
            setAll(ints, 3);
            mark(ints, -1);
            show(Arrays.hashCode(ints));
        }
        show(anyAbove(Long.MAX_VALUE, 25_000_000), doubleAverage(500, 1));

        double[] odd = new double[5000];
        for (double special : new double[] {-0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN}) {
            odd[random.nextInt(odd.length)] = special;
            show(doubleSum(odd), doubleMin(odd));
        }
        Arrays.fill(odd, Double.MAX_VALUE);
        show(doubleSum(odd));
        Arrays.fill(odd, 0.1);
        show(Math.abs(doubleSum(odd) - 500) < 1e-13);
    }

    static void show(Object... values) {
        System.out.println(Arrays.toString(values));
    }
}
