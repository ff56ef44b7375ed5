// sun.misc.Unsafe as libraries use it. The calls are reflective, because javac warns of any direct use.
import java.lang.reflect.*;
import java.nio.*;
import java.util.*;

public class UnsafeAccess {
    static class Sample {
        static int shared = 3;
        static Object sharedReference;
        boolean z; byte b; char c; short s; int i = 9; long j; float f; double d; Object o;
    }
    static class Lazy { static { System.out.println("Lazy initialised"); } }

    static Object unsafe;

    static Object call(String name, Object... arguments) throws Exception {
        for (Method method : unsafe.getClass().getMethods()) {
            if (!method.getName().equals(name) || method.getParameterCount() != arguments.length) continue;
            try {
                return method.invoke(unsafe, arguments);
            } catch (InvocationTargetException e) {
                return e.getCause();
            }
        }
        throw new NoSuchMethodException(name);
    }

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.deepToString(values)); }
    static Field field(String name) throws Exception { return Sample.class.getDeclaredField(name); }
    static Object offset(String name) throws Exception { return call("objectFieldOffset", field(name)); }

    public static void main(String[] args) throws Exception {
        Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        unsafe = instance.get(null);

        Sample sample = (Sample) call("allocateInstance", Sample.class);
        show("no constructor", sample.i);
        Object[][] cases = {{"Boolean", "z", true}, {"Byte", "b", (byte) -2}, {"Char", "c", 'c'}, {"Short", "s", (short) -4}, {"Int", "i", -5},
            {"Long", "j", Long.MIN_VALUE}, {"Float", "f", 7.5f}, {"Double", "d", -8.25}, {"Object", "o", "nine"}};
        for (Object[] c : cases) call("put" + c[0] + "Volatile", sample, offset((String) c[1]), c[2]);
        for (Object[] c : cases) show((String) c[0], call("get" + c[0], sample, offset((String) c[1])), field((String) c[1]).get(sample));
        show("atomics", call("compareAndSwapInt", sample, offset("i"), 0, 1), call("compareAndSwapInt", sample, offset("i"), -5, 1),
                call("getAndAddLong", sample, offset("j"), -1L), call("getAndSetObject", sample, offset("o"), "ten"),
                call("compareAndSwapObject", sample, offset("o"), "ten", null), sample.i, sample.j, sample.o);

        Object base = call("staticFieldBase", field("shared"));
        call("putObject", base, call("staticFieldOffset", field("sharedReference")), new int[] {11});
        System.gc();
        show("statics", call("getAndAddInt", base, call("staticFieldOffset", field("shared")), 2), Sample.shared, Sample.sharedReference);
        show("wrong kind", call("objectFieldOffset", field("shared")), call("staticFieldOffset", field("i")));

        byte[] bytes = new byte[12];
        long first = (int) call("arrayBaseOffset", byte[].class);
        call("putLong", bytes, first + 1, 0x0807060504030201L);
        long address = (long) call("reallocateMemory", call("allocateMemory", 4L), 32L);
        call("setMemory", address, 32L, (byte) 0x11);
        call("copyMemory", bytes, first, null, address + 2, 6L);
        show("raw memory", bytes, Long.toHexString((long) call("getLong", address + 1)), call("arrayIndexScale", double[].class), call("addressSize"));
        call("freeMemory", address);
        show("refused", call("allocateMemory", -1L), call("allocateMemory", Long.MAX_VALUE / 2).getClass(), call("allocateInstance", Number.class),
                call("allocateInstance", int[].class), call("allocateInstance", Class.class), call("throwException", new Exception("checked")));
        if (Runtime.version().feature() < 22) {
            show("before", call("shouldBeInitialized", Lazy.class), call("shouldBeInitialized", int[].class));
            show("after", call("ensureClassInitialized", Lazy.class), call("shouldBeInitialized", Lazy.class));
        }

        call("unpark", Thread.currentThread());
        call("park", false, 0L);
        call("park", true, System.currentTimeMillis() + 5);
        call("park", true, 0L);
        call("park", false, Long.MIN_VALUE);
        ByteBuffer direct = ByteBuffer.allocateDirect(64).order(ByteOrder.BIG_ENDIAN);
        direct.asIntBuffer().put(new int[] {1, 2, 3, 4, 5, 6, 7, 8, 9});
        short[] halves = new short[10];
        direct.asShortBuffer().get(halves);
        show("swapping copies", halves, direct.getLong(3), call("invokeCleaner", direct));
    }
}
