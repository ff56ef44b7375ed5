import craton.gpu.AdmissionHint;
import craton.gpu.GpuExclude;
import craton.gpu.GpuKernel;
import java.util.Random;

/**
 * Every arithmetic sequence of the emitter, on the device against the interpreter. Under {@code --gpu-min-work 2} a
 * call for all the operands launches, and a call for one pair does not. Prints each difference, and then their number.
 */
public class ArithmeticSelfTest {
    static final int RESULTS = 32;
    static final int PAIRS = 1500;

    static final long[] WHOLE_EDGES = {
        0, 1, -1, 2, -2, 7, -7, 31, 32, 33, 63, 64, 255, 256, -129, 65_536, 16_777_217, Integer.MAX_VALUE,
        Integer.MIN_VALUE, Integer.MIN_VALUE + 1, 1L << 32, (1L << 60) + (1L << 36) + 1, (1L << 53) + 1, Long.MAX_VALUE,
        Long.MIN_VALUE, Long.MIN_VALUE + 1
    };
    static final double[] REAL_EDGES = {
        0, -0.0, 1, -1, 0.1, -1.5, 3, 0.49999999999999994, Double.NaN, Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY, Float.MIN_VALUE, Float.MIN_NORMAL, -3e-39, Float.MAX_VALUE, Double.MIN_VALUE,
        -Double.MIN_NORMAL, Double.MAX_VALUE, 0x1p31, -0x1.000002p31, 0x1p63, -0x1p63, 1e30, 70_000.7, -200.5, 1e300
    };

    @GpuKernel(admit = {AdmissionHint.ALLOW_DIV_BY_ZERO, AdmissionHint.ALLOW_INTRINSIC_CALLS})
    static void ints(int[] x, int[] y, long[] whole, double[] real, int from, int to) {
        for (int i = from; i < to; i++) {
            int a = x[i];
            int b = y[i];
            int d = b == 0 ? 3 : b;
            int at = i * RESULTS;
            whole[at + 0] = a + b;
            whole[at + 1] = a - b;
            whole[at + 2] = a * b;
            whole[at + 3] = -a;
            whole[at + 4] = a * -1;
            whole[at + 5] = a / d;
            whole[at + 6] = a % d;
            whole[at + 7] = a << b;
            whole[at + 8] = a >> b;
            whole[at + 9] = a >>> b;
            whole[at + 10] = a << 33 ^ a >> 65 ^ a >>> -1;
            whole[at + 11] = a & b | ~a ^ b;
            whole[at + 12] = Math.min(Math.min(b, -a), d);
            whole[at + 13] = Math.max(Math.max(b, (b - a) - b), d);
            whole[at + 14] = Math.abs(a);
            whole[at + 15] = Math.abs(a) < 0 ? 1 : 0;
            whole[at + 16] = a < b ? a : d;
            whole[at + 17] = a > 255 ? 255 : a < 0 ? 0 : a;
            whole[at + 18] = (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (a > b ? 16 : 0);
            whole[at + 19] = a * b + d;
            whole[at + 20] = (long) a * b;
            whole[at + 21] = (long) a * 3 + b;
            whole[at + 22] = (byte) a;
            whole[at + 23] = (short) a;
            whole[at + 24] = (char) a;
            real[at + 0] = (float) a;
            real[at + 1] = a;
        }
    }

    static void intsByConstants(int[] x, long[] whole, int from, int to) {
        for (int i = from; i < to; i++) {
            int a = x[i];
            int at = i * RESULTS;
            whole[at + 0] = a / 1;
            whole[at + 1] = a % 1;
            whole[at + 2] = a / -1;
            whole[at + 3] = a % -1;
            whole[at + 4] = a / 2;
            whole[at + 5] = a % 2;
            whole[at + 6] = a / -2;
            whole[at + 7] = a % -2;
            whole[at + 8] = a / 3;
            whole[at + 9] = a % 3;
            whole[at + 10] = a / 7;
            whole[at + 11] = a % 7;
            whole[at + 12] = a / -7;
            whole[at + 13] = a % -7;
            whole[at + 14] = a / 10;
            whole[at + 15] = a % 10;
            whole[at + 16] = a / 641;
            whole[at + 17] = a % 641;
            whole[at + 18] = a / 1024;
            whole[at + 19] = a % 1024;
            whole[at + 20] = a / -65_536;
            whole[at + 21] = a % -65_536;
            whole[at + 22] = a / 1_000_000_007;
            whole[at + 23] = a % 1_000_000_007;
            whole[at + 24] = a / Integer.MAX_VALUE;
            whole[at + 25] = a % Integer.MAX_VALUE;
            whole[at + 26] = a / Integer.MIN_VALUE;
            whole[at + 27] = a % Integer.MIN_VALUE;
        }
    }

    @GpuKernel(admit = {AdmissionHint.ALLOW_DIV_BY_ZERO, AdmissionHint.ALLOW_INTRINSIC_CALLS})
    static void longs(long[] x, long[] y, long[] whole, double[] real, int from, int to) {
        for (int i = from; i < to; i++) {
            long a = x[i];
            long b = y[i];
            long d = b == 0 ? 3 : b;
            int at = i * RESULTS;
            whole[at + 0] = a + b;
            whole[at + 1] = a - b;
            whole[at + 2] = a * b;
            whole[at + 3] = -a;
            whole[at + 4] = a * -1;
            whole[at + 5] = a / d;
            whole[at + 6] = a % d;
            whole[at + 7] = a << b;
            whole[at + 8] = a >> b;
            whole[at + 9] = a >>> b;
            whole[at + 10] = a << 33 ^ a >> 65 ^ a >>> -1;
            whole[at + 11] = a & b | ~a ^ b;
            whole[at + 12] = Math.min(Math.min(b, -a), d);
            whole[at + 13] = Math.max(Math.max(b, (b - a) - b), d);
            whole[at + 14] = Math.abs(a);
            whole[at + 15] = Math.abs(a) < 0 ? 1 : 0;
            whole[at + 16] = a < b ? a : d;
            whole[at + 17] = a > 255 ? 255 : a < 0 ? 0 : a;
            whole[at + 18] = (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (a > b ? 16 : 0);
            whole[at + 19] = a * b + d;
            whole[at + 20] = (int) a;
            real[at + 0] = (float) a;
            real[at + 1] = a;
        }
    }

    static void longsByConstants(long[] x, long[] whole, int from, int to) {
        for (int i = from; i < to; i++) {
            long a = x[i];
            int at = i * RESULTS;
            whole[at + 0] = a / 1;
            whole[at + 1] = a % 1;
            whole[at + 2] = a / -1;
            whole[at + 3] = a % -1;
            whole[at + 4] = a / 2;
            whole[at + 5] = a % 2;
            whole[at + 6] = a / -2;
            whole[at + 7] = a % -2;
            whole[at + 8] = a / 3;
            whole[at + 9] = a % 3;
            whole[at + 10] = a / 7;
            whole[at + 11] = a % 7;
            whole[at + 12] = a / -7;
            whole[at + 13] = a % -7;
            whole[at + 14] = a / 10;
            whole[at + 15] = a % 10;
            whole[at + 16] = a / (1L << 40);
            whole[at + 17] = a % (1L << 40);
            whole[at + 18] = a / -(1L << 33);
            whole[at + 19] = a % -(1L << 33);
            whole[at + 20] = a / 1_000_000_007;
            whole[at + 21] = a % 1_000_000_007;
            whole[at + 22] = a / -6_700_417_000_000_001L;
            whole[at + 23] = a % -6_700_417_000_000_001L;
            whole[at + 24] = a / Long.MAX_VALUE;
            whole[at + 25] = a % Long.MAX_VALUE;
            whole[at + 26] = a / Long.MIN_VALUE;
            whole[at + 27] = a % Long.MIN_VALUE;
        }
    }

    @GpuKernel(admit = {AdmissionHint.ALLOW_DIV_BY_ZERO, AdmissionHint.ALLOW_INTRINSIC_CALLS})
    static void floats(float[] x, float[] y, long[] whole, double[] real, int from, int to) {
        for (int i = from; i < to; i++) {
            float a = x[i];
            float b = y[i];
            int at = i * RESULTS;
            whole[at + 0] = (int) a;
            whole[at + 1] = (long) a;
            whole[at + 2] = (byte) a + (short) a + (char) a;
            whole[at + 3] = (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (a > b ? 16 : 0);
            whole[at + 4] = (!(a < b) ? 1 : 0) | (!(a >= b) ? 2 : 0);
            real[at + 0] = a + b;
            real[at + 1] = a - b;
            real[at + 2] = a * b;
            real[at + 3] = a / b;
            real[at + 4] = a % b;
            real[at + 5] = a % 0.1f;
            real[at + 6] = -a;
            real[at + 7] = 0f - a;
            real[at + 8] = a * b - b;
            real[at + 9] = Math.fma(a, b, -b);
            real[at + 10] = Math.abs(a);
            real[at + 11] = Math.min(a, b);
            real[at + 12] = Math.max(a, b);
            real[at + 13] = Math.max(a, -0.0f);
            real[at + 14] = Math.sqrt(a);
            real[at + 15] = a < b ? a : b;
            real[at + 16] = (float) Math.sqrt(a);
        }
    }

    @GpuKernel(admit = {AdmissionHint.ALLOW_DIV_BY_ZERO, AdmissionHint.ALLOW_INTRINSIC_CALLS})
    static void doubles(double[] x, double[] y, long[] whole, double[] real, int from, int to) {
        for (int i = from; i < to; i++) {
            double a = x[i];
            double b = y[i];
            int at = i * RESULTS;
            whole[at + 0] = (int) a;
            whole[at + 1] = (long) a;
            whole[at + 2] = (byte) a + (short) a + (char) a;
            whole[at + 3] = (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (a > b ? 16 : 0);
            whole[at + 4] = (!(a < b) ? 1 : 0) | (!(a >= b) ? 2 : 0);
            real[at + 0] = a + b;
            real[at + 1] = a - b;
            real[at + 2] = a * b;
            real[at + 3] = a / b;
            real[at + 4] = a % b;
            real[at + 5] = a % 0.1;
            real[at + 6] = -a;
            real[at + 7] = 0.0 - a;
            real[at + 8] = a * b - b;
            real[at + 9] = Math.fma(a, b, -b);
            real[at + 10] = Math.abs(a);
            real[at + 11] = Math.min(a, b);
            real[at + 12] = Math.max(a, b);
            real[at + 13] = Math.max(a, -0.0);
            real[at + 14] = Math.sqrt(a);
            real[at + 15] = a < b ? a : b;
            real[at + 16] = (float) a;
        }
    }

    static final int[][] INTS = new int[2][PAIRS];
    static final long[][] LONGS = new long[2][PAIRS];
    static final float[][] FLOATS = new float[2][PAIRS];
    static final double[][] DOUBLES = new double[2][PAIRS];

    /** Every pair of edges, and then random operands of all sizes. */
    @GpuExclude
    static void chooseOperands() {
        Random random = new Random(5);
        int edges = WHOLE_EDGES.length;
        for (int i = 0; i < PAIRS; i++) {
            for (int side = 0; side < 2; side++) {
                int edge = side == 0 ? i % edges : i / edges;
                boolean chosen = i < edges * edges;
                LONGS[side][i] = chosen ? WHOLE_EDGES[edge] : random.nextLong() >> random.nextInt(64);
                int exponent = i % 4 == 0 ? random.nextInt(2100) - 1075 : random.nextInt(140) - 70;
                DOUBLES[side][i] = chosen ? REAL_EDGES[edge] : Math.scalb(random.nextDouble() - 0.5, exponent);
                INTS[side][i] = (int) LONGS[side][i];
                FLOATS[side][i] = (float) DOUBLES[side][i];
            }
        }
    }

    static void run(String kernel, long[] whole, double[] real, int from, int to) {
        switch (kernel) {
            case "ints" -> ints(INTS[0], INTS[1], whole, real, from, to);
            case "intsByConstants" -> intsByConstants(INTS[0], whole, from, to);
            case "longs" -> longs(LONGS[0], LONGS[1], whole, real, from, to);
            case "longsByConstants" -> longsByConstants(LONGS[0], whole, from, to);
            case "floats" -> floats(FLOATS[0], FLOATS[1], whole, real, from, to);
            default -> doubles(DOUBLES[0], DOUBLES[1], whole, real, from, to);
        }
    }

    @GpuExclude
    static int differences(String kernel) {
        long[][] whole = new long[2][PAIRS * RESULTS];
        double[][] real = new double[2][PAIRS * RESULTS];
        run(kernel, whole[0], real[0], 0, PAIRS);
        for (int i = 0; i < PAIRS; i++) run(kernel, whole[1], real[1], i, i + 1);
        int count = 0;
        for (int at = 0; at < PAIRS * RESULTS; at++) {
            if (whole[0][at] == whole[1][at] && Double.compare(real[0][at], real[1][at]) == 0) continue;
            if (++count > 10) continue;
            int i = at / RESULTS;
            System.out.println(kernel + " result " + at % RESULTS + " of " + LONGS[0][i] + ", " + LONGS[1][i] + " or "
                    + DOUBLES[0][i] + ", " + DOUBLES[1][i] + ": device " + whole[0][at] + " " + real[0][at]
                    + ", interpreter " + whole[1][at] + " " + real[1][at]);
        }
        return count;
    }

    public static void main(String[] kernels) {
        chooseOperands();
        int count = 0;
        for (String kernel : kernels) count += differences(kernel);
        System.out.println(count + " differences");
    }
}
