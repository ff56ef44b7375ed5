package edu.rit.gpu;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;

/**
 * A matrix in device memory, with a mirror that may be smaller. It is one allocation: a table of pointers to the rows,
 * and then the rows back to back. A kernel gets a pointer to the table.
 */
public abstract class GpuMatrix extends GpuVbl {
    /** The strictest alignment that a struct may need. */
    private static final long ALIGNMENT = 32;

    private final Layout layout;
    private final int rows;
    private final int cols;
    private final int cpuRows;
    private final int cpuCols;

    GpuMatrix(Layout layout, Storage storage, int rows, int cols, int cpurows, int cpucols) {
        super(storage.take(bytesOf(
                layout, GpuArray.checkSize("rows", rows, cpurows), GpuArray.checkSize("cols", cols, cpucols))));
        this.layout = layout;
        this.rows = rows;
        this.cols = cols;
        cpuRows = cpurows;
        cpuCols = cpucols;
        long[] table = new long[rows];
        for (int row = 0; row < rows; row++) table[row] = memory.address() + offsetOf(row, 0);
        Layout.LONG.copy(Direction.TO_DEVICE, memory, 0, 0, new Object[] {table}, 0, rows);
    }

    private static long tableBytes(int rows) {
        return ((long) rows * Long.BYTES + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }

    private static long bytesOf(Layout layout, int rows, int cols) {
        if (cols * layout.size > Long.MAX_VALUE / 2 / rows) {
            throw new OutOfMemoryCudaException("no device holds a matrix of " + rows + " by " + cols);
        }
        return tableBytes(rows) + cols * layout.size * rows;
    }

    private long offsetOf(int row, int col) {
        return tableBytes(rows) + ((long) row * cols + col) * layout.size;
    }

    abstract Object[] mirror();

    /** {@return the number of rows on the device} */
    public int rows() {
        return rows;
    }

    /** {@return the number of columns on the device} */
    public int cols() {
        return cols;
    }

    /** {@return the number of rows in the mirror} */
    public int cpuRows() {
        return cpuRows;
    }

    /** {@return the number of columns in the mirror} */
    public int cpuCols() {
        return cpuCols;
    }

    @Override
    public void hostToDev() {
        hostToDev(0, 0, 0, 0, cpuRows, cpuCols);
    }

    /**
     * Copies the first rows and columns from the mirror to the device.
     *
     * @param rowlen how many rows
     * @param collen how many columns
     * @throws IndexOutOfBoundsException if a range is negative, or too long for its side
     */
    public void hostToDev(int rowlen, int collen) {
        hostToDev(0, 0, 0, 0, rowlen, collen);
    }

    /**
     * Copies a rectangle from the mirror to the device.
     *
     * @param dstrow its first row in the device
     * @param dstcol its first column in the device
     * @param srcrow its first row in the mirror
     * @param srccol its first column in the mirror
     * @param rowlen how many rows
     * @param collen how many columns
     * @throws IndexOutOfBoundsException if a range is negative, or too long for its side
     */
    public void hostToDev(int dstrow, int dstcol, int srcrow, int srccol, int rowlen, int collen) {
        copy(Direction.TO_DEVICE, dstrow, dstcol, srcrow, srccol, rowlen, collen);
    }

    @Override
    public void devToHost() {
        devToHost(0, 0, 0, 0, cpuRows, cpuCols);
    }

    /**
     * Copies the first rows and columns from the device to the mirror.
     *
     * @param rowlen how many rows
     * @param collen how many columns
     * @throws IndexOutOfBoundsException if a range is negative, or too long for its side
     */
    public void devToHost(int rowlen, int collen) {
        devToHost(0, 0, 0, 0, rowlen, collen);
    }

    /**
     * Copies a rectangle from the device to the mirror.
     *
     * @param dstrow its first row in the mirror
     * @param dstcol its first column in the mirror
     * @param srcrow its first row in the device
     * @param srccol its first column in the device
     * @param rowlen how many rows
     * @param collen how many columns
     * @throws IndexOutOfBoundsException if a range is negative, or too long for its side
     */
    public void devToHost(int dstrow, int dstcol, int srcrow, int srccol, int rowlen, int collen) {
        copy(Direction.TO_HOST, srcrow, srccol, dstrow, dstcol, rowlen, collen);
    }

    private void copy(Direction direction, int devRow, int devCol, int hostRow, int hostCol, int rowlen, int collen) {
        Objects.checkFromIndexSize(devRow, rowlen, rows);
        Objects.checkFromIndexSize(devCol, collen, cols);
        Objects.checkFromIndexSize(hostRow, rowlen, cpuRows);
        Objects.checkFromIndexSize(hostCol, collen, cpuCols);
        if (rowlen == 0 || collen == 0) return;
        // The program may have put other rows into the mirror, and may do so again meanwhile.
        Object[] hostRows = Arrays.copyOfRange(mirror(), hostRow, hostRow + rowlen);
        for (Object row : hostRows) {
            Objects.checkFromIndexSize(hostCol, collen, Array.getLength(Objects.requireNonNull(row, "a row is null")));
        }
        layout.copy(direction, memory, offsetOf(devRow, devCol), cols * layout.size, hostRows, hostCol, collen);
    }
}
