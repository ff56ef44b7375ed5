// options: -Xmx48m
// Class loaders die with their classes, but not while an instance, a frame or a stack trace needs them.
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

public class LoaderUnloading {
    public static class Plugin implements Callable<Object> {
        static final byte[] BALLAST = new byte[200_000];

        public Object call() {
            return new IllegalStateException("from a plug-in of " + BALLAST.length + " bytes");
        }

        public static int collectInside(Runnable collect) {
            BALLAST[7] = 42;
            collect.run();
            return BALLAST[7];
        }
    }

    static final class Isolated extends ClassLoader {
        Class<?> define() throws Exception {
            try (InputStream in = ClassLoader.getSystemResourceAsStream("LoaderUnloading$Plugin.class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(null, bytes, 0, bytes.length);
            }
        }
    }

    static WeakReference<ClassLoader> loader;
    static Object held;

    static Callable<?> newPlugin() throws Exception {
        Class<?> plugin = new Isolated().define();
        loader = new WeakReference<>(plugin.getClassLoader());
        return (Callable<?>) plugin.getConstructor().newInstance();
    }

    // On a thread of its own, so that no stack keeps a stale pointer.
    static void hold(Callable<?> make) throws Exception {
        Thread thread = new Thread(() -> {
            try {
                held = make.call();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
        thread.start();
        thread.join();
    }

    static boolean survives() {
        for (int i = 0; i < 3; i++) System.gc();
        return !loader.refersTo(null);
    }

    static void report(String what, Supplier<Object> observed) {
        System.out.println(what + ": " + observed.get());
    }

    public static void main(String[] args) throws Exception {
        hold(LoaderUnloading::newPlugin);
        report("kept by an instance", LoaderUnloading::survives);
        hold(() -> newPlugin().getClass());
        report("kept by its class", LoaderUnloading::survives);
        hold(() -> java.lang.reflect.Array.newInstance(newPlugin().getClass(), 1));
        report("kept by an array", LoaderUnloading::survives);
        hold(() -> newPlugin().call());
        report("kept by a stack trace", LoaderUnloading::survives);
        report("which still reads", () -> ((Throwable) held).getStackTrace()[0].getClassName());
        hold(() -> newPlugin().getClass().getMethod("collectInside", Runnable.class).invoke(null, (Runnable) System::gc));
        report("statics inside a frame", () -> held);
        report("kept by nothing", LoaderUnloading::survives);

        int made = 0;
        for (; made < 600; made++) newPlugin();
        System.out.println(made + " plug-ins fitted in a heap for 240");
        report("counted as unloaded", () -> ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() >= 360);
    }
}
