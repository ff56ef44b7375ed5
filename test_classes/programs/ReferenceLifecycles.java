// Finalizers, resurrection, the order in which references clear, and native memory that only the collector frees.
// options: -Xmx64m -XX:MaxDirectMemorySize=16m
import java.lang.ref.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

@SuppressWarnings("deprecation")
public class ReferenceLifecycles {
    static final AtomicInteger FINALIZED = new AtomicInteger();
    static volatile Phoenix risen;

    static class Phoenix { final int[] payload = {42}; @Override protected void finalize() { FINALIZED.incrementAndGet(); risen = this; } }
    static class Counted implements Cloneable {
        @Override protected void finalize() { FINALIZED.incrementAndGet(); throw new IllegalStateException("ignored"); }
        Object copy() throws CloneNotSupportedException { return clone(); }
    }
    static class Tagged extends WeakReference<Object> implements Cloneable {
        final int[] tag = {7};
        Tagged(Object referent, ReferenceQueue<Object> queue) { super(referent, queue); }
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.toString(values)); }

    static boolean eventually(BooleanSupplier condition) throws InterruptedException {
        for (int i = 0; i < 200 && !condition.getAsBoolean(); i++) {
            System.gc();
            System.runFinalization();
            Thread.sleep(5);
        }
        return condition.getAsBoolean();
    }

    static List<Reference<Object>> weakAndPhantom(Object referent) { return List.of(new WeakReference<>(referent), new PhantomReference<>(referent, null)); }

    public static void main(String[] args) throws Exception {
        List<Reference<Object>> watchers = weakAndPhantom(new Phoenix());
        show("resurrected", eventually(() -> risen != null), risen.payload[0], watchers.get(0).get(), watchers.get(1).refersTo(risen));
        risen = null;
        show("dies once more", eventually(() -> watchers.get(1).refersTo(null)), FINALIZED.getAndSet(0));
        for (int i = 0; i < 50; i++) new Counted().copy();
        show("originals and clones", eventually(() -> FINALIZED.get() == 100));

        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Tagged tagged = new Tagged(new Object(), queue), cleared = new Tagged(new Object(), queue);
        cleared.clear();
        eventually(() -> tagged.refersTo(null));
        show("subclass", ((Tagged) queue.remove()).tag[0], queue.poll(), cleared.enqueue(), queue.poll() == cleared, cleared.enqueue());
        try {
            tagged.copy();
        } catch (CloneNotSupportedException e) {
            show("clone", e);
        }

        SoftReference<Object> soft = new SoftReference<>(new Object());
        WeakReference<Object> behindSoft = new WeakReference<>(soft.get());
        System.gc();
        show("softly reachable", soft.get() != null, behindSoft.get() != null);
        WeakReference<String> interned = new WeakReference<>(("made at " + args.length).intern());
        show("interned string", eventually(() -> interned.refersTo(null)));

        Object local = new Object();
        WeakReference<Object> nulled = new WeakReference<>(local);
        local = null;
        System.gc();
        show("after one collection", nulled.get());
        Thread finished = new Thread(() -> ThreadLocal.withInitial(() -> new byte[100]).get());
        finished.start();
        finished.join();
        WeakReference<Thread> thread = new WeakReference<>(finished);
        finished = null;
        show("ended thread", eventually(() -> thread.refersTo(null)));

        long total = 0;
        for (int i = 0; i < 100; i++) total += ByteBuffer.allocateDirect(1 << 20).capacity();
        show("direct buffers", total);
        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 300; i++) cache.add(new SoftReference<>(new byte[1 << 20]));
        show("soft cache", cache.stream().filter(r -> r.refersTo(null)).count() > 200);
        Runtime runtime = Runtime.getRuntime();
        show("sizes", runtime.freeMemory() <= runtime.totalMemory(), runtime.totalMemory() <= runtime.maxMemory(), runtime.maxMemory() <= 64 << 20);
    }
}
