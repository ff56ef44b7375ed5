// Segments of 9 GB, of which the loops touch a few pages on both sides of 2, 4 and 8 GB.
// needs: auto
// offloads: LongSegments.fill LongSegments.copy LongSegments.rows LongSegments.sum LongSegments.downwards
// offloads: LongSegments.leap LongSegments.sumOfFile
// compiles: LongSegments.fill LongSegments.sum
// options: --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;

@SuppressWarnings("restricted")
public class LongSegments {
    static final long GB = 1L << 30;
    static final long BYTES = 9 * GB;
    static final int NEAR = 4096;

    // An arena would clear every page.
    static MemorySegment reserve() throws Throwable {
        Linker linker = Linker.nativeLinker();
        MethodHandle mmap = linker.downcallHandle(linker.defaultLookup().findOrThrow("mmap"),
                FunctionDescriptor.of(ADDRESS, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
        int readWrite = 3, privateAnonymousUnreserved = 0x4022;
        return ((MemorySegment) mmap.invokeExact(0L, BYTES, readWrite, privateAnonymousUnreserved, -1, 0L))
                .reinterpret(BYTES);
    }

    static void fill(MemorySegment to, long at, long end) {
        for (; at < end; at += 4) to.set(JAVA_INT, at, (int) (at * 0x9E3779B97F4A7C15L >> 32));
    }

    static void copy(MemorySegment both, long from, long to, int count) {
        for (int i = 0; i < count; i++) both.setAtIndex(JAVA_LONG, to + i, both.getAtIndex(JAVA_LONG, from + i) + i);
    }

    static void rows(MemorySegment matrix, int first, int columns, int[] sums) {
        for (int row = first; row < first + sums.length; row++) {
            int sum = 0;
            long at = (long) row * columns / 32 * 34;
            for (int c = 0; c < columns; c++) sum = sum * 31 + matrix.get(JAVA_BYTE, at + c);
            sums[row - first] = sum;
        }
    }

    static long sum(MemorySegment from, long at, long end) {
        long sum = 0;
        for (long i = at; i < end; i++) sum += from.get(JAVA_BYTE, i) * i;
        return sum;
    }

    static long sumOfFile(MemorySegment from, long at, long end) {
        long sum = 0;
        for (long i = at; i < end; i++) sum += from.get(JAVA_BYTE, i) * i;
        return sum;
    }

    static void downwards(MemorySegment both, long last, int count) {
        for (int i = 0; i < count; i++) both.setAtIndex(JAVA_INT, last - i, both.getAtIndex(JAVA_INT, last - i) ^ i);
    }

    static long leap(MemorySegment from, long stride, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += from.get(JAVA_INT, i * stride) * (i + 1L);
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        MemorySegment all = reserve();
        for (int round = 0; round < 50; round++) {
            fill(all, 0, NEAR);
            sum(all, 0, NEAR);
        }
        int[] sums = new int[40];
        for (long edge : new long[] {2 * GB, 4 * GB, 8 * GB}) {
            fill(all, edge - NEAR, edge + NEAR);
            copy(all, 8, edge / 8 - 100, 200);
            copy(all, edge / 8 - 300, edge / 8 - 299, 400);
            downwards(all, edge / 4 + 500, 1000);
            rows(all, (int) (edge / 68) - 20, 64, sums);
            System.out.println(sum(all, edge - NEAR, edge + NEAR) + " " + Arrays.hashCode(sums));
        }
        System.out.println(leap(all, 4, 100) + " " + leap(all, 2 * GB, 5));
        try {
            fill(all, BYTES - NEAR, BYTES + 4);
        } catch (IndexOutOfBoundsException e) {
            System.out.println(sum(all, BYTES - NEAR, BYTES));
        }

        Path file = Files.createTempFile("sparse", ".bin");
        try (Arena arena = Arena.ofConfined();
                FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.wrap(all.asSlice(4 * GB - NEAR, 2 * NEAR).toArray(JAVA_BYTE)), 4 * GB - NEAR);
            MemorySegment mapped = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
            System.out.println(sumOfFile(mapped, 4 * GB - NEAR, 4 * GB + NEAR));
        } finally {
            Files.delete(file);
        }
    }
}
