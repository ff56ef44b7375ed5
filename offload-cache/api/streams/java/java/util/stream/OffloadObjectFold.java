package java.util.stream;

import java.util.Comparator;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;

/** The fold behind {@code reduce}, {@code min} and {@code max} of objects. */
final class OffloadObjectFold extends OffloadFold {
    private final Rule rule;
    private Object value;

    private OffloadObjectFold(Rule rule) {
        this.rule = rule;
    }

    // These return null if they have taken no element.

    static OffloadObjectFold of(OffloadPipeline pipeline, Object identity,
            BiFunction<Object, Object, Object> accumulator, BinaryOperator<Object> combiner) {
        if (pipeline == null) return null;
        return OffloadReduce.inOrder(pipeline, new SeededRule(identity, accumulator, combiner).get());
    }

    static OffloadObjectFold of(OffloadPipeline pipeline, BinaryOperator<Object> operator) {
        return pipeline != null ? OffloadReduce.inOrder(pipeline, new Rule(operator, operator).get()) : null;
    }

    /** {@code sign} is 1 for the least element, and -1 for the greatest. */
    static OffloadObjectFold best(OffloadPipeline pipeline, Comparator<Object> order, int sign) {
        return pipeline != null ? of(pipeline, new Preference(order, sign)) : null;
    }

    /** Of equals, the first wins. */
    private record Preference(Comparator<Object> order, int sign) implements BinaryOperator<Object> {
        @Override
        public Object apply(Object earlier, Object later) {
            return Integer.signum(order.compare(earlier, later)) == sign ? later : earlier;
        }
    }

    /** What a reduction does. This class has no identity. */
    private static class Rule implements Supplier<OffloadObjectFold> {
        final BiFunction<Object, Object, Object> accumulator;
        final BinaryOperator<Object> combiner;

        Rule(BiFunction<Object, Object, Object> accumulator, BinaryOperator<Object> combiner) {
            this.accumulator = accumulator;
            this.combiner = combiner;
        }

        boolean mayBeSplit() {
            return true;
        }

        @Override
        public OffloadObjectFold get() {
            return new OffloadObjectFold(this);
        }
    }

    private static final class SeededRule extends Rule {
        private final Object identity;

        SeededRule(Object identity, BiFunction<Object, Object, Object> accumulator, BinaryOperator<Object> combiner) {
            super(accumulator, combiner);
            this.identity = identity;
        }

        @Override
        public OffloadObjectFold get() {
            OffloadObjectFold fold = super.get();
            fold.value = identity;
            fold.isPresent = true;
            return fold;
        }

        @Override
        boolean mayBeSplit() {
            boolean isBox = identity instanceof Integer || identity instanceof Long || identity instanceof Double;
            return !isBox || identity.equals(combiner.apply(identity, identity));
        }
    }

    /** Takes in the result of the elements that follow. */
    private void combine(Object later) {
        value = isPresent ? rule.combiner.apply(value, later) : later;
        isPresent = true;
    }

    Object with(Object rest) {
        if (!isWhole) combine(rest);
        return value;
    }

    /** The stream's own reduce would refuse a null, which need not be the result of the whole. */
    Optional<Object> withRestOf(Stream<Object> stream) {
        OffloadObjectFold rest = stream.collect(rule, new Accumulate(), new Combine());
        if (rest.isPresent) combine(rest.value);
        return isPresent ? Optional.of(value) : Optional.empty();
    }

    @Override
    public void accept(Object next) {
        value = isPresent ? rule.accumulator.apply(value, next) : next;
        isPresent = true;
    }

    @Override
    OffloadFold fresh() {
        return rule.get();
    }

    @Override
    Class<?> valueType() {
        return Object.class;
    }

    @Override
    void emit(Sink<Object> sink) {
        sink.accept(value);
    }

    @Override
    boolean mayBeSplit() {
        return rule.mayBeSplit();
    }

    @Override
    Sink<Object> combiner() {
        return new Sink<>() {
            @Override
            public void accept(Object later) {
                combine(later);
            }
        };
    }

    private static final class Accumulate implements BiConsumer<OffloadObjectFold, Object> {
        @Override
        public void accept(OffloadObjectFold fold, Object next) {
            fold.accept(next);
        }
    }

    private static final class Combine implements BiConsumer<OffloadObjectFold, OffloadObjectFold> {
        @Override
        public void accept(OffloadObjectFold fold, OffloadObjectFold later) {
            if (later.isPresent) fold.combine(later.value);
        }
    }
}
