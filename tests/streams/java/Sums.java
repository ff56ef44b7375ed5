import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

public class Sums {
    static double roots(int n) {
        return IntStream.range(0, n).parallel().mapToDouble(i -> Math.floor(Math.sqrt(i))).sum();
    }

    static int[] odd(int n) {
        return IntStream.range(0, n).parallel().filter(i -> i % 2 == 1).toArray();
    }

    static boolean hasMultiple(int n, int of) {
        return IntStream.range(1, n).parallel().anyMatch(i -> i % of == 0);
    }

    static long fourths(long n) {
        return LongStream.range(0, n).parallel().filter(i -> (i & 3) == 3).count();
    }

    static int tickets(int n) {
        AtomicInteger next = new AtomicInteger();
        IntStream.range(0, n).parallel().forEach(i -> Math.abs(next.incrementAndGet()));
        return next.get();
    }

    static void shift(int[] a) {
        IntStream.range(1, a.length).parallel().forEach(i -> a[i] = a[i - 1]);
    }

    static void loop(int[] a) {
        for (int i = 0; i < a.length; i++) a[i] = i;
    }

    public static void main(String[] args) {
        if (args[0].equals("long")) {
            System.out.println(fourths(5_000_000_000L));
            return;
        }
        int n = Integer.parseInt(args[0]);
        loop(new int[n]);
        System.out.println(roots(n) + " " + Arrays.hashCode(odd(n)) + " " + hasMultiple(n, 9000) + " " + tickets(n));
    }
}
