// A kernel may add up a parallel stream's atomic increments, but must lose no other thread's, and keep their order.
// needs: auto
// offloads: SharedCounters.contended SharedCounters.inOrder SharedCounters.repeated SharedCounters.throwing
// offloads: SharedCounters.throughHelper
// stays: SharedCounters.tickets SharedCounters.readsAfter SharedCounters.writesAfter SharedCounters.inLoop
// stays: SharedCounters.sequential SharedCounters.overridden SharedCounters.looks
// logs: incrementAndGet for its result
// logs: after it has changed an atomic counter
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

public class SharedCounters {
    static final int SIZE = 3000;

    static IntStream elements() {
        return IntStream.range(0, SIZE).parallel();
    }

    static void contended(AtomicInteger count, AtomicLongArray bins, LongAdder adder) {
        elements().forEach(i -> {
            count.decrementAndGet();
            bins.addAndGet(i & 3, i);
            adder.increment();
        });
    }

    static void inOrder(AtomicLongArray steps) {
        elements().forEach(i -> {
            steps.incrementAndGet(steps.length() - 1);
            steps.incrementAndGet(0);
        });
    }

    static void repeated(AtomicLong[] bins) {
        elements().forEach(i -> bins[i % bins.length].getAndAdd(i));
    }

    static void throwing(AtomicLongArray bins) {
        elements().forEach(i -> bins.getAndDecrement(i == SIZE - 1 ? -1 : i & 3));
    }

    static int next(AtomicInteger count) {
        return count.incrementAndGet();
    }

    static void throughHelper(AtomicInteger count) {
        elements().filter(i -> i % 3 == 0).forEach(i -> next(count));
    }

    static long tickets(AtomicInteger count) {
        return elements().mapToLong(i -> next(count)).sum();
    }

    static void readsAfter(AtomicInteger count, int[] a, LongAdder sum) {
        elements().forEach(i -> {
            count.incrementAndGet();
            sum.add(a[i]);
        });
    }

    static void writesAfter(AtomicInteger count, int[] a) {
        elements().forEach(i -> {
            count.incrementAndGet();
            a[i] = i;
        });
    }

    static void inLoop(AtomicLongArray bins) {
        elements().forEach(i -> {
            for (int k = bins.length() - 1; k >= 0; k--) bins.incrementAndGet(k);
        });
    }

    static void sequential(AtomicInteger count, int[] a) {
        for (int value : a) count.addAndGet(value);
    }

    static void overridden(LongAdder adder) {
        elements().forEach(i -> adder.increment());
    }

    static void looks(AtomicInteger count) {
        elements().forEach(i -> {
            if (count.get() != Integer.MIN_VALUE) count.incrementAndGet();
        });
    }

    static void race() throws InterruptedException {
        AtomicInteger count = new AtomicInteger();
        AtomicLongArray bins = new AtomicLongArray(4);
        AtomicLongArray steps = new AtomicLongArray(500);
        LongAdder adder = new LongAdder();
        AtomicBoolean done = new AtomicBoolean();
        long[] rounds = {0};
        boolean[] disordered = {false};
        Thread rival = new Thread(() -> {
            while (!done.get()) {
                count.incrementAndGet();
                bins.incrementAndGet(0);
                adder.add(2);
                disordered[0] |= steps.get(0) > steps.get(steps.length() - 1);
                rounds[0]++;
            }
        });
        rival.start();
        for (int round = 0; round < 40; round++) {
            contended(count, bins, adder);
            inOrder(steps);
        }
        done.set(true);
        rival.join();
        System.out.println(count.get() - (int) rounds[0] + " " + (bins.get(0) - rounds[0]) + " " + bins.get(3));
        System.out.println(adder.sum() - 2 * rounds[0] + " " + steps.get(0) + " " + disordered[0]);
    }

    public static void main(String[] args) throws InterruptedException {
        race();
        AtomicLong twice = new AtomicLong(Long.MAX_VALUE);
        AtomicLong[] objects = {twice, new AtomicLong(), twice};
        repeated(objects);
        System.out.println(Arrays.toString(objects));
        try {
            throwing(new AtomicLongArray(4));
        } catch (IndexOutOfBoundsException e) {
            System.out.println(e.getClass());
        }

        AtomicInteger count = new AtomicInteger();
        AtomicLongArray bins = new AtomicLongArray(3);
        LongAdder sum = new LongAdder();
        int[] a = new int[SIZE];
        throughHelper(count);
        System.out.println(tickets(count));
        writesAfter(count, a);
        readsAfter(count, a, sum);
        inLoop(bins);
        sequential(count, a);
        looks(count);
        LongAdder doubler = new LongAdder() {
            private static final long serialVersionUID = 1;

            @Override
            public void add(long amount) {
                if (sum.sum() >= 0) super.add(2 * amount);
            }
        };
        overridden(doubler);
        System.out.println(count + " " + bins + " " + sum + " " + doubler);
    }
}
