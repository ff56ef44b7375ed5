import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** The first element initialises a class, and then waits for one in the other half of the stream. */
public class FirstUse {
    static final int N = 100_000;

    static final class Remote {
        static final CountDownLatch MEETING = new CountDownLatch(2);

        static boolean meets(int i) {
            if (i != 0 && i != N - 1) return false;
            MEETING.countDown();
            try {
                return MEETING.await(20, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    static long meetings() {
        return IntStream.range(0, N).parallel().filter(i -> Remote.meets(i)).count();
    }

    public static void main(String[] args) throws Exception {
        System.out.println(new ForkJoinPool(4).submit(FirstUse::meetings).get());
    }
}
