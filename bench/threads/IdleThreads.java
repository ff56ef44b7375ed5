// 100,000 virtual threads that do nothing but wait for each other, which shows what one costs at the least.
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

public class IdleThreads {
    public static void main(String[] args) throws InterruptedException {
        CountDownLatch begun = new CountDownLatch(100_000);
        List<Thread> threads = new ArrayList<>();
        for (long i = begun.getCount(); i > 0; i--) {
            threads.add(Thread.startVirtualThread(() -> {
                begun.countDown();
                try {
                    begun.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println(threads.size());
    }
}
