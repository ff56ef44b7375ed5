import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Random;

/** Calls a kernel of TileWriter's on fresh arrays, and prints all that a program could observe. */
abstract class TileDriver {
    enum Flaw { NONE, ALIASED, SHORT_INPUT, SHORT_OUTPUT }

    // A prime, so that no stride finds the same values again.
    private static final int PERIOD = 4099;

    private static Random random;

    static void seed(long seed) {
        random = new Random(seed);
    }

    /** The lengths are those of a, b and c, and the numbers are the other arguments. */
    static void call(Class<?> holder, String name, Flaw flaw, int[] lengths, int... numbers) {
        Method kernel = null;
        for (Method method : holder.getDeclaredMethods()) kernel = method.getName().equals(name) ? method : kernel;
        if (flaw == Flaw.ALIASED) lengths[0] = Math.max(lengths[0], lengths[2]);
        if (flaw == Flaw.SHORT_INPUT) lengths[0] -= lengths[0] / 3;
        if (flaw == Flaw.SHORT_OUTPUT) lengths[2] -= lengths[2] / 3;
        Object[] arguments = new Object[3 + numbers.length];
        for (int i = 0; i < 3; i++) arguments[i] = array(kernel.getParameterTypes()[i].componentType(), lengths[i]);
        if (flaw == Flaw.ALIASED) arguments[2] = arguments[0];
        for (int i = 0; i < numbers.length; i++) arguments[3 + i] = numbers[i];
        Object outcome;
        try {
            outcome = kernel.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            outcome = e.getCause();
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
        System.out.println(new StringBuilder(name).append(' ').append(flaw).append(Arrays.toString(numbers))
                .append(": ").append(outcome).append(' ').append(Arrays.deepHashCode(new Object[] {arguments[2]})));
    }

    /** The floats differ widely in size, so that a sum in another order has other bits. */
    private static Object array(Class<?> type, int length) {
        Object array = Array.newInstance(type, length);
        for (int i = 0; i < Math.min(length, PERIOD); i++) {
            long bits = random.nextLong();
            double number = Math.scalb((double) bits, (int) (bits & 7) - 66);
            if (array instanceof double[] doubles) doubles[i] = number;
            if (array instanceof float[] floats) floats[i] = (float) number;
            if (array instanceof long[] longs) longs[i] = bits;
            if (array instanceof int[] ints) ints[i] = (int) bits;
            if (array instanceof short[] shorts) shorts[i] = (short) bits;
            if (array instanceof char[] chars) chars[i] = (char) bits;
            if (array instanceof byte[] bytes) bytes[i] = (byte) bits;
        }
        for (int done = PERIOD; done < length; done *= 2) {
            System.arraycopy(array, 0, array, done, Math.min(done, length - done));
        }
        return array;
    }
}
