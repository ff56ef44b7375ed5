// Elements that need the CPU may wait there, so they run side by side, as on the pool. These wait for one another.
// needs: stream
// offloads: SlowElements.sum SlowElements.doubleSum SlowElements.inOrder SlowElements.forEach SlowElements.toArray
// offloads: SlowElements.allMatch SlowElements.splitByGuard
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

public class SlowElements {
    static final int PARTIES = 3;
    static final int SPACING = 4000;
    static final int N = PARTIES * SPACING;

    static CountDownLatch meeting;
    static volatile boolean hasWaitedInVain;

    static int meet(int i) {
        meeting.countDown();
        try {
            if (!hasWaitedInVain && !meeting.await(20, TimeUnit.SECONDS)) hasWaitedInVain = true;
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return -i;
    }

    static int element(int i) {
        return i % SPACING == SPACING / 2 ? meet(i) : i % 1009;
    }

    static IntStream elements() {
        return IntStream.range(0, N).parallel().map(i -> element(i));
    }

    static int sum() {
        return elements().sum();
    }

    static double doubleSum() {
        return elements().asDoubleStream().sum();
    }

    static int inOrder() {
        return elements().reduce((earlier, later) -> later).getAsInt();
    }

    static int forEach() {
        int[] out = new int[N];
        IntStream.range(0, N).parallel().forEach(i -> out[i] += element(i));
        return Arrays.hashCode(out);
    }

    static int toArray() {
        return Arrays.hashCode(elements().filter(v -> v % 2 == 0).toArray());
    }

    static boolean allMatch() {
        return elements().allMatch(v -> v < N);
    }

    /** The host can tell which element is the first to need the CPU. */
    static int splitByGuard() {
        return IntStream.range(0, N).parallel().map(i -> i == 1000 || i == 5000 || i == 9000 ? meet(i) : i).sum();
    }

    static Object run(ForkJoinPool pool, Callable<Object> stream) throws Exception {
        meeting = new CountDownLatch(PARTIES);
        return pool.submit(stream).get();
    }

    public static void main(String[] args) throws Exception {
        ForkJoinPool pool = new ForkJoinPool(4 * PARTIES);
        System.out.println(run(pool, SlowElements::doubleSum) + " " + run(pool, SlowElements::inOrder));
        System.out.println(run(pool, SlowElements::forEach) + " " + run(pool, SlowElements::toArray));
        System.out.println(run(pool, SlowElements::allMatch) + " " + run(pool, SlowElements::splitByGuard));
        // Often enough for the kernel to be retired.
        long total = 0;
        for (int round = 0; round < 80; round++) total += (Integer) run(pool, SlowElements::sum);
        System.out.println(total + (hasWaitedInVain ? " one after another" : " side by side"));
    }
}
