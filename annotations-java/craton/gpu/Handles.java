package craton.gpu;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Gives out numbers that are never 0 and never used again, and finds arrays by theirs without keeping them alive. */
final class Handles {
    private static final AtomicLong latest = new AtomicLong();
    private static final Map<Long, Entry> arrays = new HashMap<>();
    private static final ReferenceQueue<GpuArray<?>> collected = new ReferenceQueue<>();

    private static final class Entry extends WeakReference<GpuArray<?>> {
        final long handle = next();

        Entry(GpuArray<?> array) {
            super(array, collected);
        }
    }

    private Handles() {}

    static long next() {
        return latest.incrementAndGet();
    }

    static synchronized long register(GpuArray<?> array) {
        for (Reference<?> dead; (dead = collected.poll()) != null; ) arrays.remove(((Entry) dead).handle);
        Entry entry = new Entry(array);
        arrays.put(entry.handle, entry);
        return entry.handle;
    }

    /** Null if there is none. */
    static synchronized GpuArray<?> find(long handle) {
        Entry entry = arrays.get(handle);
        return entry != null ? entry.get() : null;
    }
}
