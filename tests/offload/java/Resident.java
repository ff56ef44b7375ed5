import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.Inflater;

/** Usage: Resident SCENARIO SIZE. Each prints what it has seen of arrays that kernels and the host take turns at. */
public class Resident {
    static void step(int[] x, int[] y, int k) {
        for (int i = 0; i < y.length; i++) y[i] = y[i] * 3 + x[i] + k;
    }

    static void mix(byte[] bytes) {
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (bytes[i] * 5 + i);
    }

    static void map(int[] from, int[] to) {
        for (int i = 0; i < to.length; i++) to[i] = from[i] * 7 + 1;
    }

    static void part(int[] from, int[] to, int begin, int end, int stride) {
        for (int i = begin; i < end; i++) to[i * stride] = from[i] ^ i;
    }

    static void some(int[] x, int[] y) {
        for (int i = 0; i < y.length; i++) {
            if ((x[i] & 3) == 0) y[i] = x[i] >> 2;
        }
    }

    static void lookUp(int[] table, int[] keys, int[] y) {
        for (int i = 0; i < y.length; i++) y[i] += table[keys[i]];
    }

    static void scatter(int[] order, int[] y) {
        for (int i = 0; i < order.length; i++) y[order[i]] = i;
    }

    static void count(int[] x, int[] bins) {
        for (int i = 0; i < x.length; i++) bins[x[i] & 63]++;
    }

    static long total(int[] x) {
        long sum = 0;
        for (int i = 0; i < x.length; i++) sum += x[i];
        return sum;
    }

    static void blur(int[] from, int[] to) {
        for (int i = 1; i < to.length - 1; i++) to[i] = from[i - 1] + 2 * from[i] + from[i + 1];
    }

    static void block(int[] from, int[] to, int side, int planes) {
        for (int z = 0; z < planes; z++) {
            for (int y = 1; y < side - 1; y++) {
                for (int x = 2; x < side - 1; x++) to[(z * side + y) * side + x] = from[(z * side + y) * side + x] + z;
            }
        }
    }

    static void widen(int[] x, char[] c, short[] s, long[] l, float[] f, double[] d, boolean[] z) {
        for (int i = 0; i < x.length; i++) {
            int sum = x[i];
            for (int j = 0; j < (i & 3); j++) sum = sum * 31 + j;
            c[i] += (char) sum;
            s[i] -= (short) (c[i] + s[i] / 3);
            l[i] = l[i] * 33 + s[i];
            f[i] = f[i] * -0.5f + c[i];
            d[i] += f[i] / 3.0;
            z[i] = !z[i] ^ f[i] < 30_000;
        }
    }

    static void churn(int[] x, int[] y, int rounds) {
        for (int i = 0; i < y.length; i++) {
            int value = x[i];
            for (int j = 0; j < rounds; j++) value = value * 31 + (value >>> 7);
            y[i] = value;
        }
    }

    static int[] numbers(int n, int seed) {
        return new Random(seed).ints(n).toArray();
    }

    static void show(int[]... arrays) {
        System.out.println(Arrays.deepHashCode(arrays));
    }

    /** Every way to read an array, and then every way to write one, each straight after a kernel. */
    static void paths(int n) throws Exception {
        byte[] bytes = new byte[n];
        Path file = Files.createTempFile("resident", null);
        VarHandle ints = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
        for (int path = 0; path < 16; path++) {
            // Quiet launches in between keep the array from being left to the host.
            for (int i = 0; i < 2; i++) mix(bytes);
            switch (path) {
                case 0 -> System.out.println(bytes[n / 2]);
                case 1 -> System.out.println(Arrays.hashCode(bytes.clone()));
                case 2 -> System.out.println(Arrays.hashCode(Arrays.copyOfRange(bytes, 5, n - 5)));
                case 3 -> System.out.println((int) ints.getVolatile(bytes, 8192));
                case 4 -> System.out.println(new String(bytes, StandardCharsets.ISO_8859_1).hashCode());
                case 5 -> System.out.println(ByteBuffer.allocateDirect(n).put(bytes).flip().hashCode());
                case 6 -> {
                    CRC32 crc = new CRC32();
                    crc.update(bytes);
                    System.out.println(crc.getValue());
                }
                case 7 -> {
                    try (FileOutputStream out = new FileOutputStream(file.toFile())) {
                        out.write(bytes);
                    }
                    System.out.println(Arrays.hashCode(Files.readAllBytes(file)));
                }
                case 8 -> bytes[n - 1] = 9;
                case 9 -> System.arraycopy(bytes, 0, bytes, 4000, 5000);
                case 10 -> System.out.println((int) ints.getAndAdd(bytes, 4096, 77));
                case 11 -> Arrays.fill(bytes, 100, n - 100, (byte) 3);
                case 12 -> {
                    try (FileInputStream in = new FileInputStream(file.toFile())) {
                        System.out.println(in.read(bytes, 7, n / 2));
                    }
                }
                case 13 -> {
                    ByteArrayOutputStream packed = new ByteArrayOutputStream();
                    try (DeflaterOutputStream out = new DeflaterOutputStream(packed, new Deflater(1))) {
                        out.write(bytes);
                    }
                    mix(bytes);
                    Inflater inflater = new Inflater();
                    inflater.setInput(packed.toByteArray());
                    System.out.println(inflater.inflate(bytes, 1, n / 3));
                }
                default -> {
                    int at = path * 1000;
                    Thread other = new Thread(() -> bytes[at] ^= bytes[n - at]);
                    other.start();
                    other.join();
                }
            }
        }
        mix(bytes);
        System.out.println(Arrays.hashCode(bytes));
        Files.delete(file);
    }

    /** Random launches of every kind, with host reads and writes and dying arrays in between. */
    static void shuffle(int n, int seed, int steps) {
        Random random = new Random(seed);
        int[][] arrays = {numbers(n, 1), numbers(n, 2), numbers(n, 3)};
        int[] keys = random.ints(n, 0, 50).toArray();
        int[] order = new int[n];
        Arrays.setAll(order, i -> n - 1 - i);
        int[] small = numbers(64, 4);
        for (int turn = 0; turn < steps; turn++) {
            int first = random.nextInt(3);
            int[] x = arrays[first];
            int[] y = arrays[(first + 1 + random.nextInt(2)) % 3];
            int at = random.nextInt(n);
            switch (turn < 12 ? turn : random.nextInt(12)) {
                case 0 -> step(x, y, turn);
                case 1 -> System.out.println(x[at] + y[at]);
                case 2 -> x[at]++;
                case 3 -> part(x, y, at / 8, at / 3, 1 + random.nextInt(3));
                case 4 -> some(x, y);
                case 5 -> {
                    keys[at] = random.nextBoolean() ? 1 : -1;
                    try {
                        lookUp(small, keys, y);
                    } catch (ArrayIndexOutOfBoundsException e) {
                        keys[at] = 0;
                    }
                    small[at % 50]++;
                }
                case 6 -> {
                    order[at] = random.nextBoolean() ? n - 1 - at : 0;
                    scatter(order, y);
                    order[at] = n - 1 - at;
                }
                case 7 -> count(x, small);
                case 8 -> System.out.println(total(x));
                case 9 -> blur(x, y);
                case 10 -> map(x, arrays[first] = new int[n]);
                default -> {
                    step(y, y, turn);
                    if (steps > 12) System.gc();
                }
            }
        }
        show(arrays);
        show(small);
    }

    /** One thread launches without pause, on an array of which another owns the last element. */
    static void rivals(int n) throws InterruptedException {
        int[] x = numbers(n, 1);
        int[] y = new int[n];
        AtomicBoolean isDone = new AtomicBoolean();
        Thread launcher = new Thread(() -> {
            do {
                part(x, y, 0, n - 1, 1);
            } while (!isDone.get());
        });
        launcher.start();
        VarHandle elements = MethodHandles.arrayElementVarHandle(int[].class);
        for (int i = 0; i < 200; i++) {
            elements.getAndAdd(y, n - 1, 1);
            Thread.sleep(0, 1);
        }
        isDone.set(true);
        launcher.join();
        show(y);
    }

    public static void main(String[] args) throws Exception {
        int n = Integer.parseInt(args[1]);
        int[] x = numbers(n, 1);
        int[] y = numbers(n, 2);
        switch (args[0]) {
            case "paths" -> paths(n);
            case "tour" -> shuffle(n, 1, 12);
            case "shuffle" -> {
                for (int seed = 1; seed <= 4; seed++) shuffle(n, seed, 150);
            }
            case "rivals" -> rivals(n);
            case "chain" -> {
                for (int i = 0; i < 40; i++) step(x, y, i);
            }
            case "peek" -> {
                for (int i = 0; i < 10; i++) {
                    step(x, y, i);
                    x[n / 2] += y[0];
                }
            }
            case "touchy" -> {
                for (int i = 0; i < 12; i++) {
                    step(x, y, i);
                    System.arraycopy(y.clone(), 0, y, 0, n);
                }
            }
            case "range" -> part(x, y, 1000, 1500, 1);
            case "block" -> block(x, y, 160, n / (160 * 160));
            case "blur" -> blur(x, y);
            case "total" -> System.out.println(total(x));
            case "lookUp" -> lookUp(y, new int[n], x = new int[10]);
            case "many" -> {
                int[][] all = {numbers(n, 3), numbers(n, 4), numbers(n, 5), numbers(n, 6), y};
                for (int i = 0; i < 15; i++) step(x, all[i % 5], i);
                show(all);
            }
            case "dying" -> {
                for (int i = 0; i < 30; i++) {
                    map(y, y = new int[n]);
                    System.gc();
                }
            }
            case "long" -> {
                for (int i = 0; i < 17_000; i++) part(x, y, 0, 1, 1);
            }
            case "types" -> {
                Object[] all = {new char[n], new short[n], new long[n], new float[n], new double[n], new boolean[n]};
                for (int i = 0; i < 3; i++) {
                    widen(x, (char[]) all[0], (short[]) all[1], (long[]) all[2], (float[]) all[3], (double[]) all[4],
                            (boolean[]) all[5]);
                }
                System.out.println(Arrays.deepHashCode(all));
            }
            case "heavy" -> churn(x, y, 200);
            case "fresh" -> {
                for (int i = 0; i < 40; i++) step(x.clone(), y = y.clone(), i);
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        show(x, y);
    }
}
