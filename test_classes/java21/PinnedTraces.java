// What is shown of a virtual thread that waits: its stack, and on JDK 21 the frames that pin it to its carrier.
// options: -Djdk.tracePinnedThreads=short
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.concurrent.locks.LockSupport;

public class PinnedTraces {
    static volatile boolean isReleased;

    static synchronized void nap(Object first, Object second) {
        synchronized (first) {
            synchronized (second) {
                LockSupport.parkNanos(1_000_000);
            }
        }
        System.out.println("woke <==");
    }

    public static void main(String[] args) throws InterruptedException {
        PrintStream out = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true));
        Thread.startVirtualThread(() -> nap(new Object(), new Object())).join();
        printed.toString().lines().filter(line -> line.contains("<==")).forEach(out::println);

        Thread parked = Thread.startVirtualThread(() -> {
            while (!isReleased) LockSupport.park();
        });
        while (parked.getState() != Thread.State.WAITING) Thread.sleep(1);
        for (StackTraceElement frame : parked.getStackTrace()) out.println(frame.getMethodName());
        isReleased = true;
        LockSupport.unpark(parked);
    }
}
