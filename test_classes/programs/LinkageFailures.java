// Classes that changed or went missing after their users were compiled, loader constraints, and failed initialisers.
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.function.Supplier;

public class LinkageFailures {
    // Each user is compiled against a class ending in 1, and meets the one ending in 2 under that name.
    public static class Gone1 {}
    public static class UsesGone implements Supplier<Object> { public Object get() { return new Gone1(); } }
    public static class ExtendsGone extends Gone1 {}
    public static class Field1 { public int a; public static int b; public int c; public int d; }
    public static class Field2 { public long a; public int b; private int c; public final int d = "d".length(); }
    public static class MissingField implements Supplier<Object> { public Object get() { return new Field1().a; } }
    public static class StaticField implements Supplier<Object> { public Object get() { return Field1.b; } }
    public static class PrivateField implements Supplier<Object> { public Object get() { return new Field1().c; } }
    public static class FinalField implements Supplier<Object> { public Object get() { return new Field1().d = 1; } }
    public static class Call1 { public int a(long x, String[] y) { return 0; } public int b() { return 0; } public int c() { return 0; } public int d() { return 0; } }
    public static class Call2 { public static int b() { return 0; } private int c() { return 0; } public native int d(); }
    public static class MissingMethod implements Supplier<Object> { public Object get() { return new Call1().a(0, null); } }
    public static class StaticMethod implements Supplier<Object> { public Object get() { return new Call1().b(); } }
    public static class PrivateMethod implements Supplier<Object> { public Object get() { return new Call1().c(); } }
    public static class NativeMethod implements Supplier<Object> { public Object get() { return new Call1().d(); } }
    public static class MissingReference implements Supplier<Object> { public Object get() { return (java.util.function.IntSupplier) new Call1()::b; } }
    public static class Made1 {}
    public static class Made2 { Made2(int unused) {} }
    public static class MissingConstructor implements Supplier<Object> { public Object get() { return new Made1(); } }
    public interface Face1 { default int run() { return 1; } }
    public interface Face2 { int run(); }
    public static class Unimplemented implements Supplier<Object>, Face1 { public Object get() { return ((Face1) this).run(); } }
    public interface Left { default int run() { return 1; } }
    public interface Right1 {}
    public interface Right2 { default int run() { return 2; } }
    public static class Conflicting implements Supplier<Object>, Left, Right1 { public Object get() { return run(); } }
    public static class Impl1 implements Left {}
    public static class Impl2 {}
    public static class NotImplementing implements Supplier<Object> { public Object get() { Left left = new Impl1(); return left.run(); } }
    public static class Kind1 {}
    public interface Kind2 {}
    public static class Instantiates implements Supplier<Object> { public Object get() { return new Kind1(); } }
    public static class ExtendsInterface extends Kind1 {}
    public static class Open1 {}
    public static final class Open2 {}
    public static class ExtendsFinal extends Open1 {}
    public static class Virtual1 { public void run() {} }
    public static class Virtual2 { public final void run() {} }
    public static class OverridesFinal extends Virtual1 { @Override public void run() {} }
    public static class Seal1 {}
    public static sealed class Seal2 { static final class Only extends Seal2 {} }
    public static class ExtendsSealed extends Seal1 {}
    public static class Loop1 {}
    public static class Loop2 extends Circular {}
    public static class Circular extends Loop1 {}
    public static class Token {}
    public static class Shared { public static Token make() { return new Token(); } static int packageOnly() { return 1; } }
    public static class BreaksConstraint implements Supplier<Object> { public Object get() { new Token(); return Shared.make(); } }
    public interface SharedFace { Token make(); }
    public static class SplitsInterface implements Supplier<Object>, SharedFace {
        public Token make() { return null; }
        public Object get() {
            try {
                return new Token();
            } catch (LinkageError e) {
                return e.getClass();
            }
        }
    }
    public static class OtherPackage implements Supplier<Object> { public Object get() { return Shared.packageOnly(); } }
    static class SharedPrivately {}
    public static class HiddenClass implements Supplier<Object> { public Object get() { return new SharedPrivately(); } }
    public static class Faulty { static int value = Integer.parseInt("x"); }
    public static class FaultyChild extends Faulty { static int other; }
    public static class FailedInitialiser implements Supplier<Object> { public Object get() { return FaultyChild.other; } }

    static class Evolving extends ClassLoader {
        Evolving() { super("evolving", LinkageFailures.class.getClassLoader()); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("LinkageFailures$") || name.contains("$Shared")) return super.loadClass(name, resolve);
            Class<?> known = findLoadedClass(name);
            if (known != null) return known;
            String stored = name.replace('1', '2');
            try (InputStream in = getResourceAsStream(stored + ".class")) {
                if (in == null) throw new ClassNotFoundException(name);
                byte[] bytes = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).replace(stored, name).getBytes(StandardCharsets.ISO_8859_1);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static String describe(Throwable e) {
        return e.toString().replaceAll("@(0x)?\\p{XDigit}+", "@") + (e.getCause() == null ? "" : " / " + describe(e.getCause()));
    }

    public static void main(String[] args) throws Exception {
        Shared.make();
        for (String name : List.of("UsesGone", "ExtendsGone", "MissingField", "StaticField", "PrivateField", "FinalField", "MissingMethod",
                "StaticMethod", "PrivateMethod", "NativeMethod", "MissingReference", "MissingConstructor", "Unimplemented", "Conflicting",
                "NotImplementing", "Instantiates", "ExtendsInterface", "ExtendsFinal", "OverridesFinal", "ExtendsSealed", "Circular", "BreaksConstraint",
                "SplitsInterface", "OtherPackage", "HiddenClass", "FailedInitialiser")) {
            ClassLoader loader = new Evolving();
            for (int attempt = 0; attempt < 2; attempt++) {
                try {
                    Object user = Class.forName("LinkageFailures$" + name, true, loader).getConstructor().newInstance();
                    System.out.println(name + ": " + ((Supplier<?>) user).get());
                } catch (LinkageError e) {
                    System.out.println(name + ": " + describe(e));
                }
            }
        }
    }
}
