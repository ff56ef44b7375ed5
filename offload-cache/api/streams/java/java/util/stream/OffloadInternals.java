package java.util.stream;

import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.Vector;
import jdk.internal.misc.Unsafe;

/** The private fields of the JDK's pipelines and spliterators. No other class names one. */
final class OffloadInternals {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    private static final long PREVIOUS_STAGE = offset(AbstractPipeline.class, "previousStage");
    private static final long SOURCE_SPLITERATOR = offset(AbstractPipeline.class, "sourceSpliterator");
    private static final long CONSUMED = offset(AbstractPipeline.class, "linkedOrConsumed");
    private static final long MOD_COUNT = offset(AbstractList.class, "modCount");

    private static final Layout[] LAYOUTS = {
        new Range(Streams.RangeIntSpliterator.class),
        new Range(Streams.RangeLongSpliterator.class),
        new OverArray(Spliterators.spliterator(new int[0], 0).getClass()),
        new OverArray(Spliterators.spliterator(new long[0], 0).getClass()),
        new OverArray(Spliterators.spliterator(new double[0], 0).getClass()),
        new OverArray(Spliterators.spliterator(new Object[0], 0).getClass()),
        new OverList(new ArrayList<>()),
        new OverList(new Vector<>()),
    };

    private OffloadInternals() {}

    /** Null at the source. */
    static AbstractPipeline<?, ?, ?> previous(AbstractPipeline<?, ?, ?> stage) {
        return (AbstractPipeline<?, ?, ?>) UNSAFE.getReference(stage, PREVIOUS_STAGE);
    }

    /** Null if it has been taken, or has yet to be made. */
    static Spliterator<?> spliterator(AbstractPipeline<?, ?, ?> source) {
        return (Spliterator<?>) UNSAFE.getReference(source, SOURCE_SPLITERATOR);
    }

    static boolean isConsumed(AbstractPipeline<?, ?, ?> stage) {
        return UNSAFE.getBoolean(stage, CONSUMED);
    }

    static void markConsumed(AbstractPipeline<?, ?, ?> stage) {
        UNSAFE.putBoolean(stage, CONSUMED, true);
    }

    /** Null for a spliterator of any other kind. */
    static Layout layoutOf(Spliterator<?> spliterator) {
        for (Layout layout : LAYOUTS) {
            if (layout.type == spliterator.getClass()) return layout;
        }
        return null;
    }

    private static long offset(Class<?> type, String field) {
        return UNSAFE.objectFieldOffset(type, field);
    }

    /** One class of spliterator. Its size must have been asked for, which binds it to its list. */
    abstract static class Layout {
        private final Class<?> type;

        Layout(Class<?> type) {
            this.type = type;
        }

        /** The elements that it has left; null if walking them would throw. */
        abstract OffloadSource elements(Spliterator<?> spliterator);

        abstract void skip(Spliterator<?> spliterator, long count);
    }

    private static final class Range extends Layout {
        private final long from;
        private final long last;

        Range(Class<?> type) {
            super(type);
            from = offset(type, "from");
            last = offset(type, "last");
        }

        @Override
        OffloadSource elements(Spliterator<?> range) {
            return range instanceof Spliterator.OfInt
                    ? new OffloadSource.IntRange(UNSAFE.getInt(range, from))
                    : OffloadSource.longRange(UNSAFE.getLong(range, from), range.estimateSize());
        }

        @Override
        void skip(Spliterator<?> range, long count) {
            long steps = count;
            // A closed range ends on its bound, since the value after that may not exist.
            if (count == range.estimateSize()) {
                steps -= UNSAFE.getInt(range, last);
                UNSAFE.putInt(range, last, 0);
            }
            if (range instanceof Spliterator.OfInt) {
                UNSAFE.putInt(range, from, UNSAFE.getInt(range, from) + (int) steps);
            } else {
                UNSAFE.putLong(range, from, UNSAFE.getLong(range, from) + steps);
            }
        }
    }

    private abstract static class Indexed extends Layout {
        private final long index;

        Indexed(Class<?> type) {
            super(type);
            index = offset(type, "index");
        }

        /** Null if there is none to trust. */
        abstract Object array(Spliterator<?> spliterator);

        @Override
        final OffloadSource elements(Spliterator<?> spliterator) {
            Object array = array(spliterator);
            int start = UNSAFE.getInt(spliterator, index);
            if (array == null || start + spliterator.estimateSize() > Array.getLength(array)) return null;
            return OffloadSource.over(array, start);
        }

        @Override
        final void skip(Spliterator<?> spliterator, long count) {
            UNSAFE.putInt(spliterator, index, UNSAFE.getInt(spliterator, index) + (int) count);
        }
    }

    private static final class OverArray extends Indexed {
        private final long array;

        OverArray(Class<?> type) {
            super(type);
            array = offset(type, "array");
        }

        @Override
        Object array(Spliterator<?> spliterator) {
            return UNSAFE.getReference(spliterator, array);
        }
    }

    private static final class OverList extends Indexed {
        private final long owner;
        private final long expectedModCount;
        private final long elementData;

        OverList(AbstractList<?> sample) {
            this(sample.getClass(), sample.spliterator().getClass());
        }

        private OverList(Class<?> list, Class<?> type) {
            super(type);
            owner = offset(type, "this$0");
            expectedModCount = offset(type, "expectedModCount");
            elementData = offset(list, "elementData");
        }

        @Override
        Object array(Spliterator<?> spliterator) {
            Object list = UNSAFE.getReference(spliterator, owner);
            boolean unchanged = UNSAFE.getInt(list, MOD_COUNT) == UNSAFE.getInt(spliterator, expectedModCount);
            return unchanged ? UNSAFE.getReference(list, elementData) : null;
        }
    }
}
