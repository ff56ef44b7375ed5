package java.util.stream;

import java.lang.reflect.Array;

/** An array with one place for each unit of a job, from {@link #start} on. */
class OffloadColumn {
    final Object array;
    int start;

    OffloadColumn(Object array) {
        this.array = array;
    }

    /** The sink that fills one place. */
    final Sink<Object> place(int unit) {
        return new Place(this, unit);
    }

    void noteFilled(int unit) {}

    /** A column in which a unit may leave its place empty. */
    static final class Sparse extends OffloadColumn {
        private final boolean[] filled;

        Sparse(Class<?> elementType, int length) {
            super(Array.newInstance(elementType, length));
            filled = new boolean[length];
        }

        int length() {
            return filled.length;
        }

        @Override
        void noteFilled(int unit) {
            filled[unit] = true;
        }

        /** Passes on the values of the first units, in order, and empties their places. */
        void drain(int units, Sink<Object> sink) {
            OffloadSource values = OffloadSource.over(array, 0);
            for (int unit = 0; unit < units; unit++) {
                if (filled[unit]) values.emit(unit, sink);
                filled[unit] = false;
            }
        }
    }

    private record Place(OffloadColumn column, int unit) implements Sink<Object> {
        @Override
        public void accept(int value) {
            ((int[]) column.array)[column.start + unit] = value;
            column.noteFilled(unit);
        }

        @Override
        public void accept(long value) {
            ((long[]) column.array)[column.start + unit] = value;
            column.noteFilled(unit);
        }

        @Override
        public void accept(double value) {
            ((double[]) column.array)[column.start + unit] = value;
            column.noteFilled(unit);
        }

        @Override
        public void accept(Object value) {
            ((Object[]) column.array)[column.start + unit] = value;
            column.noteFilled(unit);
        }
    }
}
