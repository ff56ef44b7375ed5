package swap;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CountDownLatch;

/** What tools attach to. Two of its threads are deadlocked, and its main one waits for a line in code that is hot. */
public final class Waiter {
    private Waiter() {}

    static Thread lockBoth(String name, Object first, Object second, CountDownLatch bothHaveOne) {
        Thread thread = new Thread(() -> {
            synchronized (first) {
                bothHaveOne.countDown();
                while (bothHaveOne.getCount() > 0) Thread.yield();
                synchronized (second) {
                    System.out.println("never");
                }
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** As an agent that is loaded late. */
    public static void agentmain(String options, java.lang.instrument.Instrumentation tools) {
        Swapper.tools = tools;
        Swapper.swap(Calls.StepA.class, options.charAt(0));
    }

    public static void main(String[] args) {
        Object left = new StringBuilder();
        Object right = new StringBuffer();
        CountDownLatch latch = new CountDownLatch(2);
        for (Thread thread : new Thread[] {lockBoth("löft", left, right, latch), lockBoth("right", right, left, latch)}) {
            while (thread.getState() != Thread.State.BLOCKED || latch.getCount() > 0) Thread.yield();
        }
        Runnable[] idle = {() -> {}, () -> {}, () -> {}, () -> {}};
        for (int i = 0; i < 30_000; i++) Calls.around(idle[i % idle.length]);
        System.out.println(Calls.around(() -> {
            System.out.println("ready");
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines().findFirst();
        }));
    }
}
