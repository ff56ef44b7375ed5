import java.util.concurrent.CountDownLatch;

/**
 * Collects the heap and exits while a thread computes something of the named kind, which would take from many seconds
 * to years. Usage: Stoppable KIND [warm]. With `warm`, the code has been compiled for short runs beforehand.
 */
public class Stoppable {
    static final int[] ROW = new int[4096];
    static final byte[] BLOCK = new byte[1 << 20];
    static double chain = 2;
    /** Is set by the last iteration, so it shows whether a stop had to wait for that. */
    static long left = -1;

    static void step(long stepsLeft) {
        chain = 1 + Math.sqrt(3 / Math.sqrt(5 / Math.sqrt(7 / chain)));
        left = stepsLeft;
    }

    static void up(int n) {
        for (int i = 0; i < n; i++) step(n - 1 - i);
    }

    static void down(int n) {
        for (int i = n - 1; i >= 0; i--) step(i);
    }

    static void strided(int n) {
        for (int i = -(n / 4 * 3); i <= 0; i += 3) step(i);
    }

    static void wide(int n) {
        for (long i = n; i-- > 0;) step(i);
    }

    static void growing(int n) {
        ROW[0] = 2;
        for (int i = 0; i < ROW[0]; i++) {
            ROW[0] = Math.min(i, n - 2) + 2;
            step(n - 1 - i);
        }
    }

    static void row(int n, long rowsLeft) {
        for (int i = 0; i < n; i++) step(rowsLeft);
    }

    /** Both loops are short. */
    static void inlined(int n) {
        int side = Math.min(n, 20_000);
        for (int i = side - 1; i >= 0; i--) row(side, i);
    }

    static void fixedRow(long rowsLeft) {
        for (int i = 0; i < 20_000; i++) step(rowsLeft);
    }

    static void fixed(int n) {
        for (int i = Math.min(n / 8, 20_000); i > 0; i--) fixedRow(i - 1);
    }

    static void nested(int n) {
        int side = Math.min(n, 20_000);
        for (int i = side - 1; i >= 0; i--) {
            for (int j = 0; j < side; j++) step(i);
        }
    }

    static void copying(int n) {
        for (int i = n - 1; i >= 0; i--) {
            System.arraycopy(BLOCK, 0, BLOCK, 1, Math.min(n, BLOCK.length - 1));
            left = i;
        }
    }

    static void recursive(int n) {
        step(1);
        if (n < 2) return;
        recursive(n / 2);
        recursive(n / 2);
    }

    static void run(String kind, int n) {
        switch (kind) {
            case "up" -> up(n);
            case "down" -> down(n);
            case "strided" -> strided(n);
            case "wide" -> wide(n);
            case "growing" -> growing(n);
            case "inlined" -> inlined(n);
            case "fixed" -> fixed(n);
            case "nested" -> nested(n);
            case "copying" -> copying(n);
            case "recursive" -> recursive(n);
            default -> throw new IllegalArgumentException(kind);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        Thread worker = new Thread(() -> {
            for (int i = 0; args.length > 1 && i < 7000; i++) run(args[0], i % 1000 == 0 ? 8 : 4);
            left = -1;
            started.countDown();
            run(args[0], 1 << 30);
            left = 0;
        });
        worker.start();
        started.await();
        // Each stop sends the thread to the interpreter, and the pauses let it return to compiled code.
        for (int i = 0; i < 4; i++) {
            Thread.sleep(50);
            System.gc();
        }
        System.out.println(left != 0 ? "stopped midway" : "waited for the end");
        System.exit(0);
    }
}
