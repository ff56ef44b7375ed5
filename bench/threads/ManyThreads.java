// 100,000 virtual threads alive at once. Each holds a little state, waits until all have begun, and then sleeps thrice.
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;

public class ManyThreads {
    public static void main(String[] args) {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 100_000;
        CountDownLatch begun = new CountDownLatch(count);
        LongAdder sum = new LongAdder();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < count; i++) {
                String name = "task " + i;
                executor.submit(() -> {
                    begun.countDown();
                    begun.await();
                    for (int round = 0; round < 3; round++) Thread.sleep(1);
                    sum.add(name.hashCode());
                    return null;
                });
            }
        }
        System.out.println(sum);
    }
}
