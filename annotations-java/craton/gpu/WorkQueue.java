package craton.gpu;

import java.util.ArrayDeque;
import java.util.BitSet;

/**
 * One stream's submissions, and the thread that runs them in order. The thread is there only while it has work, so a
 * queue that is forgotten can be collected.
 */
final class WorkQueue {
    /** Forgotten submissions would otherwise pile up, with all that they refer to. */
    private static final int MOST_PENDING = 1024;
    private static final long IDLE_MILLIS = 1000;
    /** To wake a thread costs the submitter several times as much as all the rest. */
    private static final long SPIN_NANOS = 30_000;
    /** A spin in vain may have kept the submitter from its core. */
    private static final int SKIPS_AFTER_FUTILE_SPIN = 32;

    /** Those of the living workers, of all executors. */
    private static final BitSet numbersInUse = new BitSet();

    final DeviceExecutor executor;
    private final ArrayDeque<Submission<?>> pending = new ArrayDeque<>();
    private volatile long added;
    private volatile long passed; // The ticket of the latest submission to have run, or to have been skipped.
    private Worker worker;
    private boolean isWorkerIdle;
    private int blockedSubmitters;
    private int awaiters;
    private volatile boolean isClosed;
    private GpuException firstFailure;

    private final class Worker extends Thread {
        private final int number;
        private Submission<?> running;
        private int spinsToSkip;

        Worker(int number) {
            super(null, null, "craton-stream-" + number, 0, false);
            this.number = number;
            setDaemon(true);
        }

        @Override
        public void run() {
            if (Natives.ARE_BOUND) Natives.serveStream(executor.ordinal, number);
            while ((running = take()) != null) {
                running.run();
                pass(running);
                running.announce();
                if (passed == added) spinForMore();
            }
            synchronized (numbersInUse) {
                numbersInUse.clear(number);
            }
        }

        private void spinForMore() {
            if (spinsToSkip > 0) {
                spinsToSkip--;
                return;
            }
            long began = System.nanoTime();
            while (passed == added && System.nanoTime() - began < SPIN_NANOS) Thread.onSpinWait();
            if (passed == added) spinsToSkip = SKIPS_AFTER_FUTILE_SPIN;
        }
    }

    WorkQueue(DeviceExecutor executor) {
        this.executor = executor;
    }

    /** Null unless the caller is a kernel. */
    static Submission<?> runningSubmission() {
        return Thread.currentThread() instanceof Worker current ? current.running : null;
    }

    void requireOpen() {
        if (isClosed) throw new IllegalStateException("the stream is closed");
        executor.requireOpen();
    }

    /** Gives the submission its ticket. A kernel never waits for room, since the queue might be waiting for it. */
    synchronized void add(Submission<?> submission) {
        if (pending.size() >= MOST_PENDING && runningSubmission() == null) awaitRoom();
        requireOpen();
        if (worker == null) startWorker();
        pending.add(submission);
        submission.ticket = ++added;
        if (isWorkerIdle) {
            isWorkerIdle = false;
            notifyAll();
        }
    }

    boolean hasPassed(long ticket) {
        return passed >= ticket;
    }

    /** An interrupt is kept for later. A kernel does not wait, as for room. */
    void awaitPassing(long ticket) {
        if (hasPassed(ticket) || runningSubmission() != null) return;
        boolean wasInterrupted = false;
        synchronized (this) {
            for (awaiters++; !hasPassed(ticket); ) wasInterrupted |= pause(0);
            awaiters--;
        }
        if (wasInterrupted) Thread.currentThread().interrupt();
    }

    /** For when no more can be added. */
    void finish() {
        long last;
        synchronized (this) {
            last = added;
            notifyAll();
        }
        awaitPassing(last);
    }

    void close() {
        isClosed = true;
        finish();
    }

    synchronized GpuException takeFirstFailure() {
        GpuException failure = firstFailure;
        firstFailure = null;
        return failure;
    }

    private void awaitRoom() {
        boolean wasInterrupted = false;
        for (blockedSubmitters++; pending.size() >= MOST_PENDING && !hasEnded(); ) wasInterrupted |= pause(0);
        blockedSubmitters--;
        if (wasInterrupted) Thread.currentThread().interrupt();
    }

    private void startWorker() {
        synchronized (numbersInUse) {
            try {
                Worker started = new Worker(numbersInUse.nextClearBit(0));
                started.start();
                worker = started;
            } catch (OutOfMemoryError error) {
                throw new GpuLaunchException("there is no thread for the stream", error);
            }
            numbersInUse.set(worker.number);
        }
        executor.activeQueues.add(this);
    }

    private boolean hasEnded() {
        return isClosed || executor.isClosed();
    }

    /** Null tells the worker to end. */
    private synchronized Submission<?> take() {
        Thread.interrupted(); // One kernel's interrupt is not the next one's.
        if (pending.isEmpty() && !hasEnded()) {
            worker.running = null;
            isWorkerIdle = true;
            pause(IDLE_MILLIS);
            isWorkerIdle = false;
        }
        Submission<?> next = pending.poll();
        if (next == null) {
            worker = null;
            executor.activeQueues.remove(this);
        } else if (blockedSubmitters > 0 && pending.size() == MOST_PENDING / 2) {
            notifyAll();
        }
        return next;
    }

    /** This is what makes its future done. */
    private synchronized void pass(Submission<?> submission) {
        if (firstFailure == null && !submission.isCancelled()) firstFailure = submission.failure;
        passed = submission.ticket;
        if (awaiters > 0) notifyAll();
    }

    /** Says whether it was interrupted. */
    private boolean pause(long millis) {
        try {
            wait(millis);
            return false;
        } catch (InterruptedException interrupt) {
            return true;
        }
    }
}
