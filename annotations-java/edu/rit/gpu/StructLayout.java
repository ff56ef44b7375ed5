package edu.rit.gpu;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Copies structs by way of their bytes, a batch at a time, so that a long copy takes little of the heap. */
final class StructLayout<T extends Struct> extends Layout {
    private static final int BYTES_PER_BATCH = 1 << 20;

    private final Class<T> type;

    StructLayout(Class<T> type) {
        super(sizeOf(type));
        this.type = type;
    }

    private static long sizeOf(Class<? extends Struct> type) {
        String subject = type.getName() + ".sizeof()";
        try {
            Method sizeof = type.getMethod("sizeof");
            sizeof.trySetAccessible();
            if (Modifier.isStatic(sizeof.getModifiers())
                    && sizeof.invoke(null) instanceof Long size
                    && size >= 1
                    && size <= Integer.MAX_VALUE) {
                return size;
            }
            throw new IllegalArgumentException(subject + " must return a size from 1 byte to 2 GB");
        } catch (InvocationTargetException e) {
            throw new IllegalArgumentException(subject + " failed: " + e.getCause(), e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(subject + " cannot be called", e);
        }
    }

    @SuppressWarnings("unchecked")
    T[] newArray(int length) {
        return (T[]) Array.newInstance(type, length);
    }

    @SuppressWarnings("unchecked")
    T[][] newMatrix(int rows, int cols) {
        return (T[][]) Array.newInstance(type, rows, cols);
    }

    @Override
    void copy(Direction direction, DeviceMemory memory, long at, long pitch, Object[] rows, int first, int count) {
        for (Object row : rows) requireFilled((Struct[]) row, first, count);
        int colsPerBatch = (int) Math.min(count, Math.max(BYTES_PER_BATCH / size, 1));
        int rowsPerBatch = (int) Math.min(rows.length, Math.max(BYTES_PER_BATCH / (colsPerBatch * size), 1));
        byte[][] batch = new byte[rowsPerBatch][(int) (colsPerBatch * size)];
        for (int row = 0, height; row < rows.length; row += height) {
            height = Math.min(rowsPerBatch, rows.length - row);
            Object[] bytes = Arrays.copyOf(batch, height);
            for (int col = 0, width; col < count; col += width) {
                width = Math.min(colsPerBatch, count - col);
                long start = at + row * pitch + col * size;
                if (direction == Direction.TO_HOST) memory.copy(direction, start, pitch, bytes, 0, width * size);
                for (int i = 0; i < height; i++) {
                    convert(direction, (Struct[]) rows[row + i], first + col, width, batch[i]);
                }
                if (direction == Direction.TO_DEVICE) memory.copy(direction, start, pitch, bytes, 0, width * size);
            }
        }
    }

    private static void requireFilled(Struct[] structs, int first, int count) {
        for (int i = first; i < first + count; i++) {
            if (structs[i] == null) throw new NullPointerException("struct " + i + " of the mirror is null");
        }
    }

    private void convert(Direction direction, Struct[] structs, int first, int count, byte[] bytes) {
        if (direction == Direction.TO_DEVICE) Arrays.fill(bytes, (byte) 0);
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        for (int i = 0; i < count; i++) {
            buffer.order(ByteOrder.LITTLE_ENDIAN).limit((int) ((i + 1) * size)).position((int) (i * size));
            if (direction == Direction.TO_DEVICE) {
                structs[first + i].toStruct(buffer);
            } else {
                structs[first + i].fromStruct(buffer);
            }
        }
    }
}
