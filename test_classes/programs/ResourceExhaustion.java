// StackOverflowError and OutOfMemoryError in awkward places, and a VM that works afterwards.
// options: -Xmx32m
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

public class ResourceExhaustion {
    interface Action { void run() throws Throwable; }
    static class Link { Link next; Link(Link next) { this.next = next; } }
    static class Bottomless { static int value = down(0); static int down(int n) { return down(n + 1) + 1; } }

    static final Object LOCK = new Object();
    static Function<Integer, Integer> lambda;
    static Runnable proxy;
    static Link hoard;

    static void attempt(String label, Action action) {
        try {
            action.run();
            System.out.println(label + ": finished");
        } catch (Throwable e) {
            hoard = null;
            while (e instanceof InvocationTargetException || e instanceof ExecutionException) e = e.getCause();
            System.out.println(label + ": " + e);
        }
    }

    static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }
    static synchronized void locked() { synchronized (LOCK) { locked(); } }
    static void reflective(Method self) throws Throwable { try { self.invoke(null, self); } catch (InvocationTargetException e) { throw e.getCause(); } }
    static void handled(MethodHandle self) throws Throwable { self.invokeExact(self); }
    static void retrying(int[] budget) { try { retrying(budget); } catch (StackOverflowError e) { if (budget[0]-- > 0) retrying(budget); } }
    static void nativeAtTheBottom() { new java.io.File(".").exists(); nativeAtTheBottom(); }
    static boolean fails(int[] none) { try { return none[0] < 0; } catch (NullPointerException e) { return true; } }
    static void throwingAtTheBottom() { if (fails(null)) throwingAtTheBottom(); }

    static void onThread(long stackSize, Runnable body) throws Exception {
        FutureTask<Void> task = new FutureTask<>(body, null);
        new Thread(null, task, "sized", stackSize).start();
        task.get();
    }

    static void stacks() {
        attempt("locks", ResourceExhaustion::locked);
        System.out.println("locks released: " + !Thread.holdsLock(LOCK) + " " + !Thread.holdsLock(ResourceExhaustion.class));
        attempt("reflection", () -> reflective(ResourceExhaustion.class.getDeclaredMethod("reflective", Method.class)));
        attempt("handles", () -> handled(MethodHandles.lookup().findStatic(ResourceExhaustion.class, "handled", MethodType.methodType(void.class, MethodHandle.class))));
        attempt("lambda", () -> (lambda = n -> lambda.apply(n + 1)).apply(0));
        attempt("proxy", () -> (proxy = (Runnable) Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (p, m, a) -> { proxy.run(); return null; })).run());
        attempt("hash of a cycle", () -> { List<Object> list = new ArrayList<>(); list.add(list); list.hashCode(); });
        attempt("regular expression", () -> "ab".repeat(200_000).matches("(a|b)*"));
        attempt("initialiser", () -> depth(Bottomless.value));
        attempt("initialiser again", () -> depth(Bottomless.value));
        attempt("retrying", () -> retrying(new int[] {100}));
        attempt("native call", ResourceExhaustion::nativeAtTheBottom);
        attempt("exceptions", () -> onThread(1 << 17, ResourceExhaustion::throwingAtTheBottom));
        attempt("ordinary depth", () -> depth(9_000));
        attempt("tiny stack", () -> onThread(1, () -> depth(Integer.MAX_VALUE)));
        attempt("large stack", () -> onThread(256 << 20, () -> depth(1_000_000)));
        try {
            depth(-1);
        } catch (StackOverflowError e) {
            System.out.println("trace: " + e.getStackTrace().length + " " + e.getStackTrace()[0].getMethodName() + " " + e.getCause());
        }
    }

    static void fillWithSmallObjects() { for (Link own = null; ; ) own = new Link(own); }

    static void heaps() {
        attempt("small objects", ResourceExhaustion::fillWithSmallObjects);
        attempt("held by a static", () -> { while (true) hoard = new Link(hoard); });
        attempt("growing text", () -> { StringBuilder text = new StringBuilder("x"); while (true) text.append(text); });
        attempt("longest array", () -> System.out.println(new byte[Integer.MAX_VALUE].length));
        attempt("matrix", () -> System.out.println(new long[10_000][10_000].length));
        attempt("reflective array", () -> Array.newInstance(String.class, 1 << 30));
        attempt("clone", () -> { long[] big = new long[2_500_000]; System.out.println(big.clone().length + big.length); });
        attempt("another thread", () -> { Thread t = new Thread(ResourceExhaustion::fillWithSmallObjects); t.setUncaughtExceptionHandler((x, e) -> System.out.println("handler: " + e)); t.start(); t.join(); });
        attempt("afterwards", () -> System.out.println(new byte[16 << 20].length));
    }

    public static void main(String[] args) {
        stacks();
        heaps();
    }
}
