package edu.rit.gpu;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.HashSet;
import java.util.Set;

/**
 * Device memory or a module, released on request or once its owner is unreachable.
 *
 * <p>A forgotten variable may take next to nothing of the heap, so the collector has no reason of its own to run.
 * Growth on the device therefore starts a collection.
 */
final class Resource extends PhantomReference<Object> {
    /** What even the smallest is taken to cost, in the driver and in the VM. */
    private static final long LEAST_BYTES = 4096;

    private static final ReferenceQueue<Object> FORGOTTEN = new ReferenceQueue<>();

    // Guarded by LIVE, which is held during a release, so that whoever finds one gone also finds its memory free.
    private static final Set<Resource> LIVE = new HashSet<>();
    private static long liveBytes;
    private static long survivingBytes;

    static {
        Thread releaser = new Thread(null, new Releaser(), "edu.rit.gpu releaser", 0, false);
        releaser.setContextClassLoader(null);
        releaser.setDaemon(true);
        releaser.start();
    }

    final long handle;
    private final long bytes;

    Resource(Object owner, long handle, long bytes) {
        super(owner, FORGOTTEN);
        this.handle = handle;
        this.bytes = Math.max(bytes, LEAST_BYTES);
        synchronized (LIVE) {
            LIVE.add(this);
            liveBytes += this.bytes;
        }
    }

    void release() {
        synchronized (LIVE) {
            if (!LIVE.remove(this)) return;
            liveBytes -= bytes;
            survivingBytes = Math.min(survivingBytes, liveBytes);
            Natives.release(handle);
        }
    }

    /** Collects if the total has doubled since the last time, and grown by {@code slack} bytes besides. */
    static void limitGrowth(long slack) {
        synchronized (LIVE) {
            if (liveBytes <= 2 * survivingBytes + slack) return;
        }
        releaseForgotten();
    }

    /** Collects, and does not leave the rest to the releaser's own time. */
    static void releaseForgotten() {
        System.gc();
        synchronized (LIVE) {
            for (Resource each : LIVE.toArray(new Resource[0])) {
                if (each.refersTo(null)) each.release();
            }
            survivingBytes = liveBytes;
        }
    }

    private static final class Releaser implements Runnable {
        @Override
        public void run() {
            while (true) {
                try {
                    ((Resource) FORGOTTEN.remove()).release();
                } catch (InterruptedException e) {
                    // It belongs to no program, so none can ask it to stop.
                }
            }
        }
    }
}
