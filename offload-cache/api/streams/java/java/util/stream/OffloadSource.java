package java.util.stream;

/** Elements that can be reached by index. Index 0 is the first that has not been skipped. */
abstract class OffloadSource {
    int start;

    OffloadSource(int start) {
        this.start = start;
    }

    static OffloadSource over(Object array, int start) {
        if (array instanceof int[] ints) return new Ints(ints, start);
        if (array instanceof long[] longs) return new Longs(longs, start);
        if (array instanceof double[] doubles) return new Doubles(doubles, start);
        return new References((Object[]) array, start);
    }

    static OffloadSource longRange(long from, long size) {
        boolean fits = from == (int) from && size <= Integer.MAX_VALUE - from;
        return fits ? new ShortLongRange((int) from) : new LongRange(from);
    }

    abstract void emit(int index, Sink<Object> sink);

    void skip(int count) {
        start += count;
    }

    static final class IntRange extends OffloadSource {
        IntRange(int from) {
            super(from);
        }

        @Override
        void emit(int index, Sink<Object> sink) {
            sink.accept(start + index);
        }
    }

    /** Longs that are all ints, so that {@code a[(int) i]} has a subscript that the planner can follow. */
    private static final class ShortLongRange extends OffloadSource {
        ShortLongRange(int from) {
            super(from);
        }

        @Override
        void emit(int index, Sink<Object> sink) {
            sink.accept((long) (start + index));
        }
    }

    private static final class LongRange extends OffloadSource {
        private long from;

        LongRange(long from) {
            super(0);
            this.from = from;
        }

        @Override
        void emit(int index, Sink<Object> sink) {
            sink.accept(from + index);
        }

        @Override
        void skip(int count) {
            from += count;
        }
    }

    private static final class Ints extends OffloadSource {
        private final int[] array;

        Ints(int[] array, int start) {
            super(start);
            this.array = array;
        }

        @Override
        void emit(int index, Sink<Object> sink) {
            sink.accept(array[start + index]);
        }
    }

    private static final class Longs extends OffloadSource {
        private final long[] array;

        Longs(long[] array, int start) {
            super(start);
            this.array = array;
        }

        @Override
        void emit(int index, Sink<Object> sink) {
            sink.accept(array[start + index]);
        }
    }

    private static final class Doubles extends OffloadSource {
        private final double[] array;

        Doubles(double[] array, int start) {
            super(start);
            this.array = array;
        }

        @Override
        void emit(int index, Sink<Object> sink) {
            sink.accept(array[start + index]);
        }
    }

    private static final class References extends OffloadSource {
        private final Object[] array;

        References(Object[] array, int start) {
            super(start);
            this.array = array;
        }

        @Override
        void emit(int index, Sink<Object> sink) {
            sink.accept(array[start + index]);
        }
    }
}
