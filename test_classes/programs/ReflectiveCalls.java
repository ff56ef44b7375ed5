// The corners of Method.invoke, Constructor.newInstance, Field and Array: conversions, messages and callers.
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Callable;

public class ReflectiveCalls {
    static final List<Class<?>> PRIMITIVES = List.of(
            boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class);
    static final Object[] VALUES = {true, (byte) -3, '\uFFF0', (short) -300, 16_777_217, Long.MAX_VALUE - 1, 0.1f, 0.1, "x", null};

    interface Shape { default String name() { return "shape"; } static String kind() { return "static"; } }
    static class Parent { private String own() { return "parent"; } String shared() { return "parent"; } }
    static class Child extends Parent implements Shape, Cloneable {
        String own() { return "child"; }
        @Override String shared() { return "child"; }
    }
    static class Failing { static int value = 1 / Integer.parseInt("0"); static void touch() {} }
    static class Throwing { Throwing(String message) { throw new IllegalStateException(message); } }
    static class Fields { static volatile long counter; static final Object FIXED = "fixed"; final int last = Integer.parseInt("1"); char letter; }
    record Pair(int left) {}
    enum Colour { RED }

    static Object take(boolean v) { return v; }
    static Object take(byte v) { return v; }
    static Object take(char v) { return (int) v; }
    static Object take(short v) { return v; }
    static Object take(int v) { return v; }
    static Object take(long v) { return v; }
    static Object take(float v) { return v; }
    static Object take(double v) { return v; }
    static String mixed(long a, byte b, double c, String d, float e, long... rest) { return a + " " + b + " " + c + " " + d + " " + e + " " + rest.length; }
    static String frames() { return Arrays.stream(new Throwable().getStackTrace()).limit(5).map(StackTraceElement::getMethodName).toList().toString(); }

    static String outcome(Callable<Object> call) {
        try {
            return String.valueOf(call.call());
        } catch (Exception | LinkageError e) {
            return e + (e instanceof InvocationTargetException || e instanceof ExceptionInInitializerError ? " from " + e.getCause() : "");
        }
    }

    static void show(String label, Callable<Object> call) { System.out.println(label + ": " + outcome(call)); }
    static Method own(String name, Class<?>... types) throws Exception { return ReflectiveCalls.class.getDeclaredMethod(name, types); }

    static void conversions() {
        for (Class<?> type : PRIMITIVES) {
            Object array = Array.newInstance(type, 1);
            for (Object value : VALUES) {
                String from = value == null ? "null" : value.getClass().getSimpleName();
                show(from + " as " + type, () -> own("take", type).invoke(null, new Object[] {value}));
                show(from + " into " + type + "[]", () -> { Array.set(array, 0, value); return Array.getDouble(array, 0); });
            }
            show("setShort into " + type + "[]", () -> { Array.setShort(array, 0, (short) -7); return Array.getLong(array, 0); });
            show("setChar into " + type + "[]", () -> { Array.setChar(array, 0, '\uFFFE'); return Array.getFloat(array, 0); });
        }
    }

    static void calls() throws Exception {
        Method shared = Parent.class.getDeclaredMethod("shared");
        show("virtual", () -> shared.invoke(new Child()));
        show("private", () -> Parent.class.getDeclaredMethod("own").invoke(new Child()));
        show("default", () -> Shape.class.getMethod("name").invoke(new Child()));
        show("interface static", () -> Shape.class.getMethod("kind").invoke("ignored"));
        show("on an array", () -> Object.class.getMethod("getClass").invoke(new int[0]));
        show("void", () -> Thread.class.getMethod("yield").invoke(null));
        show("null receiver", () -> shared.invoke(null));
        show("wrong receiver", () -> shared.invoke("text"));
        show("extra argument", () -> shared.invoke(new Child(), 1));
        show("wrong reference", () -> String.class.getMethod("concat", String.class).invoke("a", 1));
        show("slots", () -> own("mixed", long.class, byte.class, double.class, String.class, float.class, long[].class)
                .invoke(null, 1, (byte) 2, 3L, "four", 'A', new long[2]));
        show("failing initialiser", () -> Failing.class.getDeclaredMethod("touch").invoke(null));
        show("failed initialiser", () -> Failing.class.getDeclaredField("value").get(null));
        show("constructor throws", () -> Throwing.class.getDeclaredConstructor(String.class).newInstance("no"));
        show("abstract", () -> Number.class.getConstructor().newInstance());
        show("enum", () -> Colour.class.getDeclaredConstructors()[0].newInstance("BLUE", 1));
        show("polymorphic", () -> java.lang.invoke.MethodHandle.class.getMethod("invokeExact", Object[].class)
                .invoke(MethodHandles.constant(int.class, 1), (Object) new Object[0]));
        Method frames = own("frames"), lookup = MethodHandles.class.getMethod("lookup");
        Constructor<Pair> pair = Pair.class.getDeclaredConstructor(int.class);
        for (int round = 0; round < 2; round++) { // The second runs on generated accessors.
            show("frames", () -> frames.invoke(null));
            show("caller", () -> lookup.invoke(null));
            show("construct", () -> pair.newInstance('a'));
            for (int i = 0; i < 20; i++) Objects.hash(frames.invoke(null), lookup.invoke(null), pair.newInstance(i));
        }
    }

    static void fields() throws Exception {
        Fields target = new Fields();
        Field counter = Fields.class.getDeclaredField("counter"), last = Fields.class.getDeclaredField("last");
        Field fixed = Fields.class.getDeclaredField("FIXED"), left = Pair.class.getDeclaredField("left");
        AccessibleObject.setAccessible(new Field[] {last, fixed, left}, true);
        show("static volatile", () -> { counter.setChar(null, 'z'); return Fields.counter + " " + counter.getFloat(null); });
        show("final", () -> { last.set(target, 9); return target.last; });
        show("static final", () -> { fixed.set(null, "other"); return Fields.FIXED; });
        show("record field", () -> { left.set(new Pair(1), 2); return "written"; });
        show("narrowing", () -> { Fields.class.getDeclaredField("letter").set(target, 65); return target.letter; });
        show("wrong holder", () -> last.get("text"));
    }

    static void arrays() {
        show("not an array", () -> Array.getLength("text"));
        show("null array", () -> Array.get(null, 0));
        show("not primitive", () -> Array.getInt(new Integer[] {1}, 0));
        show("index", () -> Array.get(new int[1], 1));
        show("element type", () -> { Array.set(new String[1], 0, 1); return "stored"; });
        show("negative", () -> Array.newInstance(int.class, 0, -2));
        show("void", () -> Array.newInstance(void.class, 1));
        show("no dimensions", () -> Array.newInstance(int.class, new int[0]));
        show("deepest", () -> Array.newInstance(int[].class, new int[254]).getClass().getName().length());
        show("too deep", () -> Array.newInstance(int[].class, new int[255]));
        Object[][] copies = {
            {new int[2], 0, new long[2], 0, 1}, {"text", 0, new int[1], 0, 1}, {new int[1], 0, "text", 0, 1},
            {new int[2], -1, new int[2], 0, 1}, {new int[2], 0, new int[2], 1, 2}, {new String[2], 1, new Object[2], 0, 2},
            {new int[2], 0, new int[2], 0, -1}, {new Object[] {"a", 1}, 0, new String[2], 0, 2}, {new int[1], 0, new Object[1], 0, 1},
            {new Integer[] {1}, 0, new String[1], 0, 1}, {null, 0, new int[1], 0, 0}, {new Object[1], 0, new byte[1], 0, 0}};
        for (Object[] c : copies) show("copy", () -> { System.arraycopy(c[0], (int) c[1], c[2], (int) c[3], (int) c[4]); return "done"; });
    }

    public static void main(String[] args) throws Throwable {
        conversions();
        calls();
        fields();
        arrays();
        System.out.println("caller through a handle: " + ((Class<?>) MethodHandles.lookup()
                .findStatic(Class.class, "forName", MethodType.methodType(Class.class, String.class)).invoke("ReflectiveCalls$Pair")).getName());
    }
}
