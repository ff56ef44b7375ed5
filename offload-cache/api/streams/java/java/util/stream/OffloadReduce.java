package java.util.stream;

import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;

/** {@code reduce}, in encounter order: a unit folds a chunk of neighbours, and the host folds the units' results. */
final class OffloadReduce extends OffloadJob {
    private final OffloadStages stages;
    private final OffloadFold total;
    private OffloadColumn.Sparse results;
    private int chunkLength;

    private OffloadReduce(OffloadPipeline pipeline, OffloadFold total) {
        super(pipeline);
        this.total = total;
        stages = pipeline.stages;
    }

    // These return null if they have taken no element.

    static OffloadFold.OfInt ints(OffloadPipeline pipeline, int identity, IntBinaryOperator operator) {
        return pipeline != null ? inAnyOrder(pipeline, new OffloadFold.OfInt(operator, identity, true)) : null;
    }

    static OffloadFold.OfInt ints(OffloadPipeline pipeline, IntBinaryOperator operator) {
        if (pipeline == null) return null;
        return operator instanceof OffloadFold.Extreme extreme
                ? inAnyOrder(pipeline, new OffloadFold.OfInt(operator, extreme.neutralInt, false))
                : inOrder(pipeline, new OffloadFold.OfInt(operator, 0, false));
    }

    static OffloadFold.OfLong longs(OffloadPipeline pipeline, long identity, LongBinaryOperator operator) {
        return pipeline != null ? inAnyOrder(pipeline, new OffloadFold.OfLong(operator, identity, true)) : null;
    }

    static OffloadFold.OfLong longs(OffloadPipeline pipeline, LongBinaryOperator operator) {
        if (pipeline == null) return null;
        return operator instanceof OffloadFold.Extreme extreme
                ? inAnyOrder(pipeline, new OffloadFold.OfLong(operator, extreme.neutralLong, false))
                : inOrder(pipeline, new OffloadFold.OfLong(operator, 0, false));
    }

    static OffloadFold.OfDouble doubles(OffloadPipeline pipeline, double identity, DoubleBinaryOperator operator) {
        return pipeline != null ? inAnyOrder(pipeline, new OffloadFold.OfDouble(operator, identity, true)) : null;
    }

    static OffloadFold.OfDouble doubles(OffloadPipeline pipeline, DoubleBinaryOperator operator) {
        if (pipeline == null) return null;
        return operator instanceof OffloadFold.Extreme extreme
                ? inAnyOrder(pipeline, new OffloadFold.OfDouble(operator, extreme.neutralDouble, false))
                : inOrder(pipeline, new OffloadFold.OfDouble(operator, 0, false));
    }

    private static <F extends OffloadFold> F inAnyOrder(OffloadPipeline pipeline, F total) {
        return pipeline.run(new Running(pipeline, total)) ? total : inOrder(pipeline, total);
    }

    static <F extends OffloadFold> F inOrder(OffloadPipeline pipeline, F total) {
        return pipeline.run(new OffloadReduce(pipeline, total)) ? total : null;
    }

    @Override
    boolean mayBeSplit() {
        return total.mayBeSplit();
    }

    @Override
    void noteWhole() {
        total.isWhole = true;
    }

    @Override
    int partition(int elements) {
        chunkLength = Math.max(elements / pipeline.site.parallelism, 1);
        int chunks = elements / chunkLength;
        if (results == null || results.length() < chunks) results = new OffloadColumn.Sparse(total.valueType(), chunks);
        return chunks;
    }

    @Override
    int elementsPerUnit() {
        return chunkLength;
    }

    @Override
    void run(int chunk) {
        OffloadFold fold = total.fresh();
        Sink<Object> head = stages.wrap(fold);
        for (int i = 0; i < chunkLength; i++) source.emit(chunk * chunkLength + i, head);
        if (fold.isPresent) fold.emit(results.place(chunk));
    }

    @Override
    void collect(int chunks) {
        results.drain(chunks, total.combiner());
    }

    /** One running value, with no chunks. The planner admits that only if it can tell that order does not matter. */
    private static final class Running extends OffloadJob implements Sink<Object> {
        private final OffloadFold total;
        private final Sink<Object> head;
        private long count;

        Running(OffloadPipeline pipeline, OffloadFold total) {
            super(pipeline);
            this.total = total;
            head = pipeline.stages.wrap(this);
            isTentative = true;
        }

        @Override
        boolean mayBeSplit() {
            return total.mayBeSplit();
        }

        @Override
        void noteWhole() {
            total.isWhole = true;
        }

        @Override
        void run(int unit) {
            source.emit(unit, head);
        }

        @Override
        void collect(int units) {
            total.isPresent |= count > 0;
        }

        @Override
        public void accept(int value) {
            ((OffloadFold.OfInt) total).add(value);
            count++;
        }

        @Override
        public void accept(long value) {
            ((OffloadFold.OfLong) total).add(value);
            count++;
        }

        @Override
        public void accept(double value) {
            ((OffloadFold.OfDouble) total).add(value);
            count++;
        }

        @Override
        public void accept(Object value) {
            throw new IllegalStateException("the stream is of primitives");
        }
    }
}
