import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Random;

/** The data of the methods that VectorGenerator writes, and the calls that make them hot and then surprise them. */
public class VectorDriver {
    interface Method {
        /** What a method does only if it is told to be `rare` is unknown to its compiled code. */
        long call(int trips, int start, boolean rare);
    }

    static final int LENGTH = 512;
    static final byte[] bytes = new byte[8 * LENGTH], bytesOut = new byte[LENGTH];
    static final short[] shorts = new short[LENGTH], shortsOut = new short[LENGTH];
    static final int[] ints = new int[LENGTH], intsOut = new int[LENGTH];
    static final long[] longs = new long[LENGTH], longsOut = new long[LENGTH];
    static final float[] floats = new float[LENGTH], floatsOut = new float[LENGTH];
    static final double[] doubles = new double[LENGTH], doublesOut = new double[LENGTH];
    static final boolean[] flags = new boolean[LENGTH], flagsOut = new boolean[LENGTH];
    static final char[] chars = new char[LENGTH];
    static final int[] places = new int[LENGTH];
    static Object kept;

    static {
        Random random = new Random(1);
        long[] edges = {0, 1, -1, 127, -128, 32767, -32768, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE};
        double[] special = {0, -0.0, Double.NaN, 1 / 0.0, -1 / 0.0, 1e-40, 3e9, -1e19, 0.5, 300};
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (random.nextInt(4) == 0 ? edges[random.nextInt(5)] : random.nextInt());
        for (int i = 0; i < LENGTH; i++) {
            longs[i] = random.nextInt(4) == 0 ? edges[random.nextInt(edges.length)] : random.nextLong() >> random.nextInt(64);
            ints[i] = (int) longs[i];
            shorts[i] = (short) longs[i];
            chars[i] = (char) longs[i];
            doubles[i] = random.nextInt(40) == 0 ? special[random.nextInt(special.length)] : random.nextGaussian() * 20;
            floats[i] = (float) doubles[i];
            flags[i] = random.nextBoolean();
            places[i] = random.nextInt(64);
        }
    }

    static long bits(double value) {
        return Double.doubleToLongBits(value);
    }

    static long bits(long value) {
        return value;
    }

    /** Of the first elements of one of the arrays that take results. */
    static long digest(Object array, int count) {
        long digest = 0;
        for (int i = 0; i < count; i++) {
            digest = digest * 31 + (array == bytesOut ? bytesOut[i] : array == shortsOut ? shortsOut[i]
                    : array == intsOut ? intsOut[i] : array == longsOut ? longsOut[i] : array == floatsOut ? bits(floatsOut[i])
                    : array == doublesOut ? bits(doublesOut[i]) : flagsOut[i] ? 1 : 0);
        }
        return digest;
    }

    private static long callOften(Method method, int times) {
        long digest = 0;
        for (int i = 0; i < times; i++) digest = digest * 31 + method.call(1 + i % 2, i * 7 % 200, false);
        return digest;
    }

    static void run(String name, Method method) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long digest = callOften(method, 800);
        long before = threads.getCurrentThreadAllocatedBytes();
        digest += callOften(method, 100);
        // Less than any one vector for each call.
        if (threads.getCurrentThreadAllocatedBytes() - before < 100 * 16) System.err.println(name + " allocates nothing");
        System.out.println(name + " " + digest + " " + method.call(5, 3, true));
        try {
            System.out.println(name + " " + method.call(40, LENGTH - 90, false));
        } catch (IndexOutOfBoundsException e) {
            System.out.println(name + " " + e.getMessage());
        }
    }
}
