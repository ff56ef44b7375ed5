package java.util.stream;

import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.IntFunction;

/**
 * A parallel pipeline whose source and stages suit a kernel. Running a job on it takes elements off the front of the
 * stream. The JDK's own terminal operation must follow: it runs whatever is left, consumes the stream, and checks that
 * a list has not changed.
 */
final class OffloadPipeline {
    private static final int LONGEST_SLICE = 1 << 30;

    final OffloadSite site;
    final OffloadSource source;
    final long size;
    OffloadStages stages = new OffloadStages();
    boolean maps;
    boolean filters;

    private final AbstractPipeline<?, ?, ?> last;
    private final Spliterator<?> spliterator;
    private final OffloadInternals.Layout layout;
    private long taken;
    private boolean hasLaunched;
    /** The slice grew because a shorter one was too light. If it settles the job, its first element may have. */
    private boolean hasWidenedBlindly;
    /** The next element needs the CPU. It may wait there, so the pool must run it beside all those that follow. */
    private boolean needsPool;

    private OffloadPipeline(OffloadSite site, AbstractPipeline<?, ?, ?> last, Spliterator<?> spliterator,
            OffloadInternals.Layout layout) {
        this.site = site;
        this.last = last;
        this.spliterator = spliterator;
        this.layout = layout;
        size = spliterator.estimateSize();
        source = layout.elements(spliterator);
    }

    /** Null if the stream is the JDK's to run, or to refuse. */
    static OffloadPipeline of(AbstractPipeline<?, ?, ?> last, OffloadSite site) {
        if (OffloadInternals.isConsumed(last)) return null;
        AbstractPipeline<?, ?, ?> first = last;
        for (; OffloadInternals.previous(first) != null; first = OffloadInternals.previous(first)) {
            if (site.kindOfStage(first.getClass()) == OffloadSite.UNSUPPORTED) return null;
        }
        Spliterator<?> spliterator = OffloadInternals.spliterator(first);
        OffloadInternals.Layout layout = spliterator != null ? OffloadInternals.layoutOf(spliterator) : null;
        if (layout == null) {
            if (!isEmptyRange(spliterator)) site.rejectSource(spliterator != null ? spliterator.getClass() : null);
            return null;
        }
        OffloadPipeline pipeline = new OffloadPipeline(site, last, spliterator, layout);
        if (pipeline.source == null || pipeline.size <= 0 || site.skips(pipeline.size)) return null;
        pipeline.addStagesThrough(last);
        pipeline.stages.wrap(new OffloadColumn(null).place(0)); // A kernel cannot initialise the classes of the sinks.
        return pipeline;
    }

    private static boolean isEmptyRange(Spliterator<?> spliterator) {
        return spliterator == Spliterators.emptyIntSpliterator() || spliterator == Spliterators.emptyLongSpliterator();
    }

    private void addStagesThrough(AbstractPipeline<?, ?, ?> stage) {
        AbstractPipeline<?, ?, ?> previous = OffloadInternals.previous(stage);
        if (previous == null) return;
        addStagesThrough(previous);
        int kind = site.kindOfStage(stage.getClass());
        maps |= kind == OffloadSite.MAPS;
        filters |= kind == OffloadSite.FILTERS;
        stages = stages.then(stage);
    }

    /**
     * Returns whether any element has been taken. If not, the stream is as it was. A tentative job that is rejected
     * also returns false, and the next job must go on from what it has collected.
     */
    boolean run(OffloadJob job) {
        if (needsPool) return false;
        try {
            boolean isAdmitted = judge(job);
            if (!isAdmitted && job.isTentative) return false;
            if (isAdmitted && size >= site.fewestElements && mayBeSplit(job)) takeSlices(job);
        } catch (Throwable thrown) {
            OffloadInternals.markConsumed(last);
            throw thrown;
        }
        site.note(size, hasLaunched && (job.isSettled() ? !hasWidenedBlindly : taken >= size / 2));
        if (taken == 0) return false;
        if (taken == size) job.noteWhole();
        layout.skip(spliterator, job.isSettled() ? size : taken);
        return true;
    }

    /** Asks the program for the array that is to hold every element, as the JDK does before it runs one. */
    Object[] generate(IntFunction<Object[]> generator) {
        try {
            return generator.apply((int) size);
        } catch (Throwable thrown) {
            OffloadInternals.markConsumed(last);
            throw thrown;
        }
    }

    /** Only a stream that an option has forced waits for its first element to initialise the classes that it needs. */
    private boolean judge(OffloadJob job) {
        while (taken < size && !job.isSettled()) {
            job.partition(nextSlice());
            int verdict = site.judge(job);
            if (verdict != OffloadSite.UNDECIDED) return verdict == OffloadSite.ADMITTED;
            if (size < site.fewestElements || !(site.isForced || site.verifies)) continue;
            job.runInPlace(0);
            advance(job, 1);
        }
        return true;
    }

    private int nextSlice() {
        return (int) Math.min(size - taken, LONGEST_SLICE);
    }

    private void advance(OffloadJob job, int units) {
        job.collect(units);
        source.skip(units * job.elementsPerUnit());
        taken += units * job.elementsPerUnit();
    }

    private static boolean mayBeSplit(OffloadJob job) {
        try {
            return job.mayBeSplit();
        } catch (RuntimeException e) {
            return false; // The JDK need not make the call that threw.
        }
    }

    private void takeSlices(OffloadJob job) {
        while (taken < size && !job.isSettled()) {
            int units = job.partition(nextSlice());
            int made = takeSlice(job, units);
            advance(job, made);
            if (made < units && (needsPool || units == size - taken || made > 0 || !job.widen())) return;
            if (!job.isSettled()) hasWidenedBlindly = made == 0;
        }
    }

    /** Returns how many units have been made. The calling thread makes only those of a dry run. */
    private int takeSlice(OffloadJob job, int units) {
        for (int unit = 0; ; unit++) {
            int stop = site.launch(job, unit, units, hasLaunched || unit > 0);
            int reached = stop >= 0 ? stop : ~stop;
            hasLaunched |= reached > unit;
            unit = reached;
            if (stop >= 0 || unit == units) return unit;
            needsPool = !site.verifies;
            if (needsPool) return unit;
            job.runInPlace(unit);
        }
    }
}
