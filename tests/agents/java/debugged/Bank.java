package debugged;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;

/** What tools.Debugger steps through. It finds its places by the methods' names. */
public final class Bank {
    static int audits;
    private long balance = 100;
    private final List<String> log = new ArrayList<>();

    private Bank() {}

    static class FeeA {
        static int of(int amount) { return 1; }
    }

    static class FeeB {
        static int of(int amount) { return amount / 2; }
    }

    long balance() {
        return balance;
    }

    String describe(String prefix, double rate) {
        if (rate < 0) throw new IllegalArgumentException("negative");
        return prefix + balance * rate + log;
    }

    long deposit(int amount, String who) {
        double rate = 1.5;
        int[] history = {amount, 7};
        long total = balance() + amount;
        for (int i = 0; i < 2; i++) {
            total += history[i];
        }
        log.add(who + rate);
        balance = total - FeeA.of(amount);
        return balance;
    }

    synchronized void withdraw(int amount) {
        audits++;
        if (amount > balance) throw new IllegalStateException("overdrawn");
        balance -= amount;
    }

    static void work(Bank bank, int id) {
        int doubled = 2 * id;
        pause();
        bank.withdraw(doubled);
    }

    static void pause() {
        try {
            Thread.sleep(2);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void contended(Thread other) {
        audits++;
    }

    static void threads(Bank bank) throws Exception {
        Thread worker = new Thread(() -> work(bank, 4), "worker");
        synchronized (bank) {
            worker.start();
            while (worker.getState() != Thread.State.BLOCKED) Thread.yield();
            contended(worker);
        }
        worker.join();

        // JDK 17 has no virtual threads.
        if (Runtime.version().feature() < 21) return;
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        Thread virtual = ((ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder)).newThread(() -> work(bank, 5));
        virtual.setName("virtual");
        virtual.start();
        virtual.join();
    }

    static void collected(CountDownLatch kept) {
        System.gc();
    }

    public static void main(String[] args) throws Exception {
        Bank bank = new Bank();
        System.out.println(bank.deposit(10, "ada"));
        System.out.println(bank.deposit(20, "bob"));
        try {
            bank.withdraw(1_000_000);
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
        threads(bank);
        collected(new CountDownLatch(3));
        System.out.println(bank.balance + " " + audits + " " + bank.log);
        bank.withdraw(args.length / args.length);
    }
}
