package java.util.stream;

import java.lang.reflect.Array;
import java.util.function.IntFunction;

/** {@code toArray}. Without a filter a kernel writes the result itself; with one, the host closes the gaps. */
final class OffloadToArray extends OffloadJob implements Sink<Object> {
    /** The JDK refuses a stream of this length. */
    private static final int TOO_LONG = Integer.MAX_VALUE - 8;
    /** Bounds the memory that a filter needs beyond its result. */
    private static final int LONGEST_SPARSE_SLICE = 1 << 22;

    private final OffloadStages stages;
    private final Class<?> elementType;
    private final OffloadColumn column;
    private Object result;
    private int capacity;
    private int length;

    /** Without a filter, {@code array} has room for every element. */
    private OffloadToArray(OffloadPipeline pipeline, Object array) {
        super(pipeline);
        elementType = array.getClass().getComponentType();
        stages = pipeline.stages;
        result = array;
        capacity = Array.getLength(array);
        column = pipeline.filters
                ? new OffloadColumn.Sparse(elementType, (int) Math.min(pipeline.size, LONGEST_SPARSE_SLICE))
                : new OffloadColumn(result);
    }

    /** Null if it has taken no element. */
    static OffloadToArray of(OffloadPipeline pipeline, Class<?> elementType) {
        if (pipeline == null || (!pipeline.filters && pipeline.size >= TOO_LONG)) return null;
        OffloadToArray job;
        try {
            int room = pipeline.filters ? 0 : (int) pipeline.size;
            job = new OffloadToArray(pipeline, Array.newInstance(elementType, room));
        } catch (OutOfMemoryError e) {
            return null; // The JDK may need less.
        }
        return pipeline.run(job) ? job : null;
    }

    /** For a stream of known length, the generator runs before any element. Its array may be longer than was asked. */
    static Object[] generateFirst(OffloadPipeline pipeline, Stream<?> stream, IntFunction<Object[]> generator) {
        if (pipeline.size >= TOO_LONG) return stream.toArray(generator);
        Object[] array = pipeline.generate(generator);
        boolean fits = array != null && array.length >= pipeline.size;
        OffloadToArray head = fits ? new OffloadToArray(pipeline, array) : null;
        if (head == null || !pipeline.run(head)) return stream.toArray(new Generated(array));
        Object[] rest = stream.toArray(new NewArray(head.elementType));
        System.arraycopy(rest, 0, array, head.length, rest.length);
        return array;
    }

    /** After a filter, it runs once the elements have been counted. */
    static Object[] generateLast(OffloadPipeline pipeline, Stream<?> stream, IntFunction<Object[]> generator) {
        OffloadToArray head = of(pipeline, Object.class);
        if (head == null) return stream.toArray(generator);
        Object[] rest = stream.toArray();
        int count = checked((long) head.length + rest.length);
        Object[] array = generator.apply(count);
        if (array.length < count) throw new IndexOutOfBoundsException("does not fit");
        System.arraycopy(head.result, 0, array, 0, head.length);
        System.arraycopy(rest, 0, array, head.length, rest.length);
        return array;
    }

    /** Hands the JDK what the program's generator has returned, to fill or to refuse. */
    private record Generated(Object[] array) implements IntFunction<Object[]> {
        @Override
        public Object[] apply(int length) {
            return array;
        }
    }

    private record NewArray(Class<?> elementType) implements IntFunction<Object[]> {
        @Override
        public Object[] apply(int length) {
            return (Object[]) Array.newInstance(elementType, length);
        }
    }

    /** The elements that it has taken, and then those of {@code rest}. */
    Object followedBy(Object rest) {
        int more = Array.getLength(rest);
        resize(checked((long) length + more));
        System.arraycopy(rest, 0, result, length, more);
        return result;
    }

    @Override
    int partition(int elements) {
        if (column instanceof OffloadColumn.Sparse sparse) return Math.min(elements, sparse.length());
        column.start = length;
        return elements;
    }

    @Override
    void run(int unit) {
        source.emit(unit, stages.wrap(column.place(unit)));
    }

    @Override
    void collect(int units) {
        if (column instanceof OffloadColumn.Sparse sparse) {
            sparse.drain(units, this);
        } else {
            length += units;
        }
    }

    @Override
    public void accept(int value) {
        makeRoom();
        ((int[]) result)[length++] = value;
    }

    @Override
    public void accept(long value) {
        makeRoom();
        ((long[]) result)[length++] = value;
    }

    @Override
    public void accept(double value) {
        makeRoom();
        ((double[]) result)[length++] = value;
    }

    @Override
    public void accept(Object value) {
        makeRoom();
        ((Object[]) result)[length++] = value;
    }

    private void makeRoom() {
        if (length < capacity) return;
        resize(Math.max(checked(length + 1L), (int) Math.min(2L * length + 16, Math.min(pipeline.size, TOO_LONG - 1))));
    }

    private void resize(int wanted) {
        if (wanted == capacity) return;
        Object resized = Array.newInstance(elementType, wanted);
        if (length > 0) System.arraycopy(result, 0, resized, 0, length);
        result = resized;
        capacity = wanted;
    }

    private static int checked(long length) {
        if (length >= TOO_LONG) throw new IllegalArgumentException(Nodes.BAD_SIZE);
        return (int) length;
    }
}
