import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Makes the arrays, buffers and cells of a nest, and keeps them all, so that a stray store shows wherever it lands. */
final class NestMemory {
    static final int BUFFER_KINDS = 6;

    private static final int PERIOD = 4099;
    private static final double[] CORNERS = {0.0, -0.0, -2, Double.NaN, Double.POSITIVE_INFINITY, Double.MIN_VALUE};
    private static final List<Class<?>> TYPES = List.of(double.class, float.class, long.class, int.class, short.class,
            char.class, byte.class, boolean.class);
    private static final int[] BYTES = {8, 4, 8, 4, 2, 2, 1, 1};
    /** For each type, the values that arrays are filled from. */
    private static final Map<Class<?>, Object> VALUES = new HashMap<>();

    private record TypedBuffer(Buffer buffer, Operand operand) {}

    private final List<Object> arrays = new ArrayList<>();
    private final List<TypedBuffer> buffers = new ArrayList<>();
    private final List<GridCell> cells = new ArrayList<>();
    private final List<Object[]> tables = new ArrayList<>();
    private final Map<Object, Integer> rowNumbers = new IdentityHashMap<>();

    // The reals differ in size, so that a sum in another order has other bits, and are small, so that few overflow.
    static {
        Random random = new Random(1);
        for (Class<?> type : TYPES) VALUES.put(type, Array.newInstance(type, PERIOD));
        for (int i = 0; i < PERIOD; i++) {
            double real = Math.scalb(random.nextDouble() - 0.5, -random.nextInt(4));
            long whole = random.nextLong() >> (random.nextInt(16) == 0 ? random.nextInt(64) : 0);
            Array.set(VALUES.get(double.class), i, real);
            Array.set(VALUES.get(float.class), i, (float) real);
            Array.set(VALUES.get(long.class), i, whole);
            Array.set(VALUES.get(int.class), i, (int) whole);
            Array.set(VALUES.get(short.class), i, (short) whole);
            Array.set(VALUES.get(char.class), i, (char) whole);
            Array.set(VALUES.get(byte.class), i, (byte) whole);
            Array.set(VALUES.get(boolean.class), i, whole > 0);
        }
    }

    static Class<?> typeOf(Operand operand) {
        for (Class<?> type : TYPES) {
            if (type.getName().equals(operand.type())) return type;
        }
        throw new AssertionError(operand);
    }

    /** Takes in a new array, table or cell, with all that it holds. */
    <T> T add(T made) {
        if (made instanceof GridCell cell) {
            cells.add(cell);
            return made;
        }
        rowNumbers.put(made, rowNumbers.size());
        if (made instanceof Object[] table) {
            if (!(table instanceof GridCell[])) tables.add(table);
            for (Object element : table) add(element);
        } else {
            arrays.add(made instanceof ArrayHolder holder ? holder.array() : made);
        }
        return made;
    }

    /** One that wraps an array, or a view of direct or heap bytes, in either order or at an odd address. */
    Buffer buffer(Operand operand, int length, int kind) {
        Class<?> type = typeOf(operand);
        if (kind == 0) return wrap(operand, add(Array.newInstance(type, length)));
        int start = kind == 5 ? 1 : 0;
        int size = length * BYTES[TYPES.indexOf(type)];
        ByteBuffer bytes = kind == 3 || kind == 4 ? ByteBuffer.allocate(size) : ByteBuffer.allocateDirect(start + size);
        // In another order than its segment's, the digest would see the bits of a NaN.
        boolean isReversed = kind % 2 == 0 && operand.storage() != Operand.Storage.SEGMENT;
        bytes = bytes.slice(start, size).order(isReversed ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        Buffer buffer = type == byte.class ? bytes
                : (Buffer) invoke(ByteBuffer.class, "as".concat(operand.bufferName()), bytes);
        buffers.add(new TypedBuffer(buffer, operand));
        return buffer;
    }

    static Buffer wrap(Operand operand, Object array) {
        return (Buffer) invoke(bufferClass(operand), "wrap", null, array);
    }

    static Buffer readOnly(Operand operand, Buffer buffer) {
        return (Buffer) invoke(bufferClass(operand), "asReadOnlyBuffer", buffer);
    }

    private static Class<?> bufferClass(Operand operand) {
        try {
            return Class.forName("java.nio.".concat(operand.bufferName()));
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    private static Object invoke(Class<?> holder, String name, Object receiver, Object... arguments) {
        Class<?>[] types = new Class<?>[arguments.length];
        for (int i = 0; i < types.length; i++) types[i] = arguments[i].getClass();
        try {
            return holder.getMethod(name, types).invoke(receiver, arguments);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Gives every element a new value. It stores no reference, so all that is known of the tables stays true. */
    void refill(Random random, boolean withCorners) {
        for (Object array : arrays) fill(array, random, withCorners);
        for (TypedBuffer typed : buffers) {
            Object array = Array.newInstance(typeOf(typed.operand), typed.buffer.capacity());
            fill(array, random, withCorners);
            invoke(bufferClass(typed.operand), "put", typed.buffer.duplicate(), array);
        }
        double[] reals = (double[]) VALUES.get(double.class);
        long[] wholes = (long[]) VALUES.get(long.class);
        int at = random.nextInt(PERIOD);
        for (GridCell cell : cells) {
            at = (at + 1) % PERIOD;
            cell.set(reals[at], wholes[at]);
        }
    }

    private static void fill(Object array, Random random, boolean withCorners) {
        int length = Array.getLength(array);
        for (int done = 0; done < length; done += PERIOD / 2) {
            System.arraycopy(VALUES.get(array.getClass().componentType()), random.nextInt(PERIOD / 2), array, done,
                    Math.min(PERIOD / 2, length - done));
        }
        if (!withCorners || length == 0) return;
        double corner = CORNERS[random.nextInt(CORNERS.length)];
        int at = random.nextInt(length);
        if (array instanceof double[] doubles) doubles[at] = corner;
        if (array instanceof float[] floats) floats[at] = (float) corner;
        if (array instanceof long[] longs) longs[at] = (long) corner;
        if (array instanceof int[] ints) ints[at] = (int) corner;
    }

    /** A hash of every element, and of which row is where. Every NaN hashes alike. */
    long digest() {
        long hash = 0;
        for (Object array : arrays) hash = mix(hash, digest(array));
        for (TypedBuffer typed : buffers) {
            Object array = Array.newInstance(typeOf(typed.operand), typed.buffer.capacity());
            invoke(bufferClass(typed.operand), "get", typed.buffer.duplicate(), array);
            hash = mix(hash, digest(array));
        }
        for (GridCell cell : cells) hash = mix(hash, cell.digest());
        for (Object[] table : tables) {
            for (Object row : table) hash = mix(hash, rowNumbers.getOrDefault(row, -1));
        }
        return hash;
    }

    // In the library's hash of reals, two wrong signs cancel.
    private static long digest(Object array) {
        long hash = 0;
        if (array instanceof double[] doubles) {
            for (double value : doubles) hash = (hash ^ hash >>> 32) * 1_000_003 + Double.doubleToLongBits(value);
        } else if (array instanceof float[] floats) {
            for (float value : floats) hash = (hash ^ hash >>> 32) * 1_000_003 + Float.floatToIntBits(value);
        } else {
            hash = Arrays.deepHashCode(new Object[] {array});
        }
        return hash;
    }

    private static long mix(long hash, long value) {
        return (hash ^ hash >>> 32) * 1_000_003 + value;
    }
}
