// Buffers may share memory with each other, with arrays and with files, in ways that no reference shows.
// needs: auto
// offloads: BufferMemory.copy BufferMemory.fill BufferMemory.fromRows BufferMemory.records BufferMemory.sum
// offloads: BufferMemory.columnSums BufferMemory.withScratch
// stays: BufferMemory.copyMapped
// logs: BufferMemory.sum(Ljava/nio/IntBuffer;)J -> Eligible
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;

public class BufferMemory {
    static final int SIZE = 3000;

    static void copy(IntBuffer from, IntBuffer to, int count) {
        for (int i = 0; i < count; i++) to.put(i, from.get(i) + 1);
    }

    static void copyMapped(IntBuffer from, IntBuffer to) {
        for (int i = 0; i < SIZE; i++) to.put(i, from.get(i) + 1);
    }

    static void fill(byte[] bytes) {
        for (int i = 0; i < bytes.length; i++) bytes[i] += (byte) (i * 7);
    }

    static long sum(IntBuffer values) {
        long sum = 0;
        for (int i = 0; i < values.limit(); i++) sum += values.get(i);
        return sum;
    }

    static void fromRows(byte[][] rows, IntBuffer to) {
        for (int i = 0; i < rows.length; i++) to.put(i, rows[i][3] + 1);
    }

    static void records(ByteBuffer bytes, int count) {
        for (int i = 0; i < count; i++) bytes.putDouble(11 * i + 3, bytes.getShort(11 * i + 1) * 0.5 + bytes.get(11 * i));
    }

    static void columnSums(IntBuffer matrix, IntBuffer sums, int side) {
        for (int i = 0; i < side; i++) {
            int weight = matrix.get(i * side) | 1;
            for (int j = 0; j < side; j++) sums.put(j, sums.get(j) * 3 + weight * matrix.get(i * side + j));
        }
    }

    static void withScratch(IntBuffer matrix, IntBuffer scratch, int[] out, int side) {
        for (int i = 0; i < side; i++) {
            for (int j = 0; j < side; j++) scratch.put(j, matrix.get(i * side + j) + 1);
            for (int j = 0; j < side; j++) out[i * side + j] = scratch.get(side - 1 - j);
        }
    }

    static void overlap(ByteBuffer bytes) {
        for (int shift : new int[] {4 * SIZE, 0, 4, 2, 400}) {
            IntBuffer first = bytes.asIntBuffer();
            IntBuffer second = bytes.slice(shift, 4 * SIZE).order(bytes.order()).asIntBuffer();
            copy(first, second, SIZE);
            copy(second, first, SIZE);
            int[] out = new int[SIZE];
            columnSums(first, second, 50);
            withScratch(first, second, out, 50);
            System.out.println(bytes.hashCode() + " " + Arrays.hashCode(out));
        }
        try {
            copy(bytes.asIntBuffer(), bytes.slice(4 * SIZE, 4 * SIZE).asIntBuffer().limit(SIZE - 5), SIZE);
        } catch (IndexOutOfBoundsException e) {
            System.out.println(e.getClass() + " " + bytes.hashCode());
        }
    }

    static void mapTwice() throws IOException {
        Path file = Files.createTempFile("buffer", null);
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer first = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8 * SIZE);
            ByteBuffer second = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8 * SIZE);
            copyMapped(first.asIntBuffer(), second.slice(4, 4 * SIZE).asIntBuffer().duplicate());
            copyMapped(first.slice(1, 4 * SIZE).asIntBuffer(), second.slice(5, 4 * SIZE).asIntBuffer());
            System.out.println(first.hashCode());
        } finally {
            Files.delete(file);
        }
    }

    public static void main(String[] args) throws IOException {
        byte[] array = new byte[8 * SIZE];
        for (ByteOrder order : new ByteOrder[] {ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN}) {
            fill(array);
            System.out.println(sum(ByteBuffer.wrap(array).order(order).asIntBuffer().asReadOnlyBuffer()));
            fill(array);
            overlap(ByteBuffer.wrap(array).order(order));
            ByteBuffer direct = ByteBuffer.allocateDirect(array.length).put(array).clear().order(order);
            overlap(direct);
            records(direct, SIZE / 2);
            System.out.println(direct.hashCode());
        }

        byte[][] rows = new byte[100][400];
        fromRows(rows, ByteBuffer.wrap(array).asIntBuffer());
        fromRows(rows, ByteBuffer.wrap(rows[50]).asIntBuffer());
        System.out.println(Arrays.hashCode(array) + " " + Arrays.deepHashCode(rows));
        mapTwice();
    }
}
