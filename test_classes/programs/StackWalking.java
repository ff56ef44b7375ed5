// StackWalker: its options, batches, callers, and frames that pass through reflection and method handles.
import static java.lang.StackWalker.Option.*;

import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.stream.*;

public class StackWalking {
    static final StackWalker PLAIN = StackWalker.getInstance();
    static final StackWalker CLASSES = StackWalker.getInstance(RETAIN_CLASS_REFERENCE);

    static class Initialiser {
        static final List<String> FRAMES = names(PLAIN);
    }

    static class Caller implements Callable<Class<?>> {
        @Override public Class<?> call() { return caller(); }
    }

    static List<String> names(StackWalker walker) {
        return walker.walk(frames -> frames.map(f -> f.getClassName() + "." + f.getMethodName()).toList());
    }

    static Class<?> caller() { return CLASSES.getCallerClass(); }

    static <T> T atDepth(int depth, Callable<T> work) throws Exception {
        return depth == 0 ? work.call() : atDepth(depth - 1, work);
    }

    static void show(String label, Callable<?> work) {
        try {
            System.out.println(label + ": " + work.call());
        } catch (Exception e) {
            System.out.println(label + ": " + e.getClass().getName());
        }
    }

    static List<Object> describe(StackWalker.StackFrame f) {
        return List.of(f.getDeclaringClass(), f.getMethodName(), f.getDescriptor(), f.getMethodType(), f.getFileName(),
                       f.getLineNumber(), f.getByteCodeIndex(), f.isNativeMethod(), f.toStackTraceElement());
    }

    public static void main(String[] args) throws Throwable {
        var names = StackWalking.class.getDeclaredMethod("names", StackWalker.class);
        StackWalker reflective = StackWalker.getInstance(Set.of(SHOW_REFLECT_FRAMES, RETAIN_CLASS_REFERENCE));
        StackWalker hidden = StackWalker.getInstance(Set.of(SHOW_HIDDEN_FRAMES, RETAIN_CLASS_REFERENCE));
        show("plain", () -> names(PLAIN));
        show("initialiser", () -> Initialiser.FRAMES);
        show("reflection left out", () -> names.invoke(null, PLAIN));
        show("reflection shown", () -> names.invoke(null, reflective));
        show("hidden left out", () -> CLASSES.walk(s -> s.filter(f -> f.getDeclaringClass().isHidden()).count()));
        show("hidden shown", () -> hidden.walk(s -> s.filter(f -> f.getDeclaringClass().isHidden()).count()));
        show("details", () -> atDepth(1, () -> CLASSES.walk(s -> s.map(StackWalking::describe).toList())));
        var call = Callable.class.getMethod("call");
        Callable<?> natives = () -> reflective.walk(
            s -> s.filter(StackWalker.StackFrame::isNativeMethod).map(f -> f + " " + f.getLineNumber()).toList());
        show("native frames", () -> call.invoke(natives));

        for (int depth : new int[] {0, 1, 2, 3, 4, 5, 6, 30, 300, 2000}) {
            show("depth " + depth, () -> atDepth(depth, () -> PLAIN.walk(Stream::count)));
        }
        show("estimate", () -> atDepth(50, () -> StackWalker.getInstance(Set.of(), 3).walk(Stream::count)));
        show("skip", () -> atDepth(40, () -> PLAIN.walk(s -> s.skip(42).map(f -> f.getMethodName()).toList())));
        show("nested", () -> atDepth(20, () -> PLAIN.walk(s -> s.filter(f -> !names(PLAIN).isEmpty()).count())));

        show("caller", new Caller());
        show("caller by reflection", () -> StackWalking.class.getDeclaredMethod("caller").invoke(null));
        MethodHandle caller =
            MethodHandles.lookup().findStatic(StackWalking.class, "caller", MethodType.methodType(Class.class));
        System.out.println("caller by handle: " + (Class<?>) caller.invokeExact());
        try {
            CLASSES.getCallerClass();
        } catch (IllegalCallerException e) {
            System.out.println("main has no caller");
        }
        show("no class reference", PLAIN::getCallerClass);
        show("escaped stream", () -> PLAIN.walk(s -> s).count());
        show("throwing", () -> PLAIN.walk(s -> { throw new ArithmeticException(); }));

        Thread thread = new Thread(() -> show("thread", () -> names(PLAIN)));
        thread.start();
        thread.join();
    }
}
