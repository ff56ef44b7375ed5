// A collection may begin while one thread is starting another, which has then never stopped.
// options: -Xmx32m
import java.util.concurrent.atomic.AtomicInteger;

/** Starts threads that stay, so that each is a new one to the VM, while another thread collects. */
public class ThreadsBornInCollections {
    static final int THREADS = 400;

    static volatile boolean isDone;

    public static void main(String[] args) throws InterruptedException {
        Thread collector = new Thread(() -> {
            while (!isDone) {
                System.gc();
                pause(1);
            }
        });
        collector.start();
        AtomicInteger started = new AtomicInteger();
        for (int i = 0; i < THREADS; i++) {
            Thread thread = new Thread(() -> {
                started.incrementAndGet();
                pause(Long.MAX_VALUE);
            });
            thread.setDaemon(true);
            thread.start();
        }
        isDone = true;
        collector.join();
        while (started.get() < THREADS) pause(1);
        System.out.println(started + " threads started");
    }

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
