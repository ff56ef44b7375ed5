import java.io.IOException;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Usage: Endings LOAD ENDING SEED. Ends the process while daemon threads are in the middle of offload. */
public class Endings {
    static final int STATUS = 42;
    static final int POINTS = 4096;

    static volatile int seen;

    static void stir(int[] x, int rounds) {
        for (int i = 0; i < x.length; i++) {
            int value = x[i];
            for (int j = 0; j < rounds; j++) value = value * 31 + (value >>> 7) + i;
            x[i] = value;
        }
    }

    /** Each new divisor earns a variant, so something is always being compiled. */
    static long remainders(int[] x, int divisor) {
        long sum = 0;
        for (int i = 0; i < x.length; i++) sum += x[i] % divisor;
        return sum;
    }

    static void daemon(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
    }

    static void churn(Random random, CountDownLatch started) {
        for (int round = 0; ; round++) {
            int[] x = new int[1 + random.nextInt(POINTS)];
            stir(x, 2);
            started.countDown();
            seen = x[random.nextInt(x.length)] + (int) remainders(x, 3 + round / 10);
        }
    }

    /** The second kernel is left in the queue, and would take the simulator minutes. */
    static void outlast(boolean awaitsResult, CountDownLatch started) {
        int[] x = new int[POINTS];
        stir(x, 1);
        stir(x, 20_000_000);
        started.countDown();
        if (awaitsResult) seen = x[POINTS / 2];
        while (x.length > 0) LockSupport.park();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Random random = new Random(Long.parseLong(args[2]));
        CountDownLatch started = new CountDownLatch(1);
        if (args[0].equals("busy")) {
            for (int i = 0; i < 3; i++) {
                Random own = new Random(random.nextLong());
                daemon(() -> churn(own, started));
            }
        } else {
            daemon(() -> outlast(args[0].equals("awaited"), started));
        }
        started.await();
        Thread.sleep(args[0].equals("busy") ? random.nextInt(60) : 100);

        switch (args[1]) {
            case "return" -> {}
            case "exit" -> new Thread(() -> System.exit(STATUS)).start();
            case "halt" -> new Thread(() -> Runtime.getRuntime().halt(STATUS)).start();
            case "hook" -> Runtime.getRuntime().addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(STATUS)));
            case "race" -> daemon(() -> Runtime.getRuntime().halt(0));
            case "term" -> {
                new ProcessBuilder("sh", "-c", "kill -TERM " + ProcessHandle.current().pid()).start();
                Thread.currentThread().join();
            }
            default -> throw new IllegalArgumentException(args[1]);
        }
    }
}
