// compiles: IntrinsicCorners.onDoubles IntrinsicCorners.onLongs IntrinsicCorners.onMemory IntrinsicCorners.onText
// Methods that the compiler replaces with instructions, on the values where an instruction and Java disagree.
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

public class IntrinsicCorners {
    static final double[] DOUBLES = {0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -7.25, 4.9e-324, 0x1p31, -0x1p31 - 1, 0x1p63, 1e300,
        Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
    static final long[] LONGS = {0, 1, -1, 31, 32, 64, 0x80, 0xffff, Integer.MIN_VALUE, Integer.MAX_VALUE, 0x100000000L,
        Long.MIN_VALUE, Long.MAX_VALUE};
    static final String[] TEXTS = {"", "a", "ab", "b", "gr\u00fc\u00dfe", "\u0100", "\u4e16\u754c a",
        "the quick brown fox jumps over the lazy dog", "the quick brown fox jumps over the lazy cat",
        "the quick brown fox jumps over the lazy \u732b", "fox"};
    static final VarHandle SHORTS = MethodHandles.arrayElementVarHandle(short[].class);
    static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    static long mix(double... values) {
        return Arrays.hashCode(values);
    }

    static long mix(long... values) {
        return Arrays.hashCode(values);
    }

    static long onDoubles(double x, double y) {
        float f = (float) x;
        float g = (float) y;
        return mix(Math.min(x, y), Math.max(x, y), Math.min(f, g), Math.max(f, g), Math.abs(x), Math.sqrt(x), Math.floor(x),
                Math.ceil(x), Math.rint(x), Math.fma(x, y, -x), Math.fma(f, g, 1f), x % y, f % g, Math.signum(x))
                + mix((int) x, (long) x, (int) f, (long) f, Math.round(x), Math.round(f), Double.compare(x, y),
                        Float.floatToIntBits(f), x < y ? 1 : 0, x >= y ? 1 : 0);
    }

    static long onLongs(long x, long y) {
        int i = (int) x;
        int j = (int) y;
        long quotients = j == 0 ? 0 : mix(x / y, x % y, i / j, i % j, Math.floorMod(i, j), Math.floorDiv(x, y));
        return quotients + mix(x << y, x >> y, x >>> y, i << j, i >>> j, Math.abs(i), Math.multiplyHigh(x, y),
                Long.bitCount(x), Integer.bitCount(i), Long.numberOfLeadingZeros(x), Integer.numberOfLeadingZeros(i),
                Long.numberOfTrailingZeros(x), Integer.numberOfTrailingZeros(i), Long.reverseBytes(x),
                Integer.reverseBytes(i), Long.compareUnsigned(x, y), (long) (float) x, (char) i, (short) i);
    }

    static long onMemory(long x, int at) {
        short[] shorts = {(short) x, -1, 3};
        byte[] bytes = new byte[16];
        long digest = (short) SHORTS.getAndAdd(shorts, 0, (short) at) + (SHORTS.compareAndSet(shorts, 1, (short) x, (short) 9) ? 1 : 0);
        Object[] copy = (Object[]) Array.newInstance(String.class, 2);
        try {
            WORDS.set(bytes, at, x);
            System.arraycopy(bytes, 0, bytes, at, 8);
            System.arraycopy(new Object[] {"text", x == 1 ? (Object) x : "more"}, 0, copy, 0, 2);
        } catch (IndexOutOfBoundsException | ArrayStoreException e) {
            digest += e.getClass().getName().length();
        }
        return digest + mix(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(3), Arrays.hashCode(bytes),
                Arrays.hashCode(shorts), Arrays.hashCode(copy), Arrays.mismatch(bytes, new byte[at & 15]));
    }

    static long onText(String x, String y) {
        return mix(x.equals(y) ? 1 : 0, x.compareTo(y), x.indexOf(y), x.indexOf('o'), x.indexOf(0x100), x.lastIndexOf(y),
                (x + y).hashCode(), x.startsWith(y) ? 1 : 0, Arrays.hashCode(x.toCharArray()),
                new String(y.toCharArray()).hashCode(), Arrays.hashCode(x.getBytes(StandardCharsets.UTF_8)),
                new StringBuilder(x).append(y).append('.').reverse().toString().hashCode(), x.toUpperCase().length());
    }

    public static void main(String[] args) {
        for (int round = 0; round < 100; round++) {
            long[] digests = new long[4];
            for (double x : DOUBLES) {
                for (double y : DOUBLES) digests[0] = digests[0] * 31 + onDoubles(x, y);
            }
            for (long x : LONGS) {
                for (long y : LONGS) digests[1] = digests[1] * 31 + onLongs(x, y);
                for (int at = -1; at < 10; at++) digests[2] = digests[2] * 31 + onMemory(x, at);
            }
            for (String x : TEXTS) {
                for (String y : TEXTS) digests[3] = digests[3] * 31 + onText(x, y);
            }
            if (round % 33 == 0) System.out.println(Arrays.toString(digests));
        }
    }
}
