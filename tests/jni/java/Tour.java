// Runs one topic of the native library in ../library, which prints what each JNI function gave it.
import java.io.*;
import java.net.*;

public class Tour {
    static class Nested {
        static native String inner_name();
    }

    static native void run(String topic);

    static native String overloaded(int value);
    static native String overloaded(String[] values, long[][] grid);
    static native String größe();
    static native void absent(int[] values, String text);
    static native int registered();
    static native byte narrow(int value);
    static native boolean truth(int value);
    static native float half(float value);
    static native Object same(Object value);
    static native int recurse(int depth);
    synchronized native String spill(boolean z, byte b, char c, short s, int i, long j, Object l, float f1, double d2,
        float f3, double d4, float f5, double d6, float f7, double d8, float f9, double d10, byte last);

    static int descend(int depth) { return depth == 0 ? 0 : 1 + recurse(depth - 1); }

    static byte[] classBytes(String name) throws IOException {
        try (InputStream in = Tour.class.getResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        }
    }

    static String describeThread() {
        Thread thread = Thread.currentThread();
        return thread.getName() + " " + thread.isDaemon() + " " + thread.getThreadGroup().getName();
    }

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (LinkageError | StackOverflowError | IllegalStateException e) {
            System.out.println(e);
        }
    }

    static void binding() {
        System.out.println(overloaded(1) + overloaded(null, null) + größe() + Nested.inner_name());
        System.out.println(narrow(0x1234fe) + " " + truth(2) + " " + truth(0) + " " + half(3) + " " + same(null));
        System.out.println(new Tour().spill(true, (byte) -1, '\uffff', (short) -2, -3, -4, "l", 1, 2, 3, 4, 5, 6, 7, 8, 9,
                                            10, (byte) -11));
        attempt(() -> absent(null, null));
        attempt(() -> registered());
        run("binding");
        System.out.println(registered());
        run("unbinding");
        attempt(() -> registered());
        System.out.println(descend(100));
        attempt(() -> descend(Integer.MAX_VALUE));
    }

    static double tiny = Double.MIN_VALUE;

    static boolean keepsSubnormals() { return Double.doubleToRawLongBits(tiny * 2) == 2; }

    // A second Tour, in a loader of its own, loads the library.
    static void loaders() throws Exception {
        URL[] path = {Tour.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader("plug-in", path, null)) {
            loader.loadClass("Tour").getMethod("start", String.class).invoke(null, "loaders");
        }
    }

    public static void start(String topic) {
        System.loadLibrary("jni-tour");
        if (topic.equals("binding")) binding();
        else attempt(() -> run(topic));
        if (topic.equals("flushing")) System.out.println("after the return: " + keepsSubnormals());
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("loaders")) loaders();
        else start(args[0]);
        System.out.println("done");
    }
}
