// What one thread can learn of another: states, stacks, locks and interrupts.
import java.util.*;
import java.util.concurrent.locks.LockSupport;

public class ThreadInspection {
    interface Body { void run() throws InterruptedException; }

    static final Object HELD = new Object(), SIGNAL = new Object();

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.toString(values)); }

    static void inspect(String name, Thread.State state, Body body) throws InterruptedException {
        Thread thread = new Thread(name) {
            @Override public void run() {
                try {
                    body.run();
                    show(name + " returned", isInterrupted());
                } catch (InterruptedException e) {
                    show(name + " threw", e, isInterrupted(), e.getStackTrace()[0]);
                }
            }
        };
        synchronized (HELD) {
            thread.start();
            while (thread.getState() != state) Thread.sleep(1);
            StackTraceElement[] trace = thread.getStackTrace();
            show(name, trace[0].getClassName(), trace[0].getMethodName(), trace[0].isNativeMethod(), trace[0].getModuleName(),
                    trace[trace.length - 1], Thread.getAllStackTraces().get(thread).length == trace.length, LockSupport.getBlocker(thread));
            thread.interrupt();
        }
        thread.join();
        show(name + " ended", thread.getState(), thread.getStackTrace().length, thread.getThreadGroup(), thread.isAlive());
    }

    static void refused(String label, Body body) {
        try {
            body.run();
        } catch (RuntimeException | InterruptedException e) {
            show(label, e);
        }
    }

    public static void main(String[] args) throws Exception {
        inspect("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        inspect("wait", Thread.State.WAITING, () -> { synchronized (SIGNAL) { SIGNAL.wait(); } });
        inspect("timed wait", Thread.State.TIMED_WAITING, () -> { synchronized (SIGNAL) { SIGNAL.wait(Long.MAX_VALUE); } });
        inspect("park", Thread.State.WAITING, () -> { while (!Thread.currentThread().isInterrupted()) LockSupport.park("blocker"); });
        inspect("deadline", Thread.State.TIMED_WAITING, () -> { while (!Thread.currentThread().isInterrupted()) LockSupport.parkUntil(Long.MAX_VALUE); });
        inspect("blocked", Thread.State.BLOCKED, () -> { synchronized (HELD) { Thread.yield(); } });

        Thread self = Thread.currentThread(), unstarted = new Thread("unstarted");
        unstarted.interrupt();
        LockSupport.unpark(unstarted);
        show("unstarted", unstarted.getState(), unstarted.isInterrupted(), unstarted.getStackTrace().length);
        show("main", self, self.getId(), self.getThreadGroup().getParent(), self.getContextClassLoader().getName(), self.getStackTrace()[0].getMethodName());
        show("service threads", Thread.getAllStackTraces().keySet().stream()
                .filter(t -> List.of("Finalizer", "Reference Handler", "Signal Dispatcher").contains(t.getName()))
                .map(t -> t.toString().replaceAll("#\\d+,", "") + " " + t.isDaemon()).sorted().toList(), Thread.activeCount());
        self.setPriority(3);
        self.setName("renamed");
        show("changed", self, new Thread().getPriority());
        refused("negative sleep", () -> Thread.sleep(-1));
        refused("negative wait", () -> { synchronized (SIGNAL) { SIGNAL.wait(-1); } });
        refused("wait without the lock", SIGNAL::wait);
        refused("lock of null", () -> Thread.holdsLock(null));
        refused("started twice", self::start);
        refused("sleep while interrupted", () -> { self.interrupt(); Thread.sleep(0); });
    }
}
