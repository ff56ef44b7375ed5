import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Strict loops that a kernel cannot make in one go. Usage: Resumption SCENARIO SIZE */
public class Resumption {
    /** Row k is read by all iterations of i, and written by one. */
    static void relax(int[] d, int n) {
        for (int k = 0; k < n; k++) {
            for (int i = 0; i < n; i++) {
                for (int j = 0; j < n; j++) {
                    int via = d[i * n + k] + d[k * n + j];
                    d[i * n + j] = via < d[i * n + j] ? via : d[i * n + j];
                }
            }
        }
    }

    /** With one array for both, only `distance` iterations in a row are independent. */
    static long shift(int[] from, int[] to, int distance, int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            to[i + distance] = from[i] * 3 + 1;
            sum += from[i];
        }
        return sum;
    }

    /** The same for rows, each long enough for the JIT to compile its loop while the outer one is awaited. */
    static long shiftRows(int[] from, int[] to, int distance, int rows, int width) {
        long sum = 0;
        for (int row = 0; row < rows; row++) {
            int hash = from[row];
            for (int j = 0; j < width; j++) {
                hash = hash * 31 + j;
                sum += hash;
            }
            to[row + distance] = hash;
        }
        return sum;
    }

    static long gather(int[] table, int[] indices, int[] out) {
        long sum = 0;
        for (int i = 0; i < out.length; i++) {
            out[i] = table[indices[i]];
            sum += out[i];
        }
        return sum;
    }

    static void scale(float[] values) {
        for (int i = 0; i < values.length; i++) values[i] = (values[i] - i) / (values[i] * i);
    }

    static int total(int[] values) {
        int sum = 0;
        for (int i = 0; i < values.length; i++) sum += values[i];
        return sum;
    }

    static void churn(int[] out, int rounds) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int round = 0; round < rounds; round++) x = x * 1103515245 + (x >>> 16);
            out[i] = x;
        }
    }

    static int[] numbers(int n, int limit) {
        int[] values = new int[n];
        java.util.Random random = new java.util.Random(n);
        Arrays.setAll(values, i -> random.nextInt(limit));
        return values;
    }

    static void faultAgainAndAgain(int n, int at) {
        int[] indices = numbers(n, n);
        indices[at] = -1;
        int caught = 0;
        for (int call = 0; call < 100; call++) {
            int[] out = new int[n];
            try {
                gather(indices, indices, out);
            } catch (ArrayIndexOutOfBoundsException e) {
                caught += Arrays.hashCode(out) | 1;
            }
        }
        System.out.println(caught);
    }

    /**
     * Fails unless another thread can sleep and collect the heap while this one stays in one call of a kernel. Each call
     * is twice as long as the last, so a slow machine only takes more of them. Prints their number on stderr.
     */
    static void collectDuringKernel(int rounds) {
        churn(new int[64], rounds); // Compiling the kernel is a wait too, but not the one in question.
        Thread main = Thread.currentThread();
        AtomicInteger calls = new AtomicInteger();
        AtomicBoolean collected = new AtomicBoolean();
        Thread collector = new Thread(() -> {
            while (!collected.get()) {
                int call = calls.get();
                boolean stayed = true;
                for (int look = 0; look < 4; look++) {
                    stayed &= main.getStackTrace()[0].getMethodName().equals("churn");
                    if (look == 1) System.gc();
                    LockSupport.parkNanos(1_000_000);
                }
                collected.set(stayed && calls.get() == call);
            }
        });
        collector.setDaemon(true);
        collector.start();
        while (calls.incrementAndGet() <= 12 && !collected.get()) churn(new int[64], rounds << calls.get());
        if (!collected.get()) throw new AssertionError("no collection fell within a call");
        System.err.println("calls of churn: " + calls.get() + ".");
    }

    public static void main(String[] args) {
        int n = Integer.parseInt(args[1]);
        int[] a = numbers(args[0].equals("collect") ? 1 : n * n, 1000);
        switch (args[0]) {
            case "relax" -> relax(a, n);
            case "shift" -> System.out.println(shift(a, a, n, n * n - n));
            case "chain" -> System.out.println(shift(a, a, 1, n * n - 1));
            case "rows" -> System.out.println(shiftRows(a, a, 20, n, 50_000));
            case "hot" -> {
                for (int call = 0; call < 8000; call++) shift(a, a, 1, 3);
                System.out.println(shift(a, a, n, n * n - n));
            }
            case "short" -> {
                try {
                    shift(a.clone(), a, n, n * n);
                } catch (ArrayIndexOutOfBoundsException e) {
                    System.out.println(e.getMessage());
                }
            }
            case "early" -> faultAgainAndAgain(n, 1);
            case "late" -> faultAgainAndAgain(n * n, n * n - 1);
            case "copy" -> shift(a.clone(), a, 0, n * n);
            case "total" -> System.out.println(total(a));
            case "nans" -> scale(new float[n]);
            case "collect" -> collectDuringKernel(n);
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println(Arrays.hashCode(a));
    }
}
