package java.util.stream;

import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongConsumer;

/** {@code forEach}, with the kind of consumer that suits the stream; and {@code Arrays.parallelSetAll}. */
final class OffloadForEach extends OffloadJob.Direct {
    private final Object action;

    private OffloadForEach(OffloadPipeline pipeline, Object action) {
        super(pipeline);
        this.action = action;
    }

    static boolean run(OffloadPipeline pipeline, Object action) {
        return pipeline != null && pipeline.run(new OffloadForEach(pipeline, action));
    }

    /** Returns whether it has set the elements. If not, it has set none. */
    static boolean setAll(OffloadSite site, int length, Object generator, IntConsumer setter) {
        IntStream indices = IntStream.range(0, length).parallel();
        if (!run(site.open(indices, generator), setter)) return false;
        indices.forEach(setter);
        return true;
    }

    @Override
    public void accept(int value) {
        ((IntConsumer) action).accept(value);
    }

    @Override
    public void accept(long value) {
        ((LongConsumer) action).accept(value);
    }

    @Override
    public void accept(double value) {
        ((DoubleConsumer) action).accept(value);
    }

    @Override
    @SuppressWarnings("unchecked")
    public void accept(Object value) {
        ((Consumer<Object>) action).accept(value);
    }

    record SetInt(int[] array, IntUnaryOperator generator) implements IntConsumer {
        @Override
        public void accept(int i) {
            array[i] = generator.applyAsInt(i);
        }
    }

    record SetLong(long[] array, IntToLongFunction generator) implements IntConsumer {
        @Override
        public void accept(int i) {
            array[i] = generator.applyAsLong(i);
        }
    }

    record SetDouble(double[] array, IntToDoubleFunction generator) implements IntConsumer {
        @Override
        public void accept(int i) {
            array[i] = generator.applyAsDouble(i);
        }
    }

    record SetReference(Object[] array, IntFunction<?> generator) implements IntConsumer {
        @Override
        public void accept(int i) {
            array[i] = generator.apply(i);
        }
    }
}
