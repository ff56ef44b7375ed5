import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** A hidden class dies while its loader lives, unless it is strong or something still leads to it. */
public class HiddenClassLifetimes {
    public static class Hidden implements IntSupplier {
        static final int[] STATE = {42};

        public static int answer() { return STATE[0] + ("constant " + STATE[0]).length(); }

        public int getAsInt() { return answer(); }
    }

    interface Holding {
        Object hold(Lookup hidden) throws Throwable;
    }

    static final int CLASSES = 40;
    static byte[] bytes;

    static Object instance(Lookup hidden) throws Exception { return hidden.lookupClass().getConstructor().newInstance(); }

    static int use(Object held) throws Throwable {
        if (held instanceof MethodHandle handle) return (int) handle.invokeExact();
        if (held instanceof Class<?> nestmate) return (int) nestmate.getNestHost().getMethod("answer").invoke(null);
        if (held instanceof Object[] array) return (int) array.getClass().getComponentType().getMethod("answer").invoke(null);
        return held != null ? ((IntSupplier) held).getAsInt() : 0;
    }

    static void report(String title, Holding holding, ClassOption... options) throws Throwable {
        List<WeakReference<Class<?>>> classes = new ArrayList<>();
        List<Object> held = new ArrayList<>();
        for (int i = 0; i < CLASSES; i++) {
            Lookup hidden = MethodHandles.lookup().defineHiddenClass(bytes, true, options);
            classes.add(new WeakReference<>(hidden.lookupClass()));
            held.add(holding.hold(hidden));
        }
        System.gc();
        long alive = classes.stream().filter(each -> !each.refersTo(null)).count();
        int sum = 0;
        for (Object each : held) sum += use(each);
        System.out.println(title + ": " + (alive == CLASSES ? "all alive" : alive < CLASSES / 4 ? "dead" : alive) + ", " + sum);
    }

    public static void main(String[] args) throws Throwable {
        try (InputStream in = HiddenClassLifetimes.class.getResourceAsStream("HiddenClassLifetimes$Hidden.class")) {
            bytes = in.readAllBytes();
        }
        report("unused", hidden -> null);
        report("used and dropped", hidden -> {
            Array.newInstance(hidden.lookupClass(), 2, 2);
            return use(instance(hidden)) == 0 ? hidden : null;
        });
        report("strong", hidden -> null, ClassOption.STRONG);
        report("an instance", HiddenClassLifetimes::instance);
        report("an array", hidden -> Array.newInstance(hidden.lookupClass(), 1));
        report("a method handle", hidden -> hidden.findStatic(hidden.lookupClass(), "answer", MethodType.methodType(int.class)));
        report("a nestmate", hidden -> hidden.defineHiddenClass(bytes, true, ClassOption.NESTMATE).lookupClass());
    }
}
