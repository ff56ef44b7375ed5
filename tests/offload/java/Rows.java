import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32;

/** Usage: Rows SCENARIO SIZE. Each prints what it has seen of rows that kernels and the host take turns at. */
public class Rows {
    static void step(int[][] x, int[][] y, int k) {
        for (int i = 0; i < y.length; i++) {
            for (int j = 0; j < y[i].length; j++) y[i][j] = y[i][j] * 3 + x[i][j] + i + k;
        }
    }

    static void blur(int[][] from, int[][] to, int begin, int end) {
        for (int i = begin; i < end; i++) {
            for (int j = 1; j < to[i].length - 1; j++) to[i][j] = from[i][j - 1] + 2 * from[i][j + 1] + i;
        }
    }

    static void some(int[][] y) {
        for (int i = 0; i < y.length; i++) {
            for (int j = 0; j < y[i].length; j++) {
                if ((y[i][j] & 3) == 0) y[i][j] += i;
            }
        }
    }

    static void divide(int[][] x, int[][] y) {
        for (int i = 0; i < y.length; i++) {
            for (int j = 0; j < y[i].length; j++) y[i][j] += 1_000_000 / (x[i][j] & 1023);
        }
    }

    /** Each point walks along a row of its own, so the kernel wants them transposed. */
    static void hash(int[][] x, int[] y) {
        for (int i = 0; i < x.length; i++) {
            int hash = y[i];
            for (int j = 0; j < x[i].length; j++) hash = hash * 31 + x[i][j];
            y[i] = hash;
        }
    }

    static void hashBoth(int[][] x, int[][] y, int[] sums) {
        for (int i = 0; i < x.length; i++) {
            int hash = sums[i];
            for (int j = 0; j < x[i].length; j++) hash = hash * 31 + x[i][j] - 5 * y[i][j];
            sums[i] = hash;
        }
    }

    static void subtract(int[][] y, int[] row, int begin) {
        for (int i = begin; i < y.length; i++) {
            for (int j = 0; j < row.length; j++) y[i][j] -= row[j] * i;
        }
    }

    static void scale(int[] from, int[] to) {
        for (int j = 0; j < to.length; j++) to[j] = 7 * from[j] + j;
    }

    static void widen(byte[][] b, char[][] c, short[][] s, int[][] n, long[][] l, float[][] f, double[][] d) {
        for (int i = 0; i < b.length; i++) {
            for (int j = 0; j < b[i].length; j++) {
                b[i][j] += (byte) (i + j);
                c[i][j] += (char) b[i][j];
                s[i][j] -= (short) (c[i][j] / 3);
                n[i][j] = n[i][j] * 5 + s[i][j];
                l[i][j] = l[i][j] * 33 + n[i][j];
                f[i][j] = f[i][j] * -0.5f + c[i][j];
                d[i][j] += f[i][j] / 3.0;
            }
        }
    }

    static void fold(byte[][] b, short[][] s, double[][] d, long[] sums) {
        for (int i = 0; i < b.length; i++) {
            long sum = sums[i];
            for (int j = 0; j < b[i].length; j++) sum = sum * 31 + b[i][j] + s[i][j] + (long) d[i][j];
            sums[i] = sum;
        }
    }

    static int total(int[][] x, int column, int begin) {
        int total = 0;
        for (int i = begin; i < x.length; i++) total += x[i][column];
        return total;
    }

    static void fill(int[][] rows, Random random) {
        for (int[] row : rows) Arrays.setAll(row, j -> random.nextInt());
    }

    static void show(Object... arrays) {
        System.out.println(Arrays.deepHashCode(arrays));
    }

    static void swap(Object[] rows, int a, int b) {
        Collections.swap(Arrays.asList(rows), a, b);
    }

    /** Launches, exchanges of rows and accesses by the host, in a seeded order. Two of the tables share a slab. */
    static void shuffle(int turns) {
        int n = 40;
        int m = 150;
        Random random = new Random(turns);
        int[][][] planes = new int[2][n][m];
        int[][][] tables = {planes[0], planes[1], new int[n][m]};
        for (int[][] table : tables) fill(table, random);
        int[] sums = new int[n];
        for (int turn = 0; turn < turns; turn++) {
            int which = random.nextInt(3);
            int[][] x = tables[which];
            int[][] y = tables[(which + 1 + random.nextInt(2)) % 3];
            int a = random.nextInt(n);
            int b = random.nextInt(n);
            int j = random.nextInt(m);
            switch (random.nextInt(24)) {
                case 0, 1, 2 -> step(x, y, turn);
                case 3, 4 -> blur(x, y, Math.min(a, b), Math.max(a, b));
                case 5 -> some(y);
                case 6 -> {
                    try {
                        divide(x, y);
                    } catch (ArithmeticException e) {
                        System.out.println("divided by 0");
                    }
                }
                case 7, 8 -> hash(x, sums);
                case 9 -> hashBoth(x, y, sums);
                case 10 -> subtract(y, y[a], a + 1);
                case 11 -> scale(x[a], (j % 2 == 0 ? x : y)[b]);
                case 12, 13, 14 -> swap(x, a, b);
                case 15, 16 -> x[a][j] += turn;
                case 17 -> x[a][j] = turn;
                case 18, 19 -> System.out.println(x[a][j]);
                case 20 -> System.arraycopy(x[a], 0, y[b], j, m - j);
                case 21 -> {
                    int[][] reversed = x.clone();
                    Collections.reverse(Arrays.asList(reversed));
                    hashBoth(j % 2 == 0 ? x : y, reversed, sums);
                }
                case 22 -> {
                    synchronized (x[a]) {
                        step(y, x, turn);
                        System.gc();
                    }
                }
                default -> step(x, new int[][] {y[a], y[b], j % 2 == 0 ? y[a] : y[0].clone()}, turn);
            }
        }
        show(tables, sums);
    }

    /** One of each thing that a replay must repeat. */
    static void tour(int n) {
        int[][] x = new int[n][3 * n];
        int[][] y = new int[n][3 * n];
        int[] sums = new int[1500];
        fill(x, new Random(1));
        for (int turn = 0; turn < 3; turn++) {
            step(x, y, turn);
            y[n / 2][turn] += 5;
            swap(y, turn, n - 1);
            hash(y, sums);
        }
        subtract(y, y[0], 1);
        show(y, sums);
    }

    /** Between launches the host loads, stores and updates one number of each type. */
    static void scalars(int steps) {
        int n = 8;
        int m = 600;
        byte[][] b = new byte[n][m];
        char[][] c = new char[n][m];
        short[][] s = new short[n][m];
        int[][] i = new int[n][m];
        long[][] l = new long[n][m];
        float[][] f = new float[n][m];
        double[][] d = new double[n][m];
        long[] sums = new long[n];
        double seen = 0;
        for (int step = 0; step < steps; step++) {
            widen(b, c, s, i, l, f, d);
            seen += touch(b[3], c[3], s[3], i[3], l[3], f[3], d[3], step);
        }
        fold(b, s, d, sums);
        CRC32 crc = new CRC32();
        crc.update(b[3]);
        show(b, c, s, i, l, f, d, sums, seen, crc.getValue());
    }

    static double touch(byte[] b, char[] c, short[] s, int[] i, long[] l, float[] f, double[] d, int k) {
        b[k]++;
        c[k] ^= 0x1234;
        s[k] = (short) k;
        i[k] <<= 1;
        l[k] -= k;
        f[k] *= 1.5f;
        d[k] = Math.sqrt(Math.abs(d[k])) + k;
        return b[k + 1] + c[k + 1] * s[k + 1] + (double) i[k + 1] + l[k + 1] + f[k + 1] + (d[k + 1] < k ? 1 : 0);
    }

    /** Two threads update elements of their own in rows that a third keeps launching on. */
    static void rivals(int steps) throws InterruptedException {
        int[][] x = new int[8][300];
        int[][] y = new int[8][300];
        List<Thread> threads = new ArrayList<>();
        for (int column : new int[] {0, 299}) {
            threads.add(new Thread(() -> {
                for (int step = 0; step < steps; step++) {
                    y[4][column] += step;
                    LockSupport.parkNanos(200_000);
                }
            }));
        }
        threads.forEach(Thread::start);
        do {
            blur(x, y, 0, 8);
        } while (threads.stream().anyMatch(Thread::isAlive));
        for (Thread thread : threads) thread.join();
        show((Object) y);
    }

    static void collected(int n) {
        int[][] x = new int[n][n];
        int[][] y = new int[n][n];
        fill(x, new Random(2));
        for (int turn = 0; turn < 10; turn++) {
            step(x, y, turn);
            System.gc();
        }
        show((Object) y);
    }

    /** As in an elimination, the loop over a column ends up far too short to be worth a launch by itself. */
    static void shrinking(int n) {
        int[][] x = new int[n][8];
        for (int begin = 0; begin < n; begin += n / 24) {
            some(x);
            System.out.println(total(x, begin % 8, begin));
        }
    }

    static void nextRow(int[] above, int[] row, int gain) {
        for (int j = 1; j < row.length; j++) row[j] = Math.max(above[j], above[j - 1] + gain);
    }

    /** As in dynamic programming, each row follows from the one above, and the host then looks at them all. */
    static void table(int times) {
        int[][] best = new int[101][8000];
        for (int time = 0; time < times; time++) {
            for (int i = 1; i < best.length; i++) nextRow(best[i - 1], best[i], i ^ time);
            int path = 0;
            for (int i = best.length - 1; i > 0; i--) path += best[i][path & 4095];
            System.out.println(path);
        }
    }

    /** One row of each matrix outlives the others. Together the matrices are far larger than the heap. */
    static void survivors(int count) {
        List<int[]> kept = new ArrayList<>();
        WeakReference<int[]> neighbour = null;
        for (int k = 0; k < count; k++) {
            int[][] rows = new int[512][2048];
            rows[k][5] = k;
            if (k % 4 == 1) subtract(Arrays.copyOfRange(rows, k + 1, k + 4), rows[k], 0);
            kept.add(rows[k % 4 == 1 ? k + 3 : k]);
            if (k == 0) neighbour = new WeakReference<>(rows[1]);
        }
        System.gc();
        System.out.println(neighbour.get() == null);
        show(kept.toArray());
    }

    public static void main(String[] args) throws Exception {
        int n = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "shuffle" -> shuffle(n);
            case "tour" -> tour(n);
            case "scalars" -> scalars(n);
            case "rivals" -> rivals(n);
            case "collected" -> collected(n);
            case "shrinking" -> shrinking(n);
            case "table" -> table(n);
            case "survivors" -> survivors(n);
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
