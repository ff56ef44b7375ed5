import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The arguments of a nest. They suit it until {@link #spoil} has been at them, which changes them in place. */
final class NestInputs {
    /** Where a nest may read its bounds. */
    static final class Bounds {
        int n, m, p, q;
    }

    private static final int MARGIN = 8;
    private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);

    private static final class Argument {
        Operand operand;
        Object value;
        /** What a buffer was cut from, with a margin at each end. */
        Buffer whole;
        int offset, pitch, length;
    }

    final NestMemory memory = new NestMemory();
    private final List<Argument> arguments = new ArrayList<>();
    private final Bounds bounds = new Bounds();
    private final int[] sizes;
    private final Random random;

    NestInputs(List<Operand> operands, int[] sizes, int bufferKind, Random random) {
        this.sizes = sizes.clone();
        this.random = random;
        for (Operand operand : operands) {
            Argument argument = new Argument();
            argument.operand = operand;
            int[] lengths = new int[operand.rank()];
            for (int i = 0; i < lengths.length; i++) lengths[i] = operand.length(i, sizes);
            if (operand.storage().isFlat()) makeFlat(argument, lengths, bufferKind);
            else argument.value = memory.add(table(operand, lengths));
            arguments.add(argument);
        }
    }

    private void makeFlat(Argument argument, int[] lengths, int bufferKind) {
        Operand operand = argument.operand;
        boolean isPadded = operand.hasPitch() || operand.storage() == Operand.Storage.HOLDER;
        argument.offset = isPadded ? random.nextInt(4) : 0;
        argument.pitch = lengths[lengths.length - 1] + (isPadded ? random.nextInt(3) : 0);
        int length = argument.pitch;
        for (int i = 0; i < lengths.length - 1; i++) length *= lengths[i];
        argument.length = length += argument.offset;
        if (operand.storage().isBuffer()) {
            argument.whole = memory.buffer(operand, length + 2 * MARGIN, bufferKind);
            argument.value = argument.whole.slice(MARGIN, length);
        } else {
            Object array = memory.add(Array.newInstance(NestMemory.typeOf(operand), length));
            argument.value = operand.storage() == Operand.Storage.HOLDER ? new ArrayHolder(array) : array;
        }
    }

    private Object table(Operand operand, int[] lengths) {
        Class<?> type = NestMemory.typeOf(operand);
        if (operand.storage() == Operand.Storage.PLANE) {
            int[] planes = new int[lengths.length + 1];
            planes[0] = 2;
            System.arraycopy(lengths, 0, planes, 1, lengths.length);
            return Array.newInstance(type, planes);
        }
        if (operand.storage() == Operand.Storage.CELLS) return populate(Array.newInstance(GridCell.class, lengths));
        if (operand.storage() == Operand.Storage.ROWS) return Array.newInstance(type, lengths);
        ArrayHolder[] rows = new ArrayHolder[lengths[0]];
        for (int i = rows.length - 1; i >= 0; i--) rows[i] = new ArrayHolder(Array.newInstance(type, lengths[1]));
        return rows;
    }

    private static Object populate(Object grid) {
        Object[] table = (Object[]) grid;
        for (int i = 0; i < table.length; i++) table[i] = table[i] == null ? new GridCell() : populate(table[i]);
        return grid;
    }

    private static Object segmentOver(Buffer buffer) {
        try {
            Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
            return segment.getMethod("ofBuffer", Buffer.class).invoke(null, buffer);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    Object[] toArray() {
        List<Object> all = new ArrayList<>();
        for (Argument argument : arguments) {
            boolean isSegment = argument.operand.storage() == Operand.Storage.SEGMENT && argument.value != null;
            all.add(isSegment ? segmentOver((Buffer) argument.value) : argument.value);
            if (argument.operand.hasPitch()) all.addAll(List.of(argument.offset, argument.pitch));
            if (argument.value instanceof ArrayHolder holder) {
                holder.offset = argument.offset;
                holder.pitch = argument.pitch;
            }
        }
        bounds.n = sizes[0];
        bounds.m = sizes[1];
        bounds.p = sizes[2];
        bounds.q = sizes[3];
        all.addAll(List.of(sizes[0], sizes[1], sizes[2], sizes[3], bounds, sizes));
        return all.toArray();
    }

    /** Brings in one hazard, and names it. */
    String spoil() {
        while (true) {
            Argument victim = pick(arguments);
            Argument other = pick(arguments);
            String hazard = switch (random.nextInt(16)) {
                case 0, 1, 2, 3 -> alias(victim, other);
                case 4 -> resize();
                case 5 -> random.nextInt(3) == 0 ? forget(victim) : null;
                case 6, 7 -> victim.operand.storage().isFlat() ? spoilFlat(victim) : null;
                default -> victim.value instanceof Object[] table ? spoilTable(table, other) : null;
            };
            if (hazard != null) return victim.operand.name().concat(" ").concat(hazard);
        }
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String resize() {
        sizes[random.nextInt(sizes.length)] += random.nextBoolean() ? 1 : -1;
        return "with another bound";
    }

    private static String forget(Argument victim) {
        victim.value = null;
        return "is null";
    }

    /** Something of this class that the value is or holds, at any depth, or null. */
    private Object partOf(Object value, Class<?> wanted) {
        if (value == null || wanted.isInstance(value)) return value;
        if (value instanceof ArrayHolder holder) return partOf(holder.array(), wanted);
        if (value instanceof Buffer buffer) return buffer.hasArray() ? partOf(buffer.array(), wanted) : null;
        return value instanceof Object[] table && table.length > 0 ? partOf(pick(Arrays.asList(table)), wanted) : null;
    }

    private String alias(Argument victim, Argument other) {
        if (victim == other || victim.value == null || !victim.operand.type().equals(other.operand.type())) return null;
        Class<?> arrayClass = NestMemory.typeOf(victim.operand).arrayType();
        if (victim.whole != null && other.whole != null) {
            int start = MARGIN + random.nextInt(-2, 3);
            victim.value = other.whole.slice(start, Math.min(victim.length, other.whole.capacity() - start));
            return "overlaps ".concat(other.operand.name());
        }
        Object part = partOf(other.value, victim.operand.storage().isFlat() ? arrayClass : victim.value.getClass());
        if (part == null) return null;
        if (victim.value instanceof ArrayHolder holder) holder.hold(part);
        else victim.value = victim.whole != null ? NestMemory.wrap(victim.operand, part) : part;
        return "is in ".concat(other.operand.name());
    }

    private String spoilFlat(Argument victim) {
        if (victim.value == null) return null;
        boolean isPlaced = victim.operand.hasPitch() || victim.value instanceof ArrayHolder;
        if (isPlaced && random.nextBoolean()) {
            if (random.nextInt(4) == 0) victim.offset -= 2;
            else victim.pitch = random.nextInt(3) == 0 ? 0 : victim.pitch - random.nextInt(1, 5);
            return "has moved its rows";
        }
        int length = Math.max(0, random.nextBoolean() ? victim.length - 1 : random.nextInt(victim.length + 1));
        if (victim.value instanceof Buffer buffer) {
            if (random.nextInt(3) == 0) {
                victim.value = NestMemory.readOnly(victim.operand, buffer);
                return "is read-only";
            }
            buffer.limit(Math.min(length, buffer.capacity())).position(buffer.limit() / 2);
        } else {
            Object array = memory.add(Array.newInstance(NestMemory.typeOf(victim.operand), length));
            if (victim.value instanceof ArrayHolder holder) holder.hold(array);
            else victim.value = array;
        }
        return "is short";
    }

    private String spoilTable(Object[] table, Argument other) {
        if (table.length == 0) return null;
        int at = random.nextInt(3) == 0 ? table.length - 1 : random.nextInt(table.length);
        int second = random.nextBoolean() ? (at + 1) % table.length : random.nextInt(table.length);
        Object row = table[at];
        if (row instanceof Object[] inner && random.nextInt(3) > 0) return spoilTable(inner, other);
        if (row == null) return null;
        switch (random.nextInt(10)) {
            case 0 -> {
                store(table, at, table[second]);
                store(table, second, row);
                return "has swapped rows";
            }
            case 1, 2, 3 -> {
                return replace(table, at, table[second], "has a row twice");
            }
            case 4, 5 -> {
                Object part = partOf(other.value, table.getClass().componentType());
                return part == null ? null : replace(table, at, part, "has a row of ".concat(other.operand.name()));
            }
            case 6 -> {
                return replace(table, at, null, "has a null row");
            }
            default -> {
                return replace(table, at, resized(row), "has a new row");
            }
        }
    }

    private Object resized(Object row) {
        if (row instanceof GridCell) return memory.add(random.nextBoolean() ? new GridCell() : new GridCell.Marked());
        if (row instanceof ArrayHolder holder) return new ArrayHolder(resized(holder.array()));
        if (row == null) return null;
        int length = Math.max(0, Array.getLength(row) + random.nextInt(-3, 4));
        if (row instanceof Object[] table) return Arrays.copyOf(table, length);
        return memory.add(Array.newInstance(row.getClass().componentType(), length));
    }

    /** A holder may stay where it is and take the other's array, which leaves the table untouched. */
    private String replace(Object[] table, int at, Object row, String hazard) {
        if (table[at] instanceof ArrayHolder holder && random.nextBoolean()) {
            holder.hold(row == null ? null : ((ArrayHolder) row).array());
        } else {
            store(table, at, row);
        }
        return hazard;
    }

    /** Each way has a write barrier of its own. */
    private void store(Object[] table, int at, Object row) {
        switch (random.nextInt(6)) {
            case 0 -> System.arraycopy(new Object[] {row}, 0, table, at, 1);
            case 1 -> Array.set(table, at, row);
            case 2 -> ELEMENT.setVolatile(table, at, row);
            case 3 -> Arrays.fill(table, at, at + 1, row);
            default -> table[at] = row;
        }
    }
}
