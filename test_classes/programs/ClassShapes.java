// What a Class says of itself: modifiers, nesting, records, sealed types, annotations, packages and assertions.
// options: -ea:ClassShapes$Checked -ea:java.util... -da:java.util.zip...
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.Supplier;

public class ClassShapes {
    @Retention(RetentionPolicy.RUNTIME) @Repeatable(Marks.class)
    @Target({ElementType.TYPE_USE, ElementType.TYPE_PARAMETER, ElementType.RECORD_COMPONENT, ElementType.PARAMETER})
    @interface Mark { int value(); }
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.TYPE_PARAMETER, ElementType.RECORD_COMPONENT, ElementType.PARAMETER})
    @interface Marks { Mark[] value(); }
    @Retention(RetentionPolicy.RUNTIME)
    @interface Everything {
        byte b() default -1; char c() default '\u20AC'; long j() default Long.MIN_VALUE; float f() default Float.NaN;
        double d() default -0.0; boolean z() default true; String s() default "\0\uD83D\uDE00";
        Class<?>[] types() default {int[].class, void.class}; Thread.State state() default Thread.State.NEW;
        Mark nested() default @Mark(4);
    }

    sealed interface Animal permits Cat, Dog {}
    record Cat(@Mark(1) String name, List<@Mark(2) int[]> lives) implements Animal { Cat { Objects.requireNonNull(name); } }
    static non-sealed class Dog implements Animal {}
    record Empty() {}
    protected enum Level { LOW { @Override public String toString() { return "low"; } }, HIGH }
    private abstract class Inner<@Mark(5) T extends @Mark(6) Number> extends @Mark(7) @Mark(8) Object {
        @Everything(j = 7) Map.@Mark(9) Entry<T, ? super @Mark(10) String> @Mark(11) [] entries;
        Inner(@Mark(12) int first, long second) {}
        abstract <E extends Exception> @Mark(13) T run(@Mark(14) Inner<T> this, T[] items) throws @Mark(15) E, java.io.IOException;
    }
    static class Checked { static boolean on() { try { assert false; return false; } catch (AssertionError e) { return true; } } }

    static final Object IN_INITIALISER = new Object() {};
    final Object inConstructor;

    ClassShapes() { inConstructor = new Object() {}; }

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.deepToString(values)); }
    static List<String> sorted(Object[] items) { return items == null ? null : Arrays.stream(items).map(String::valueOf).sorted().toList(); }

    static void describe(Class<?> c) {
        show(c.toGenericString(), c.getModifiers(), c.getSimpleName(), c.getCanonicalName(), c.getPackageName(), c.getSuperclass(),
                c.getInterfaces(), c.getDeclaringClass(), c.getEnclosingClass(), c.getEnclosingMethod(), c.getEnclosingConstructor(),
                c.getNestHost(), c.isMemberClass(), c.isLocalClass(), c.isAnonymousClass(), c.isEnum(), c.isRecord(), c.isSealed(),
                sorted(c.getPermittedSubclasses()), c.getRecordComponents(), c.getSigners(), c.getComponentType(),
                c.getModule().getName(), c.getProtectionDomain().getCodeSource() != null, c.desiredAssertionStatus());
    }

    public static void main(String[] args) throws Exception {
        class Local {}
        for (Class<?> c : List.of(ClassShapes.class, Animal.class, Cat.class, Dog.class, Empty.class, Level.class, Level.LOW.getClass(),
                Inner.class, Inner[][].class, Level[].class, Local.class, IN_INITIALISER.getClass(), new ClassShapes().inConstructor.getClass(),
                Mark.class, int.class, void.class, long[].class, Object.class, Map.Entry.class, java.util.concurrent.Future.class,
                java.util.zip.CRC32.class, Checked.class)) {
            describe(c);
        }
        Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
        show("packages", Arrays.stream(Package.getPackages()).map(Package::getName).filter(n -> n.matches("java.lang|.*proxy.*")).toList());
        Class<?> lambda = ((Supplier<String>) () -> "").getClass();
        show("lambda", lambda.getModifiers(), lambda.isHidden(), lambda.isSynthetic(), lambda.getNestHost(), lambda.getCanonicalName(),
                lambda.getDeclaringClass(), lambda.getName().replaceAll("\\d*/0x\\p{XDigit}+", "N"), lambda.arrayType().isHidden());
        show("members", sorted(ClassShapes.class.getDeclaredClasses()), sorted(Cat.class.getNestMembers()), int.class.getNestMembers());
        show("array members", int[].class.getDeclaredFields(), int[].class.getDeclaredMethods(), int[].class.getMethods().length,
                int.class.getConstructors(), int[].class.getAnnotations(), int[].class.getGenericInterfaces());
        show("assignable", Object.class.isAssignableFrom(int.class), long.class.isAssignableFrom(int.class), int.class.isAssignableFrom(int.class),
                Object.class.isAssignableFrom(Animal.class), Cloneable[].class.isAssignableFrom(int[][].class),
                Object[].class.isAssignableFrom(int[].class), Animal[].class.isInstance(new Cat[0]), int.class.isInstance(1));

        for (RecordComponent part : Cat.class.getRecordComponents()) {
            show("component", part.getName(), part.getGenericSignature(), part.getAccessor(), part.getAnnotations(), part.getAnnotatedType());
        }
        Constructor<?> compact = Cat.class.getDeclaredConstructors()[0], inner = Inner.class.getDeclaredConstructors()[0];
        show("parameters", compact.getParameters(), compact.getParameters()[0].isNamePresent(), inner.getParameters(), inner.getParameterAnnotations());
        Method run = Inner.class.getDeclaredMethod("run", Number[].class);
        Field entries = Inner.class.getDeclaredField("entries");
        show("signature", run.toGenericString(), run.getExceptionTypes(), entries.toGenericString());
        show("type annotations", Inner.class.getAnnotatedSuperclass(), Inner.class.getTypeParameters()[0].getAnnotations(),
                Inner.class.getTypeParameters()[0].getAnnotatedBounds(), entries.getAnnotatedType(), run.getAnnotatedReturnType(),
                run.getAnnotatedReceiverType().getAnnotations(), run.getAnnotatedExceptionTypes());
        Everything all = entries.getAnnotation(Everything.class);
        show("elements", all.b(), (int) all.c(), all.j(), all.f(), all.d(), all.z(), all.s().chars().toArray(), all.types(), all.state(),
                all.nested(), Everything.class.getMethod("j").getDefaultValue());

        show("packages", String.class.getPackage(), String.class.getPackage().isSealed(), ClassShapes.class.getPackage(),
                Arrays.stream(Package.getPackages()).anyMatch(p -> p.getName().equals("java.lang.reflect")), int[].class.getPackage());
        ClassLoader loader = ClassShapes.class.getClassLoader();
        loader.setClassAssertionStatus(Dog.class.getName(), true);
        show("assertions", Checked.on(), Checked.class.desiredAssertionStatus(), Dog.class.desiredAssertionStatus(), Cat.class.desiredAssertionStatus());
        for (String name : List.of("[I", "[[Ljava.lang.String;", "int", "[V", "[Lno.Such;", "no.Such", "java/lang/String", "[Ljava.lang.String", "")) {
            for (ClassLoader from : Arrays.asList(loader, null)) {
                try {
                    show("forName", Class.forName(name, true, from));
                } catch (ClassNotFoundException e) {
                    show("forName", e);
                }
            }
        }
    }
}
