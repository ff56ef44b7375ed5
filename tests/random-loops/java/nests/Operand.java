import java.util.List;

/**
 * A vector, matrix or cube that a nest uses. Each extent is a letter of {@link #EXTENTS} or a number, and is allocated
 * {@code slack} longer. One that {@code hasPitch} is passed with its offset and pitch.
 */
record Operand(String name, String type, Storage storage, boolean hasPitch, int slack, List<String> extents) {
    enum Storage {
        /** {@code a[i * m + j]} */
        FLAT,
        /** {@code a.get(i * m + j)} */
        BUFFER,
        /** {@code a.doubles[a.offset + i * a.pitch + j]} */
        HOLDER,
        /** {@code a[i][j]} */
        ROWS,
        /** {@code a[1][i][j]} */
        PLANE,
        /** {@code a[i].doubles[j]} */
        ROW_HOLDERS,
        /** {@code a[i][j].doubleValue} */
        CELLS,
        /** {@code a.getAtIndex(JAVA_DOUBLE, i * m + j)}, on a segment over a buffer. It needs JDK 22. */
        SEGMENT;

        static final List<Storage> ON_ANY_JDK = List.of(values()).subList(0, SEGMENT.ordinal());

        boolean isBuffer() {
            return this == BUFFER || this == SEGMENT;
        }

        boolean isFlat() {
            return this == FLAT || isBuffer() || this == HOLDER;
        }
    }

    static final String EXTENTS = "nmpq";

    int rank() {
        return extents.size();
    }

    int length(int dimension, int[] sizes) {
        String extent = extents.get(dimension);
        int letter = EXTENTS.indexOf(extent);
        return Math.max(0, letter < 0 ? Integer.parseInt(extent) : sizes[letter]) + slack;
    }

    String bufferName() {
        return type.substring(0, 1).toUpperCase().concat(type.substring(1)).concat("Buffer");
    }

    /** The Java type of the operand, or of what the first subscripts pick from one that is not flat. */
    String javaType(int subscripts) {
        int left = rank() - subscripts;
        return switch (storage) {
            case FLAT -> type + "[]";
            case BUFFER -> "java.nio." + bufferName();
            case SEGMENT -> "java.lang.foreign.MemorySegment";
            case HOLDER -> "ArrayHolder";
            case ROWS -> type + "[]".repeat(left);
            case PLANE -> type + "[]".repeat(subscripts == 0 ? left + 1 : left);
            case ROW_HOLDERS -> "ArrayHolder" + "[]".repeat(left - 1);
            case CELLS -> "GridCell" + "[]".repeat(left);
        };
    }

    /** A Java expression that makes it again. */
    String source() {
        return "new Operand(\"%s\", \"%s\", Operand.Storage.%s, %b, %d, List.of(\"%s\"))"
                .formatted(name, type, storage, hasPitch, slack, String.join("\", \"", extents));
    }
}
