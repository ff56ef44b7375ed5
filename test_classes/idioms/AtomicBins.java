// Counters that are atomic because the loop is parallel.
// needs: auto
// offloads: AtomicBins.objects AtomicBins.array AtomicBins.adder AtomicBins.single AtomicBins.counters
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

public class AtomicBins {
    static class Counter {
        int n;
    }

    static void objects(int[] a, AtomicInteger[] bins) {
        IntStream.range(0, a.length).parallel().forEach(i -> bins[a[i] & 63].incrementAndGet());
    }

    static void array(int[] a, AtomicIntegerArray bins) {
        IntStream.range(0, a.length).parallel().forEach(i -> bins.incrementAndGet(a[i] & 63));
    }

    static void adder(int[] a, LongAdder sum) {
        Arrays.stream(a).parallel().forEach(sum::add);
    }

    static void single(int[] a, AtomicLong hits) {
        IntStream.range(0, a.length).parallel().forEach(i -> {
            if (a[i] % 3 == 0) hits.incrementAndGet();
        });
    }

    static void counters(int[] a, Counter[] bins) {
        for (int x : a) bins[x & 63].n++;
    }

    public static void main(String[] args) {
        int[] a = new Random(1).ints(5000).toArray();
        AtomicInteger[] atomics = new AtomicInteger[64];
        Arrays.setAll(atomics, i -> new AtomicInteger());
        Counter[] plain = new Counter[64];
        Arrays.setAll(plain, i -> new Counter());
        AtomicIntegerArray bins = new AtomicIntegerArray(64);
        LongAdder sum = new LongAdder();
        AtomicLong hits = new AtomicLong();
        objects(a, atomics);
        array(a, bins);
        adder(a, sum);
        single(a, hits);
        counters(a, plain);
        plain[5] = plain[9];
        counters(a, plain);
        System.out.println(Arrays.toString(atomics) + bins + sum + " " + hits);
        System.out.println(Arrays.stream(plain).map(counter -> counter.n).toList());
    }
}
