// Virtual threads start, block, take interrupts and locks, keep locals, and stay out of the lists of threads.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

public class VirtualThreads {
    static final InheritableThreadLocal<String> USER = new InheritableThreadLocal<>();
    static int counter;

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.toString(values)); }

    static void identity() throws Exception {
        USER.set("ada");
        Thread thread = Thread.ofVirtual().name("worker-", 7).unstarted(() -> {
            Thread self = Thread.currentThread();
            show("inside", self.isVirtual(), self.isDaemon(), self.getName(), self.getPriority(), USER.get(),
                    self.getThreadGroup().getName(), self.getState(), new Throwable().getStackTrace()[0].getClassName());
        });
        show("before", thread.getState(), thread.isAlive(), thread.threadId() > Thread.currentThread().threadId());
        thread.start();
        show("after", thread.join(Duration.ofMinutes(1)), thread.getState(), thread.isAlive());
    }

    static void waitHere(CountDownLatch never) {
        try {
            never.await();
        } catch (InterruptedException e) {
            show("interrupted", Thread.currentThread().isInterrupted());
        }
    }

    static void inspection() throws Exception {
        CompletableFuture<Thread> started = new CompletableFuture<>();
        Executors.newVirtualThreadPerTaskExecutor().execute(() -> {
            started.complete(Thread.currentThread());
            waitHere(new CountDownLatch(1));
        });
        Thread parked = started.get();
        while (parked.getState() != Thread.State.WAITING) Thread.sleep(Duration.ofNanos(200_000));
        show("stack", Stream.of(parked.getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("waitHere")));
        show("listed", Thread.getAllStackTraces().containsKey(parked),
                LongStream.of(ManagementFactory.getThreadMXBean().getAllThreadIds()).anyMatch(id -> id == parked.threadId()));
        Path dump = Files.createTempDirectory("threads").resolve("dump.json");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.JSON);
        show("dumped", Files.readString(dump).contains("VirtualThreads.waitHere("));
        Files.delete(dump);
        Files.delete(dump.getParent());
        parked.interrupt();
        parked.join();
    }

    static void many() throws Exception {
        Lock lock = new ReentrantLock();
        AtomicLong sum = new AtomicLong();
        List<Future<Integer>> squares = new ArrayList<>();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 2000; i++) {
                int value = i;
                squares.add(executor.submit(() -> {
                    Thread.sleep(5);
                    lock.lock();
                    counter++;
                    lock.unlock();
                    synchronized (VirtualThreads.class) {
                        sum.set(sum.get() + value);
                    }
                    Thread.yield();
                    return value * value;
                }));
            }
        }
        show("many", counter, sum, squares.stream().mapToLong(Future::resultNow).sum());
    }

    public static void main(String[] args) throws Exception {
        identity();
        inspection();
        many();
        Thread.ofVirtual().uncaughtExceptionHandler((thread, e) -> show("uncaught", thread.isVirtual(), e))
                .start(() -> { throw new IllegalStateException("boom"); }).join();
        // It does not keep the VM alive.
        Thread.startVirtualThread(LockSupport::park);
    }
}
