// needs: stream
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;

/** A large parallel stream in which a few elements wait, as for I/O. The pool's threads wait side by side. */
public class SlowElements {
    static int fetch(int i) {
        try {
            Thread.sleep(200);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return i;
    }

    static long total(int n) {
        return IntStream.range(0, n).parallel()
                .mapToLong(i -> i % 100_000 == 50_000 ? fetch(i) : (long) i * i % 1009).sum();
    }

    public static void main(String[] args) throws Exception {
        ForkJoinPool pool = new ForkJoinPool(48);
        for (int round = 0; round < 2; round++) System.out.println(pool.submit(() -> total(4_800_000)).get());
    }
}
