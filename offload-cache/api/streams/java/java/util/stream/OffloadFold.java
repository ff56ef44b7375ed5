package java.util.stream;

import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;

/**
 * Combines the values that it is given, from left to right. As in each of the JDK's tasks, it starts from the
 * program's identity if there is one, and otherwise from the first value.
 */
abstract class OffloadFold implements Sink<Object> {
    boolean isPresent;
    /** Whether it has had all the elements of the stream. */
    boolean isWhole;

    /** A stream of primitives passes no objects. */
    @Override
    public void accept(Object next) {
        throw new IllegalStateException("called wrong accept method");
    }

    /** A new fold of the same kind, for a chunk of the stream. */
    abstract OffloadFold fresh();

    /** The type of what {@link #emit} passes on. */
    abstract Class<?> valueType();

    abstract void emit(Sink<Object> sink);

    /** False if the program's identity is plainly none, so that the result depends on how the stream is split. */
    abstract boolean mayBeSplit();

    /** Where the results of chunks go, in order. */
    Sink<Object> combiner() {
        return this;
    }

    static final class OfInt extends OffloadFold {
        private final IntBinaryOperator operator;
        private final int identity;
        private final boolean isSeeded;
        private int value;

        OfInt(IntBinaryOperator operator, int identity, boolean isSeeded) {
            this.operator = operator;
            this.identity = value = identity;
            this.isSeeded = isPresent = isSeeded;
        }

        void add(int next) {
            value = operator.applyAsInt(value, next);
        }

        int with(int rest) {
            return isWhole ? value : operator.applyAsInt(value, rest);
        }

        OptionalInt with(OptionalInt rest) {
            if (rest.isPresent()) accept(rest.getAsInt());
            return isPresent ? OptionalInt.of(value) : rest;
        }

        @Override
        public void accept(int next) {
            value = isPresent ? operator.applyAsInt(value, next) : next;
            isPresent = true;
        }

        @Override
        OffloadFold fresh() {
            return new OfInt(operator, identity, isSeeded);
        }

        @Override
        Class<?> valueType() {
            return int.class;
        }

        @Override
        void emit(Sink<Object> sink) {
            sink.accept(value);
        }

        @Override
        boolean mayBeSplit() {
            return !isSeeded || operator.applyAsInt(identity, identity) == identity;
        }
    }

    static final class OfLong extends OffloadFold {
        private final LongBinaryOperator operator;
        private final long identity;
        private final boolean isSeeded;
        private long value;

        OfLong(LongBinaryOperator operator, long identity, boolean isSeeded) {
            this.operator = operator;
            this.identity = value = identity;
            this.isSeeded = isPresent = isSeeded;
        }

        void add(long next) {
            value = operator.applyAsLong(value, next);
        }

        long with(long rest) {
            return isWhole ? value : operator.applyAsLong(value, rest);
        }

        OptionalLong with(OptionalLong rest) {
            if (rest.isPresent()) accept(rest.getAsLong());
            return isPresent ? OptionalLong.of(value) : rest;
        }

        @Override
        public void accept(long next) {
            value = isPresent ? operator.applyAsLong(value, next) : next;
            isPresent = true;
        }

        @Override
        OffloadFold fresh() {
            return new OfLong(operator, identity, isSeeded);
        }

        @Override
        Class<?> valueType() {
            return long.class;
        }

        @Override
        void emit(Sink<Object> sink) {
            sink.accept(value);
        }

        @Override
        boolean mayBeSplit() {
            return !isSeeded || operator.applyAsLong(identity, identity) == identity;
        }
    }

    static final class OfDouble extends OffloadFold {
        private final DoubleBinaryOperator operator;
        private final double identity;
        private final boolean isSeeded;
        private double value;

        OfDouble(DoubleBinaryOperator operator, double identity, boolean isSeeded) {
            this.operator = operator;
            this.identity = value = identity;
            this.isSeeded = isPresent = isSeeded;
        }

        void add(double next) {
            value = operator.applyAsDouble(value, next);
        }

        double with(double rest) {
            return isWhole ? value : operator.applyAsDouble(value, rest);
        }

        OptionalDouble with(OptionalDouble rest) {
            if (rest.isPresent()) accept(rest.getAsDouble());
            return isPresent ? OptionalDouble.of(value) : rest;
        }

        @Override
        public void accept(double next) {
            value = isPresent ? operator.applyAsDouble(value, next) : next;
            isPresent = true;
        }

        @Override
        OffloadFold fresh() {
            return new OfDouble(operator, identity, isSeeded);
        }

        @Override
        Class<?> valueType() {
            return double.class;
        }

        @Override
        void emit(Sink<Object> sink) {
            sink.accept(value);
        }

        @Override
        boolean mayBeSplit() {
            return !isSeeded || Double.compare(operator.applyAsDouble(identity, identity), identity) == 0;
        }
    }

    /** The operator of {@code min} or of {@code max}, with the values that it passes over. */
    abstract static class Extreme implements IntBinaryOperator, LongBinaryOperator, DoubleBinaryOperator {
        static final Extreme MIN = new Min();
        static final Extreme MAX = new Max();

        final int neutralInt;
        final long neutralLong;
        final double neutralDouble;

        Extreme(int neutralInt, long neutralLong, double neutralDouble) {
            this.neutralInt = neutralInt;
            this.neutralLong = neutralLong;
            this.neutralDouble = neutralDouble;
        }
    }

    private static final class Min extends Extreme {
        Min() {
            super(Integer.MAX_VALUE, Long.MAX_VALUE, Double.POSITIVE_INFINITY);
        }

        @Override
        public int applyAsInt(int a, int b) {
            return Math.min(a, b);
        }

        @Override
        public long applyAsLong(long a, long b) {
            return Math.min(a, b);
        }

        @Override
        public double applyAsDouble(double a, double b) {
            return Math.min(a, b);
        }
    }

    private static final class Max extends Extreme {
        Max() {
            super(Integer.MIN_VALUE, Long.MIN_VALUE, Double.NEGATIVE_INFINITY);
        }

        @Override
        public int applyAsInt(int a, int b) {
            return Math.max(a, b);
        }

        @Override
        public long applyAsLong(long a, long b) {
            return Math.max(a, b);
        }

        @Override
        public double applyAsDouble(double a, double b) {
            return Math.max(a, b);
        }
    }
}
