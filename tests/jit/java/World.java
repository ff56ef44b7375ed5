import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntUnaryOperator;

/** The classes and the state that generated methods work on, and the calls that make them hot and then surprise them. */
abstract class World {
    interface Shape {
        int area(int scale);

        default long label() {
            return area(1) * 31L;
        }
    }

    record Square(int side) implements Shape {
        public int area(int scale) {
            return side * side * scale;
        }
    }

    record Slice(int parts) implements Shape {
        public int area(int scale) {
            return 360 * parts / scale;
        }

        public long label() {
            return ++counter;
        }
    }

    static class Node implements Shape {
        int i;
        long l;
        double d;
        byte b;
        volatile char c;
        Node next;
        int[] data;

        Node(int i, Node next) {
            this.i = i;
            this.next = next;
        }

        public int area(int scale) {
            return i + scale;
        }

        synchronized int bump(int by) {
            i += 100 % by;
            return i;
        }
    }

    static class Branch extends Node {
        Branch(int i, Node next) {
            super(i, next);
            l = i;
        }

        @Override
        public int area(int scale) {
            return next.i - super.area(scale);
        }
    }

    static final class Leaf extends Branch {
        Leaf(int i) {
            super(i, null);
            if (i == -7) throw new Failure(i);
        }

        @Override
        int bump(int by) {
            return b += (byte) by;
        }
    }

    static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;
        final int code;

        Failure(int code) {
            this.code = code;
        }
    }

    static final VarHandle NODE_I;

    static {
        try {
            NODE_I = MethodHandles.lookup().findVarHandle(Node.class, "i", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int counter;
    static long total;
    static Node kept;
    static final Object LOCK = new Object();
    static Object[] objects;
    static byte[] bytes;
    static long[][] rows;

    static IntUnaryOperator adding(int x) {
        return x % 5 == 4 ? y -> y ^ x : y -> y + x;
    }

    abstract long call(int method, int x, long y, double z, Node node, Shape shape, int[] array, Object any);

    /** One line for each method and phase. A later phase has inputs that the compiled code has not seen. */
    final void run(long seed, int methods) {
        int[] callsInPhase = {9000, 1500, 1500, 1500};
        for (int method = 0; method < methods; method++) {
            Random random = new Random(seed + method);
            for (int phase = 0; phase < callsInPhase.length; phase++) {
                long digest = 0;
                for (int i = 0; i < callsInPhase[phase]; i++) digest = digest * 31 + outcome(method, phase, random);
                System.out.println("method" + method + " phase " + phase + ": " + digest);
            }
        }
    }

    private long outcome(int method, int phase, Random random) {
        int odd = phase == 0 ? -1 : random.nextInt(60 / (phase * phase) + 8);
        int x = odd == 0 ? random.nextInt() : odd == 1 ? -random.nextInt(9) : 1 + random.nextInt(4 + 9 * phase);
        long y = odd == 0 ? Long.MIN_VALUE : random.nextInt(1000);
        double z = odd == 1 ? Double.NaN : odd == 2 ? -1e300 : random.nextInt(64) / 8.0;
        Node tail = new Node(5, null);
        tail.next = tail;
        Node node = odd == 3 ? null : odd == 4 ? new Leaf(x & 7) : phase > 1 && x > 5 ? new Branch(x, tail) : new Node(x, tail);
        Shape shape = odd == 5 ? null : phase > 0 && x % 3 == 0 ? new Slice(x) : phase > 2 && x > 9 ? tail : new Square(x);
        int[] array = odd == 6 ? null : new int[odd == 7 ? 3 : 16];
        for (int i = 0; array != null && i < array.length; i++) array[i] = x * i + 1;
        Object any = odd == 2 ? "text" : odd == 4 ? array : odd == 6 ? (Object) x : tail;
        counter = 1;
        total = 2;
        kept = tail;
        objects = odd == 5 ? new Shape[4] : new Object[4];
        bytes = new byte[16];
        rows = new long[][] {new long[4], odd == 7 ? null : new long[4]};
        long digest;
        try {
            digest = call(method, x, y, z, node, shape, array, any);
        } catch (RuntimeException e) {
            digest = digestOf(e);
        }
        boolean isLocked = Thread.holdsLock(LOCK) || Thread.holdsLock(tail) || (node != null && Thread.holdsLock(node));
        if (isLocked) throw new AssertionError("method" + method + " kept a lock");
        digest = digest * 31 + counter + total * 7 + Arrays.hashCode(array) + Arrays.hashCode(bytes);
        for (Object each : objects) digest = digest * 31 + (each instanceof Node n ? digestOf(n) : each == null ? 0 : 1);
        return digest + Arrays.deepHashCode(rows) + digestOf(node) * 3 + digestOf(tail) * 5 + digestOf(kept) * 11;
    }

    private static long digestOf(Node node) {
        if (node == null) return 0;
        return node.i + node.l * 3 + Double.hashCode(node.d) + node.b * 5 + node.c * 7 + Arrays.hashCode(node.data)
                + (node.next == null ? 0 : node.next.i * 13L);
    }

    private static long digestOf(RuntimeException e) {
        long digest = e.toString().hashCode();
        for (StackTraceElement frame : e.getStackTrace()) digest = digest * 31 + frame.getLineNumber();
        return digest;
    }
}
