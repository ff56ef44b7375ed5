package java.util.stream;

import java.util.function.DoublePredicate;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/** Looks for an element that decides a match. Its slices start short and grow, so an early one ends it soon. */
final class OffloadMatch extends OffloadJob.Direct {
    private static final int FIRST_SLICE = 1024;
    private static final int LONGEST_SLICE = 1 << 28;
    private static final int GROWTH = 4;

    private final Object predicate;
    private final boolean wanted;
    private int slice = FIRST_SLICE;
    private int hits;

    private OffloadMatch(OffloadPipeline pipeline, Object predicate, boolean wanted) {
        super(pipeline);
        this.predicate = predicate;
        this.wanted = wanted;
    }

    /** Whether the predicate gave {@code wanted} for an element. If so, the stream has been emptied. */
    static boolean finds(OffloadPipeline pipeline, Object predicate, boolean wanted) {
        if (pipeline == null) return false;
        OffloadMatch match = new OffloadMatch(pipeline, predicate, wanted);
        return pipeline.run(match) && match.isSettled();
    }

    @Override
    int partition(int elements) {
        return Math.min(elements, slice);
    }

    @Override
    void collect(int units) {
        if (units == slice) widen();
    }

    @Override
    boolean widen() {
        if (slice == LONGEST_SLICE) return false;
        slice *= GROWTH;
        return true;
    }

    @Override
    boolean isSettled() {
        return hits > 0;
    }

    private void note(boolean outcome) {
        if (outcome == wanted) hits++;
    }

    @Override
    public void accept(int value) {
        note(((IntPredicate) predicate).test(value));
    }

    @Override
    public void accept(long value) {
        note(((LongPredicate) predicate).test(value));
    }

    @Override
    public void accept(double value) {
        note(((DoublePredicate) predicate).test(value));
    }

    @Override
    @SuppressWarnings("unchecked")
    public void accept(Object value) {
        note(((Predicate<Object>) predicate).test(value));
    }
}
