import craton.gpu.GpuExclude;
import java.util.Arrays;
import java.util.Random;

/**
 * Loops that call every function of Math, and the bit functions of the boxes. Takes a number of rounds and the names of
 * loops, and prints for each loop a checksum of each of its columns of results.
 */
public class EveryFunction {
    static final int COLUMNS = 32;
    static final int PAIRS = 3001;

    static final long[] WHOLE_EDGES = {
        0, 1, -1, 2, -7, 31, 32, 64, 1074, -1074, -2098, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, Long.MAX_VALUE,
        Long.MIN_VALUE
    };
    static final double[] REAL_EDGES = {
        0, -0.0, 1, -1, 2, -3, 0.5, -0.5, 2.5, 0.49999999999999994, 0x1p52 + 1, 0x1p23 + 1, 0x1p31, -0x1p63, 1000, 710,
        -740, Math.PI, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE,
        -Double.MIN_NORMAL, Double.MAX_VALUE, -Float.MIN_VALUE, Float.MIN_NORMAL, Float.MAX_VALUE
    };

    static long bits(double value) {
        return Double.doubleToLongBits(value);
    }

    static long bits(float value) {
        return Float.floatToIntBits(value);
    }

    static void doubles(long[] x, long[] y, long[] out) {
        for (int i = 0; i < x.length; i++) {
            double a = Double.longBitsToDouble(x[i]);
            double b = Double.longBitsToDouble(y[i]);
            int at = i * COLUMNS;
            out[at + 0] = bits(Math.abs(a));
            out[at + 1] = bits(Math.signum(a));
            out[at + 2] = bits(Math.ulp(a));
            out[at + 3] = bits(Math.nextUp(a));
            out[at + 4] = bits(Math.nextDown(a));
            out[at + 5] = bits(Math.min(a, b));
            out[at + 6] = bits(Math.max(a, b));
            out[at + 7] = bits(Math.fma(a, b, a));
            out[at + 8] = bits(Math.copySign(a, b == b ? b : 1));
            out[at + 9] = bits(Math.nextAfter(a, Double.longBitsToDouble(y[i])));
            out[at + 10] = bits(Math.scalb(a, (int) y[i] >> (i & 31)));
            out[at + 11] = bits(a % b);
            out[at + 12] = bits(Double.sum(a, b));
            out[at + 13] = bits(Double.min(a, b));
            out[at + 14] = bits(Double.max(a, b));
            out[at + 15] = Math.round(a);
            out[at + 16] = Math.getExponent(a);
            out[at + 17] = Double.compare(a, b);
            out[at + 18] = Double.hashCode(a);
            out[at + 19] = (Double.isNaN(a) ? 1 : 0) | (Double.isInfinite(a) ? 2 : 0) | (Double.isFinite(a) ? 4 : 0);
            out[at + 20] = bits(Math.floor(a));
            out[at + 21] = bits(Math.ceil(a));
            out[at + 22] = bits(Math.rint(a));
            out[at + 23] = bits(Math.sqrt(a));
            out[at + 24] = bits(Math.toRadians(a));
            out[at + 25] = bits(Math.toDegrees(a));
            out[at + 26] = bits(Math.IEEEremainder(a, b));
            out[at + 27] = bits(StrictMath.rint(b));
            out[at + 28] = bits(StrictMath.copySign(a, b));
            out[at + 29] = a == a ? Double.doubleToRawLongBits(a) : 0;
        }
    }

    static void floats(long[] x, long[] y, long[] out) {
        for (int i = 0; i < x.length; i++) {
            float a = (float) Double.longBitsToDouble(x[i]);
            float b = (float) Double.longBitsToDouble(y[i]);
            int at = i * COLUMNS;
            out[at + 0] = bits(Math.abs(a));
            out[at + 1] = bits(Math.signum(a));
            out[at + 2] = bits(Math.ulp(a));
            out[at + 3] = bits(Math.nextUp(a));
            out[at + 4] = bits(Math.nextDown(a));
            out[at + 5] = bits(Math.min(a, b));
            out[at + 6] = bits(Math.max(a, b));
            out[at + 7] = bits(Math.fma(a, b, a));
            out[at + 8] = bits(Math.copySign(a, b == b ? b : 1));
            out[at + 9] = bits(Math.nextAfter(a, Double.longBitsToDouble(y[i])));
            out[at + 10] = bits(Math.scalb(a, (int) y[i] >> (i & 31)));
            out[at + 11] = bits(a % b);
            out[at + 12] = bits(Float.sum(a, b));
            out[at + 13] = bits(Float.min(a, b));
            out[at + 14] = bits(Float.max(a, b));
            out[at + 15] = Math.round(a);
            out[at + 16] = Math.getExponent(a);
            out[at + 17] = Float.compare(a, b);
            out[at + 18] = Float.hashCode(a);
            out[at + 19] = (Float.isNaN(a) ? 1 : 0) | (Float.isInfinite(a) ? 2 : 0) | (Float.isFinite(a) ? 4 : 0);
            out[at + 20] = a == a ? Float.floatToRawIntBits(a) : 0;
            out[at + 21] = bits(Float.intBitsToFloat((int) x[i]));
        }
    }

    static void ints(long[] x, long[] y, long[] out) {
        for (int i = 0; i < x.length; i++) {
            int a = (int) x[i];
            int b = (int) y[i];
            int divisor = b == 0 ? 3 : b;
            int at = i * COLUMNS;
            out[at + 0] = Math.abs(a);
            out[at + 1] = Math.min(a, b);
            out[at + 2] = Math.max(a, b);
            out[at + 3] = Math.floorDiv(a, divisor);
            out[at + 4] = Math.floorMod(a, divisor);
            out[at + 5] = Math.floorDiv(a, -7);
            out[at + 6] = Math.floorMod(a, 16);
            out[at + 7] = Integer.bitCount(a);
            out[at + 8] = Integer.numberOfLeadingZeros(a);
            out[at + 9] = Integer.numberOfTrailingZeros(a);
            out[at + 10] = Integer.highestOneBit(a);
            out[at + 11] = Integer.lowestOneBit(a);
            out[at + 12] = Integer.reverse(a);
            out[at + 13] = Integer.reverseBytes(a);
            out[at + 14] = Integer.signum(a);
            out[at + 15] = Integer.hashCode(a);
            out[at + 16] = Integer.rotateLeft(a, b);
            out[at + 17] = Integer.rotateRight(a, b);
            out[at + 18] = Integer.compare(a, b);
            out[at + 19] = Integer.compareUnsigned(a, b);
            out[at + 20] = Integer.min(a, b);
            out[at + 21] = Integer.max(a, b);
            out[at + 22] = Integer.sum(a, b);
            out[at + 23] = Integer.divideUnsigned(a, divisor);
            out[at + 24] = Integer.remainderUnsigned(a, divisor);
            out[at + 25] = Math.multiplyFull(a, b);
            out[at + 26] = Integer.toUnsignedLong(a);
        }
    }

    static void longs(long[] x, long[] y, long[] out) {
        for (int i = 0; i < x.length; i++) {
            long a = x[i];
            long b = y[i];
            long divisor = b == 0 ? 3 : b;
            int at = i * COLUMNS;
            out[at + 0] = Math.abs(a);
            out[at + 1] = Math.min(a, b);
            out[at + 2] = Math.max(a, b);
            out[at + 3] = Math.floorDiv(a, divisor);
            out[at + 4] = Math.floorMod(a, divisor);
            out[at + 5] = Math.floorDiv(a, -7);
            out[at + 6] = Math.floorMod(a, 16);
            out[at + 7] = Long.bitCount(a);
            out[at + 8] = Long.numberOfLeadingZeros(a);
            out[at + 9] = Long.numberOfTrailingZeros(a);
            out[at + 10] = Long.highestOneBit(a);
            out[at + 11] = Long.lowestOneBit(a);
            out[at + 12] = Long.reverse(a);
            out[at + 13] = Long.reverseBytes(a);
            out[at + 14] = Long.signum(a);
            out[at + 15] = Long.hashCode(a);
            out[at + 16] = Long.rotateLeft(a, (int) b);
            out[at + 17] = Long.rotateRight(a, (int) b);
            out[at + 18] = Long.compare(a, b);
            out[at + 19] = Long.compareUnsigned(a, b);
            out[at + 20] = Long.min(a, b);
            out[at + 21] = Long.max(a, b);
            out[at + 22] = Long.sum(a, b);
            out[at + 23] = Long.divideUnsigned(a, divisor);
            out[at + 24] = Long.remainderUnsigned(a, divisor);
            out[at + 25] = Math.multiplyHigh(a, b);
            out[at + 26] = Math.floorDiv(a, (int) b | 1);
            out[at + 27] = Math.floorMod(a, (int) b | 1);
        }
    }

    /** Nothing here overflows. */
    static void exacts(long[] x, long[] y, long[] out) {
        for (int i = 0; i < x.length; i++) {
            int a = (int) x[i] >> 16;
            int b = (int) y[i] >> 16;
            long p = x[i] >> 32;
            long q = y[i] >> 32;
            int at = i * COLUMNS;
            out[at + 0] = Math.addExact(a, b);
            out[at + 1] = Math.subtractExact(a, b);
            out[at + 2] = Math.multiplyExact(a, b);
            out[at + 3] = Math.incrementExact(a);
            out[at + 4] = Math.decrementExact(a);
            out[at + 5] = Math.negateExact(a);
            out[at + 6] = Math.absExact(a);
            out[at + 7] = Math.addExact(p, q);
            out[at + 8] = Math.subtractExact(p, q);
            out[at + 9] = Math.multiplyExact(p, q);
            out[at + 10] = Math.incrementExact(p);
            out[at + 11] = Math.decrementExact(p);
            out[at + 12] = Math.negateExact(p);
            out[at + 13] = Math.absExact(p);
            out[at + 14] = Math.multiplyExact(p, b);
            out[at + 15] = Math.toIntExact(p);
        }
    }

    static void exponentials(long[] x, long[] y, long[] out) {
        for (int i = 0; i < x.length; i++) {
            double a = Double.longBitsToDouble(x[i]);
            double b = Double.longBitsToDouble(y[i]);
            int at = i * COLUMNS;
            out[at + 0] = bits(Math.exp(a));
            out[at + 1] = bits(Math.expm1(a));
            out[at + 2] = bits(Math.log(a));
            out[at + 3] = bits(Math.log10(a));
            out[at + 4] = bits(Math.log1p(a));
            out[at + 5] = bits(Math.cbrt(a));
            out[at + 6] = bits(Math.sinh(a));
            out[at + 7] = bits(Math.cosh(a));
            out[at + 8] = bits(Math.tanh(a));
        }
    }

    static void powers(long[] x, long[] y, long[] out) {
        for (int i = 0; i < x.length; i++) {
            double a = Double.longBitsToDouble(x[i]);
            double b = Double.longBitsToDouble(y[i]);
            int at = i * COLUMNS;
            out[at + 0] = bits(Math.pow(a, b));
            out[at + 1] = bits(Math.pow(a, 2));
            out[at + 2] = bits(Math.pow(a, 0.5));
            out[at + 3] = bits(Math.pow(a, -3));
            out[at + 4] = bits(Math.pow(10, b));
            out[at + 5] = bits(Math.hypot(a, b));
        }
    }

    static void angles(long[] x, long[] y, long[] out) {
        for (int i = 0; i < x.length; i++) {
            double a = Double.longBitsToDouble(x[i]);
            double b = Double.longBitsToDouble(y[i]);
            double angle = Math.abs(a) < 0x1p40 || Double.isInfinite(a) ? a : Double.NaN;
            int at = i * COLUMNS;
            out[at + 0] = bits(Math.sin(angle));
            out[at + 1] = bits(Math.cos(angle));
            out[at + 2] = bits(Math.tan(angle));
            out[at + 3] = bits(Math.asin(a));
            out[at + 4] = bits(Math.acos(a));
            out[at + 5] = bits(Math.atan(a));
            out[at + 6] = bits(Math.atan2(a, b));
        }
    }

    /** The CPU has to take the few iterations that overflow. */
    static void overflows(long[] x, long[] y, long[] out) {
        for (int i = 0; i < x.length; i++) {
            try {
                out[i * COLUMNS] = Math.addExact(i % 1000 == 999 ? Long.MAX_VALUE : x[i] >> 2, y[i] >>> 2 | 1);
            } catch (ArithmeticException overflow) {
                out[i * COLUMNS] = -1;
            }
        }
    }

    /** And the few whose angle is huge. */
    static void hugeAngles(long[] x, long[] y, long[] out) {
        for (int i = 0; i < x.length; i++) {
            out[i * COLUMNS] = bits(Math.sin(i % 1000 == 999 ? 1e22 * i : x[i] >> 40));
        }
    }

    /** Every pair of edges, and then random bits, small integers and doubles of a modest size. */
    @GpuExclude
    static long[] operands(int side) {
        long[] edges = Arrays.copyOf(WHOLE_EDGES, WHOLE_EDGES.length + REAL_EDGES.length);
        for (int i = 0; i < REAL_EDGES.length; i++) {
            edges[WHOLE_EDGES.length + i] = bits(REAL_EDGES[i]);
        }
        Random random = new Random(side);
        long[] values = new long[PAIRS];
        for (int i = 0; i < PAIRS; i++) {
            if (i < edges.length * edges.length) {
                values[i] = edges[side == 0 ? i % edges.length : i / edges.length];
            } else if (i % 4 == 0) {
                values[i] = random.nextLong() >> random.nextInt(2) * random.nextInt(64);
            } else {
                values[i] = bits(Math.scalb(random.nextDouble() * 2 - 1, random.nextInt(16) - 6));
            }
        }
        return values;
    }

    static void run(String loop, long[] x, long[] y, long[] out) {
        switch (loop) {
            case "doubles" -> doubles(x, y, out);
            case "floats" -> floats(x, y, out);
            case "ints" -> ints(x, y, out);
            case "longs" -> longs(x, y, out);
            case "exacts" -> exacts(x, y, out);
            case "exponentials" -> exponentials(x, y, out);
            case "powers" -> powers(x, y, out);
            case "angles" -> angles(x, y, out);
            case "overflows" -> overflows(x, y, out);
            case "hugeAngles" -> hugeAngles(x, y, out);
            default -> throw new IllegalArgumentException(loop);
        }
    }

    @GpuExclude
    static void print(String loop, long[] out) {
        for (int column = 0; column < COLUMNS; column++) {
            long sum = 0;
            for (int at = column; at < out.length; at += COLUMNS) {
                sum = (sum ^ sum >>> 32) * 1_000_003 + out[at];
            }
            System.out.println(loop + " " + column + " " + Long.toHexString(sum));
        }
    }

    public static void main(String[] args) {
        long[] x = operands(0);
        long[] y = operands(1);
        for (String loop : Arrays.asList(args).subList(1, args.length)) {
            long[] out = new long[PAIRS * COLUMNS];
            for (int round = Integer.parseInt(args[0]); round > 0; round--) {
                run(loop, x, y, out);
            }
            print(loop, out);
        }
    }
}
