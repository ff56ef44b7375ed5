// Segments, buffers and arrays that are views of the same memory.
// needs: auto
// offloads: SegmentOverlaps.next SegmentOverlaps.widen SegmentOverlaps.intoArray SegmentOverlaps.intoBuffer
// offloads: SegmentOverlaps.intoRows SegmentOverlaps.scaleByElement
// stays: SegmentOverlaps.throughFile
// compiles: SegmentOverlaps.next SegmentOverlaps.intoArray
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;

public class SegmentOverlaps {
    static final int N = 600;

    static void next(MemorySegment from, MemorySegment to) {
        for (int i = 0; i < N; i++) to.setAtIndex(JAVA_INT, i, from.getAtIndex(JAVA_INT, i) * 3 + i);
    }

    static void throughFile(MemorySegment from, MemorySegment to) {
        for (int i = 0; i < N; i++) to.setAtIndex(JAVA_INT, i, from.getAtIndex(JAVA_INT, i) * 3 + i);
    }

    static void widen(MemorySegment from, MemorySegment to) {
        for (int i = 0; i < N; i++) to.setAtIndex(JAVA_INT, i, from.getAtIndex(JAVA_SHORT, i) * 70001 + i);
    }

    static void intoArray(MemorySegment from, int[] to) {
        for (int i = 0; i < N; i++) to[i + 1] = from.getAtIndex(JAVA_INT, i) * 3 + i;
    }

    static void intoBuffer(MemorySegment from, IntBuffer to) {
        for (int i = 0; i < N; i++) to.put(i + 1, from.getAtIndex(JAVA_INT, i) * 3 + i);
    }

    static void intoRows(MemorySegment from, int[][] to) {
        for (int row = 0; row < to.length; row++) {
            for (int i = 0; i < 20; i++) to[row][i] = from.getAtIndex(JAVA_INT, 19 - i) + row + i;
        }
    }

    static void scaleByElement(MemorySegment both, int[] factor) {
        for (int i = 0; i < N; i++) both.setAtIndex(JAVA_INT, i, both.getAtIndex(JAVA_INT, i) * factor[50] + i);
    }

    static void show(MemorySegment segment) {
        System.out.println(Arrays.hashCode(segment.toArray(JAVA_BYTE)));
    }

    static IntBuffer ints(MemorySegment segment) {
        return segment.asByteBuffer().order(ByteOrder.nativeOrder()).asIntBuffer();
    }

    public static void main(String[] args) throws IOException {
        int[] array = new int[2 * N];
        int[] other = new int[2 * N];
        MemorySegment heap = MemorySegment.ofArray(array);
        MemorySegment direct = Arena.ofAuto().allocate(8 * N, 8);
        for (int round = 0; round < 100; round++) {
            next(direct, direct.asSlice(4 * N));
            intoArray(direct, other);
        }
        for (MemorySegment whole : new MemorySegment[] {direct, heap}) {
            for (int distance : new int[] {N, 0, 1, 3, 200, N - 1}) {
                next(whole, whole.asSlice(4 * distance));
                show(whole);
                next(whole.asSlice(4 * distance).asReadOnly(), whole);
                widen(whole, whole.asSlice(4 * distance));
                show(whole);
            }
        }
        intoArray(heap, array);
        intoBuffer(heap, IntBuffer.wrap(array));
        scaleByElement(heap, other);
        scaleByElement(heap, array);
        show(heap);
        intoBuffer(heap, ints(direct));
        intoBuffer(direct, ints(direct));
        intoBuffer(MemorySegment.ofBuffer(ints(direct)), ints(direct));
        show(direct);
        int[][] rows = new int[40][20];
        intoRows(heap, rows);
        intoRows(MemorySegment.ofArray(rows[7]), rows);
        System.out.println(Arrays.deepHashCode(rows));

        // Two mappings of one file share memory at different addresses.
        Path file = Files.write(Files.createTempFile("segment", ".bin"), direct.toArray(JAVA_BYTE));
        try (Arena arena = Arena.ofConfined();
                FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MemorySegment first = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8 * N, arena);
            throughFile(first, channel.map(FileChannel.MapMode.READ_WRITE, 4, 4 * N, arena));
            IntBuffer view = channel.map(FileChannel.MapMode.READ_WRITE, 4, 4 * N).asIntBuffer();
            throughFile(first, MemorySegment.ofBuffer(view));
            show(first);
        } finally {
            Files.delete(file);
        }
    }
}
