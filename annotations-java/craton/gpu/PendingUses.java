package craton.gpu;

/** For each stream, the last of its kernels that is known to use one array. */
final class PendingUses {
    /** A list that never changes, so it can be waited for with no lock held. The latest use comes first. */
    private record Use(WorkQueue queue, long ticket, Use earlier) {}

    private volatile Use latest;

    synchronized void add(WorkQueue queue, long ticket) {
        Use kept = null;
        for (Use use = latest; use != null; use = use.earlier) {
            if (use.queue == queue) {
                ticket = Math.max(ticket, use.ticket);
            } else if (!use.queue.hasPassed(use.ticket)) {
                kept = new Use(use.queue, use.ticket, kept);
            }
        }
        latest = new Use(queue, ticket, kept);
    }

    boolean haveEnded() {
        for (Use use = latest; use != null; use = use.earlier) {
            if (!use.queue.hasPassed(use.ticket)) return false;
        }
        return true;
    }

    void await() {
        for (Use use = latest; use != null; use = use.earlier) use.queue.awaitPassing(use.ticket);
    }

    /** Null if no kernel has used it. */
    WorkQueue latestQueue() {
        Use use = latest;
        return use != null ? use.queue : null;
    }
}
