package swap;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.SynchronousQueue;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;

/** Redefines classes under code that is hot, and prints which edition each kind of call then reaches. */
public final class Calls {
    private static final int HOT = 30_000;
    private static final MethodHandle HANDLE;

    static {
        try {
            HANDLE = MethodHandles.lookup().findStatic(ShapeA.class, "twice", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private Calls() {}

    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE, ElementType.METHOD, ElementType.PARAMETER, ElementType.TYPE_USE})
    @interface Note {
        String value();
    }

    interface NamedA {
        default int code() { return 1; }
    }

    interface NamedB {
        default int code() { return 2; }
    }

    @Note("first")
    static class ShapeA implements NamedA {
        static int made;
        private int width = 3;
        private int height = 4;

        ShapeA() { made += 1; }

        final int side() { return width; }
        int area() { return width * height; }
        @Note("doubles") static int twice(@Note("x") int x) { return 2 * x; }
        synchronized int locked() { return 10; }
        IntSupplier lambda() { return () -> width; }
        static int unchanged() { return new Throwable().getStackTrace()[0].getLineNumber(); }

        static String during(Runnable pause) {
            String before = "old " + twice(1);
            pause.run();
            return before + ", still old " + twice(1) + " at " + new Throwable().getStackTrace()[0].getLineNumber();
        }
    }

    @Note("second")
    static class ShapeB implements NamedA {
        static int made;
        private int width = 30;
        private int height = 40;

        static String during(Runnable pause) { return "new " + 1e10 + Long.MAX_VALUE; }
        static int unchanged() { return new Throwable().getStackTrace()[0].getLineNumber(); }
        IntSupplier lambda() { return () -> height; }
        synchronized int locked() { return Thread.holdsLock(this) ? 20 : -1; }
        @Note("triples") static int twice(@Note("y") int x) { return 3 * x; }
        int area() { return width + height; }
        final int side() { return height; }

        ShapeB() { made += 100; }
    }

    static final class Square extends ShapeA {
        @Override
        int area() { return 1000 + super.area(); }
    }

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.deepToString(values)); }

    static int[] everyKind(ShapeA shape, NamedA named, IntUnaryOperator reference) throws Throwable {
        ShapeA.made = 0;
        return new int[] {shape.side(), shape.area(), ShapeA.twice(1), shape.locked(), shape.lambda().getAsInt(), named.code(),
                (int) HANDLE.invokeExact(1), reference.applyAsInt(1), new Square().area(), ShapeA.made};
    }

    static void kindsOfCall() throws Throwable {
        ShapeA shape = new ShapeA();
        Method reflected = ShapeA.class.getDeclaredMethod("twice", int.class);
        for (char letter : "BABABABA".toCharArray()) {
            for (int i = 0; i < HOT / 10; i++) everyKind(shape, shape, ShapeA::twice);
            Swapper.swap(ShapeA.class, letter);
            Swapper.swap(NamedA.class, letter);
            show("edition " + letter, everyKind(shape, shape, ShapeA::twice), reflected.invoke(null, 1), ShapeA.unchanged());
        }
    }

    static class StepA {
        static int of(int x) { return x + 1; }
    }

    static class StepB {
        static int of(int x) { return x + 2; }
    }

    /** The call between its two steps has been made all along, so compiled code has no other reason to leave. */
    static int around(Runnable between) {
        int first = StepA.of(0);
        between.run();
        return 10 * first + StepA.of(0);
    }

    static void underActivations() throws Exception {
        show("own frame", ShapeA.during(() -> Swapper.swap(ShapeA.class, 'B')), ShapeA.during(null));
        Swapper.swap(ShapeA.class, 'A');

        Runnable[] idle = {() -> {}, () -> {}, () -> {}, () -> {}};
        for (int i = 0; i < HOT; i++) around(idle[i % idle.length]);
        show("inlined", around(() -> Swapper.swap(StepA.class, 'B')));

        for (int i = 0; i < HOT; i++) around(idle[i % idle.length]);
        SynchronousQueue<Integer> meeting = new SynchronousQueue<>();
        Thread other = new Thread(() -> show("another thread's", around(() -> {
            for (int i = 0; i < 2; i++) while (!meeting.offer(i)) Thread.yield();
        })));
        other.start();
        meeting.take();
        Swapper.swap(StepA.class, 'A');
        meeting.take();
        other.join();
    }

    static void annotations() throws Exception {
        Swapper.swap(ShapeA.class, 'B');
        Method stale = ShapeA.class.getDeclaredMethod("twice", int.class);
        show("annotated", ShapeA.class.getAnnotation(Note.class).value());
        Swapper.swap(ShapeA.class, 'A');
        for (Method method : new Method[] {stale, ShapeA.class.getDeclaredMethod("twice", int.class)}) {
            show("annotated", ShapeA.class.getAnnotation(Note.class).value(), method.getAnnotation(Note.class).value(),
                    ((Note) method.getParameterAnnotations()[0][0]).value());
        }
        Swapper.swap(ShapeA.class, 'B');
        show("type", ShapeA.class.getDeclaredMethod("twice", int.class).getAnnotatedReturnType().getAnnotation(Note.class).value());
    }

    static class FormA { int field; int get() { return 1; } }
    static class FormB { int field; int other; int get() { return 2; } }
    static class FormC { long field; int get() { return 2; } }
    static class FormD { volatile int field; int get() { return 2; } }
    static class FormE { int field; int get() { return 2; } void more() {} }
    static class FormF { int field; }
    static class FormG { int field; final int get() { return 2; } }
    static class FormH implements Cloneable { int field; int get() { return 2; } }
    static class FormI extends StepA { int field; int get() { return 2; } }
    static final class FormJ { int field; int get() { return 2; } }

    static void refuse(String label, Class<?> target, byte[] file) {
        try {
            // The first is sound, and must not take effect either.
            Swapper.tools.redefineClasses(new ClassDefinition(StepA.class, Swapper.edition(StepA.class.getName(), 'B')),
                    new ClassDefinition(target, file));
            show(label, "accepted");
        } catch (Exception | LinkageError e) {
            show(label, e.getClass().getName(), e instanceof LinkageError ? "" : e.getMessage(), new FormA().get(), StepA.of(0));
        }
    }

    static void refusals() {
        String name = FormA.class.getName();
        for (char letter = 'B'; letter <= 'J'; letter++) refuse("form " + letter, FormA.class, Swapper.edition(name, letter));
        byte[] own = Swapper.edition(name, 'A');
        refuse("name", FormA.class, Swapper.replace(own, "FormA", "FormZ"));
        refuse("truncated", FormA.class, Arrays.copyOf(own, own.length - 1));
        refuse("null for an int", FormA.class, Swapper.replace(own, "\u0004\u00ac", "\u0001\u00ac"));
        refuse("array", int[].class, own);
        Runnable lambda = () -> {};
        show("modifiable", Swapper.tools.isModifiableClass(lambda.getClass()), Swapper.tools.isModifiableClass(int.class),
                Swapper.tools.isModifiableClass(Object.class));
    }

    static ClassFileTransformer replacing(String className, String from, String to) {
        return new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                return className.equals(name) ? Swapper.replace(file, from, to) : null;
            }
        };
    }

    static final class Late {
        static String text() { return "alpha gamma"; }
    }

    static void retransformation() throws Exception {
        ClassFileTransformer forGood = replacing("swap/Calls$Late", "alpha", "ALPHA");
        ClassFileTransformer forNow = replacing("swap/Calls$Late", "gamma", "GAMMA");
        ClassFileTransformer ofJdk = replacing("java/util/Optional", "Optional.empty", "Optional.EMPTY");
        Swapper.tools.addTransformer(forGood, false);
        Swapper.tools.addTransformer(forNow, true);
        Swapper.tools.addTransformer(ofJdk, true);
        for (int i = 0; i < HOT; i++) Optional.empty().toString();
        show("loaded", Late.text(), Optional.empty());
        Swapper.tools.retransformClasses(Late.class, Optional.class, Object.class, String.class);
        show("retransformed", Late.text(), Optional.empty());
        for (ClassFileTransformer each : Arrays.asList(forGood, forNow, ofJdk)) Swapper.tools.removeTransformer(each);
        Swapper.tools.retransformClasses(Late.class, Optional.class);
        show("undone", Late.text(), Optional.empty());
    }

    public static class PluginA implements IntSupplier {
        public PluginA() {}
        @Override
        public int getAsInt() { return 1; }
    }

    public static class PluginB implements IntSupplier {
        public PluginB() {}
        @Override
        public int getAsInt() { return 2; }
    }

    static WeakReference<Class<?>> useAndDropPlugin() throws Exception {
        byte[] file = Swapper.edition("swap.Calls$PluginA", 'A');
        Class<?> plugin = new ClassLoader(null) {
            Class<?> define() { return defineClass(null, file, 0, file.length); }
        }.define();
        IntSupplier instance = (IntSupplier) plugin.getConstructor().newInstance();
        int before = instance.getAsInt();
        Swapper.swap(plugin, 'B');
        if (before != 1 || instance.getAsInt() != 2) throw new AssertionError();
        return new WeakReference<>(plugin);
    }

    static void unloading() throws Exception {
        WeakReference<Class<?>> first = useAndDropPlugin();
        for (int i = 0; i < 20; i++) {
            useAndDropPlugin();
            System.gc();
        }
        show("unloaded", first.get() == null);
    }

    public static void main(String[] args) throws Throwable {
        kindsOfCall();
        underActivations();
        annotations();
        refusals();
        retransformation();
        unloading();
    }
}
