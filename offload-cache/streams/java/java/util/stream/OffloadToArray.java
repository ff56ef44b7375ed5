package java.util.stream;

import java.lang.reflect.Array;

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

    private OffloadToArray(OffloadPipeline pipeline, Class<?> elementType) {
        super(pipeline);
        this.elementType = elementType;
        stages = pipeline.stages;
        resize(pipeline.filters ? 0 : (int) pipeline.size);
        column = pipeline.filters
                ? new OffloadColumn.Sparse(elementType, (int) Math.min(pipeline.size, LONGEST_SPARSE_SLICE))
                : new OffloadColumn(result);
    }

    /** Null if it has taken no element. */
    static OffloadToArray of(OffloadPipeline pipeline, Class<?> elementType) {
        if (pipeline == null || (!pipeline.filters && pipeline.size >= TOO_LONG)) return null;
        OffloadToArray job;
        try {
            job = new OffloadToArray(pipeline, elementType);
        } catch (OutOfMemoryError e) {
            return null; // The JDK may need less.
        }
        return pipeline.run(job) ? job : null;
    }

    /** The elements that it has taken, and then those of {@code rest}. */
    Object followedBy(Object rest) {
        int more = Array.getLength(rest);
        resize(checked((long) length + more));
        System.arraycopy(rest, 0, result, length, more);
        return result;
    }

    @Override
    int layOut(int elements) {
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
        if (result != null && wanted == capacity) return;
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
