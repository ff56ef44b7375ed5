// Messages of exceptions the VM throws, stack traces with lines, stack overflow recovery and finally.
import java.util.*;

@SuppressWarnings("try")
public class ExceptionPaths {
    static class Node { Node next; int value; long[] data; Node follow() { return next; } }
    static Node root = new Node();
    static Node nothing;
    static int zero, depth, unwound;
    static int[] three = new int[3];
    static Object text = "text";
    static RuntimeException noException;

    static void attempt(String label, Runnable action) {
        try {
            action.run();
            System.out.println(label + ": no exception");
        } catch (RuntimeException e) {
            System.out.println(label + ": " + e);
        }
    }

    static void descend(int n) {
        if (n == 0) throw new IllegalStateException("bottom");
        descend(n - 1);
    }

    static void overflow() {
        depth++;
        try {
            overflow();
        } finally {
            unwound++;
        }
    }

    @SuppressWarnings("finally")
    static int overridden() {
        try { throw new Error("lost"); } finally { return 2; }
    }

    static int saved() {
        int x = 1;
        try { return x; } finally { x = 5; }
    }

    public static void main(String[] args) {
        attempt("int division", () -> depth = 1 / zero);
        attempt("long remainder", () -> depth = (int) (1L % zero));
        attempt("index high", () -> three[3] = 1);
        attempt("index negative", () -> depth = three[zero - 1]);
        attempt("negative size", () -> three = new int[zero - 5]);
        attempt("array store", () -> { Object[] strings = new String[1]; strings[0] = 1; });
        attempt("cast", () -> depth = (Integer) text);
        attempt("monitor", () -> text.notify());
        attempt("null field read", () -> depth = nothing.value);
        attempt("null field write", () -> root.next.value = 1);
        attempt("null call result", () -> root.follow().follow());
        attempt("null array length", () -> depth = root.data.length);
        attempt("null array store", () -> root.data[zero] = 1);
        attempt("null unboxing", () -> depth = new HashMap<String, Integer>().get("k"));
        attempt("null throw", () -> { throw noException; });
        attempt("null lock", () -> { synchronized (nothing) { depth++; } });
        attempt("explicit null pointer", () -> { throw new NullPointerException(); });

        try {
            descend(2);
        } catch (IllegalStateException e) {
            for (StackTraceElement frame : e.getStackTrace()) {
                System.out.println("frame: " + frame.getMethodName() + " " + frame.getFileName() + ":" + frame.getLineNumber());
            }
            RuntimeException wrapper = new RuntimeException("wrapper", e);
            wrapper.addSuppressed(new Exception("side"));
            wrapper.printStackTrace(System.out);
        }
        for (int round = 0; round < 3; round++) {
            depth = unwound = 0;
            try {
                overflow();
            } catch (StackOverflowError e) {
                System.out.println("overflow: deep " + (depth > 1000) + ", every finally ran " + (depth == unwound));
            }
        }
        System.out.println("finally: " + overridden() + " " + saved());
        try (AutoCloseable c = () -> { throw new java.io.IOException("on close"); }) {
            throw new UnsupportedOperationException("in body");
        } catch (Exception e) {
            System.out.println("suppressed: " + e + " " + Arrays.toString(e.getSuppressed()));
        }
    }
}
