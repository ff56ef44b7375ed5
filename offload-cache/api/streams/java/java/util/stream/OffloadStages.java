package java.util.stream;

/**
 * The stages between a source and a terminal operation, of which this class has none. They do their work through the
 * JDK's own sinks. Building those is a chain of virtual calls and not a loop, so a kernel can inline it.
 */
class OffloadStages {
    /** The sink that takes the source's elements, and passes what comes of them to {@code terminal}. */
    Sink<Object> wrap(Sink<Object> terminal) {
        return terminal;
    }

    final OffloadStages then(AbstractPipeline<?, ?, ?> stage) {
        return new Longer(this, stage);
    }

    private static final class Longer extends OffloadStages {
        private final OffloadStages earlier;
        private final AbstractPipeline<Object, Object, ?> last;

        @SuppressWarnings("unchecked")
        Longer(OffloadStages earlier, AbstractPipeline<?, ?, ?> last) {
            this.earlier = earlier;
            this.last = (AbstractPipeline<Object, Object, ?>) last;
        }

        @Override
        Sink<Object> wrap(Sink<Object> terminal) {
            return earlier.wrap(last.opWrapSink(0, terminal)); // Only stateful stages read the flags.
        }
    }
}
