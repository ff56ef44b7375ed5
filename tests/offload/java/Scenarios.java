import craton.gpu.AdmissionHint;
import craton.gpu.EnableGpuAsync;
import craton.gpu.GpuExclude;
import craton.gpu.GpuKernel;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;

/** Small programs for the tests of the offload cache. The first argument picks one, and the second is a size. */
public class Scenarios {
    static void fill(int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = i * 3;
    }

    static void addRange(int[] a, int[] b, int from, int to) {
        for (int i = from; i < to; i++) a[i] += b[i];
    }

    static void markEveryOther(byte[] a, int parity) {
        for (int i = parity; i < a.length; i += 2) a[i] += 3;
    }

    static void markChosen(int[] choice, int parity, byte[] a) {
        for (int i = 0; i < a.length; i++) {
            if ((choice[i] & 1) == parity) a[i] += 3;
        }
    }

    /** None of its writes can be made twice unnoticed, and it has a mask, a reduction and a check. */
    static long everything(int[] index, int[] table, int[] counts, long[] totals) {
        long sum = 0;
        for (int i = 0; i < index.length; i++) {
            counts[i]++;
            int value = table[index[i]];
            if (value % 2 == 0) totals[i] += value;
            sum += value;
        }
        return sum;
    }

    static void rowSums(int[] m, int[] sums, int width) {
        for (int row = 0; row < sums.length; row++) {
            int sum = 0;
            for (int k = 0; k < width; k++) sum = sum * 31 + m[row * width + k];
            sums[row] = sum;
        }
    }

    static int indexOf(int[] a, int wanted) {
        for (int i = 0; i < a.length; i++) {
            if (a[i] == wanted) return i;
        }
        return -1;
    }

    static void invert(int[] order, int[] out) {
        for (int i = 0; i < order.length; i++) out[order[i]] = i;
    }

    /** Its inner loop would never end in an iteration after the one that returns. */
    static int spin(int[] a, int last) {
        for (int i = 0; i < a.length; i++) {
            int x = 0;
            for (int round = 0; round < 3 || i > last; round++) x = x * 5 + round;
            if (a[i] + x == last + 7) return i;
        }
        return -1;
    }

    static void sparse(long[] a, int stride) {
        for (int i = 0; i < a.length; i += stride) a[i]++;
    }

    static void shift(int[] from, int[] to) {
        for (int i = 1; i < to.length; i++) to[i] = from[i - 1] * from[i];
    }

    @GpuKernel(admit = AdmissionHint.ALLOW_DIV_BY_ZERO)
    static void größe$中(int[] a, int[] divisors) {
        for (int i = 0; i < a.length; i++) a[i] /= divisors[i];
    }

    @EnableGpuAsync(warmup = 2)
    static final class Hot {
        static int[] data = {1, 2};

        @GpuKernel
        static void rejected() {
            for (int i = 0; i < 2; i++) data[i]++;
        }

        @GpuKernel
        @GpuExclude(reason = "say \"no\"")
        static void excluded(int[] a) {
            for (int i = 0; i < a.length; i++) a[i]++;
        }

        static void unannotated(int[] a) {
            for (int i = 0; i < a.length; i++) a[i] += 2;
        }

        @GpuKernel
        static void first(int[] a) {
            for (int i = 0; i < a.length; i++) a[i] += 3;
        }

        @GpuKernel
        static void second(int[] a) {
            for (int i = 0; i < a.length; i++) a[i] += 4;
        }

        @GpuKernel
        static void third(int[] a) {
            for (int i = 0; i < a.length; i++) a[i] += 5;
        }
    }

    @GpuExclude
    static int[] upTo(int n) {
        int[] a = new int[n];
        for (int i = 0; i < n; i++) a[i] = i;
        return a;
    }

    /** Once to its end, and once into an exception. */
    static void runEverything(int n) {
        int[] index = upTo(n);
        int[] counts = new int[n];
        long[] totals = new long[n];
        System.out.println(everything(index, upTo(n), counts, totals));
        index[n / 2] = -1;
        try {
            everything(index, upTo(n), counts, totals);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(e.getMessage());
        }
        System.out.println(Arrays.hashCode(counts) + " " + Arrays.hashCode(totals));
    }

    /** Half of the threads own the odd bytes of an array, and half the even ones. */
    static void runThreads(int n) throws InterruptedException {
        byte[][] arrays = new byte[4][n];
        Thread[] threads = new Thread[8];
        CyclicBarrier start = new CyclicBarrier(threads.length);
        for (int t = 0; t < threads.length; t++) {
            int number = t;
            threads[t] = new Thread() {
                @Override
                public void run() {
                    for (int round = 0; round < 5; round++) {
                        try {
                            start.await();
                        } catch (Exception e) {
                            throw new IllegalStateException(e);
                        }
                        markEveryOther(arrays[number / 2], number % 2);
                        markChosen(upTo(n), number % 2, arrays[number / 2]);
                    }
                }
            };
            threads[t].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(Arrays.deepHashCode(arrays));
    }

    static void leaveDaemons(int n) throws InterruptedException {
        CountDownLatch launches = new CountDownLatch(20);
        for (int t = 0; t < 4; t++) {
            Thread thread = new Thread() {
                @Override
                public void run() {
                    for (int[] a = new int[n]; ; launches.countDown()) fill(a);
                }
            };
            thread.setDaemon(true);
            thread.start();
        }
        launches.await();
    }

    public static void main(String[] args) throws InterruptedException {
        int n = Integer.parseInt(args[1]);
        int[] a = upTo(n);
        switch (args[0]) {
            case "fill" -> fill(a);
            case "range" -> addRange(a, upTo(n), 100, 350);
            case "aliased" -> addRange(a, a, 0, n);
            case "often" -> {
                for (int i = 0; i < 20_000; i++) fill(a);
                fill(a = new int[n * n * n]);
            }
            case "growing" -> {
                for (int size = n; size <= 8 * n; size += n) fill(a = new int[size]);
            }
            case "rows" -> rowSums(upTo(n * 1000), a, 1000);
            case "sparse" -> sparse(new long[n * 50], 50);
            case "search" -> {
                for (int i = 0; i < 200; i++) System.out.println(indexOf(a, a[i]));
            }
            case "scatter" -> {
                int[] order = new int[n];
                for (int i = 0; i < n; i++) order[i] = n - 1 - i;
                invert(order, a);
                order[n / 2] = order[0];
                invert(order, a);
            }
            case "duplicates" -> {
                int[] zeros = new int[n];
                for (int i = 0; i < 100; i++) invert(zeros, a);
            }
            case "spin" -> System.out.println(spin(a, 5));
            case "guard" -> shift(a, a);
            case "names" -> größe$中(upTo(n), upTo(n));
            case "warmup" -> {
                Hot.excluded(a);
                Hot.excluded(a);
                Hot.first(a);
            }
            case "everything" -> runEverything(n);
            case "threads" -> runThreads(n);
            case "daemons" -> leaveDaemons(n);
            case "exit" -> {
                leaveDaemons(n);
                System.exit(0);
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println(Arrays.hashCode(a));
    }
}
