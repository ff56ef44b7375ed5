// Each loop runs on a segment that suits it, and on those for which Java throws, at the first access or later.
// needs: auto
// offloads: SegmentErrors.fill SegmentErrors.sum SegmentErrors.strided SegmentErrors.cursor SegmentErrors.gather
// offloads: SegmentErrors.loose SegmentErrors.wideAligned SegmentErrors.everyOther SegmentErrors.scaled
// offloads: SegmentErrors.sumInStream SegmentErrors.slices SegmentErrors.shifted
// stays: SegmentErrors.overAligned SegmentErrors.confinedStream
// compiles: SegmentErrors.fill SegmentErrors.sum SegmentErrors.strided SegmentErrors.cursor SegmentErrors.scaled
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

public class SegmentErrors {
    static final int N = 1000;
    static final ValueLayout.OfInt WIDE = JAVA_INT.withByteAlignment(16);
    static final MemorySegment WHOLE = Arena.global().allocate(4 * N, 64);

    static long fill(MemorySegment to, long from, long end) {
        for (long i = from; i < end; i++) to.setAtIndex(JAVA_INT, i, (int) i * 7 + 1);
        return 0;
    }

    static long sum(MemorySegment from, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += from.getAtIndex(JAVA_INT, i);
        return sum;
    }

    static long strided(MemorySegment to, long first, long stride, int count) {
        for (int i = 0; i < count; i++) to.set(JAVA_INT, first + i * stride, i + 3);
        return 0;
    }

    static long cursor(MemorySegment to, long at, long step, long end) {
        for (; at < end; at += step) to.set(JAVA_INT, at, (int) at + 5);
        return at;
    }

    static long scaled(MemorySegment from, int first, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += from.get(JAVA_INT, (first + i) * 4);
        return sum;
    }

    static long gather(MemorySegment from, long[] offsets, int[] to) {
        for (int i = 0; i < offsets.length; i++) to[i] = from.get(JAVA_INT, offsets[i]);
        return 0;
    }

    static long loose(MemorySegment to, long first, int count) {
        for (int i = 0; i < count; i++) to.set(JAVA_INT_UNALIGNED, first + 5L * i, i * 0x01020304);
        return 0;
    }

    static long shifted(MemorySegment to, long first, int count) {
        for (int i = 0; i < count; i++) to.set(JAVA_INT_UNALIGNED, first + 4L * i, i * 0x01020304);
        return 0;
    }

    static long wideAligned(MemorySegment to, long stride, int count) {
        for (int i = 0; i < count; i++) to.set(WIDE, i * stride, i + 9);
        return 0;
    }

    static long overAligned(MemorySegment to, int count) {
        for (int i = 0; i < count; i++) to.setAtIndex(WIDE, 4L * i, i);
        return 0;
    }

    static long everyOther(MemorySegment both, ValueLayout.OfInt layout, int from) {
        long sum = 0;
        for (int i = 0; i < N; i++) {
            sum += both.getAtIndex(layout, i);
            if (i >= from) both.setAtIndex(layout, i, 11);
        }
        return sum;
    }

    static long slices(MemorySegment both, long pitch, long length, long skipped, int from, int to) {
        for (int row = 0; row < 20; row++) {
            MemorySegment rest = both.asSlice(row * pitch, length).asSlice(skipped);
            for (int i = from; i < to; i++) rest.setAtIndex(JAVA_INT, i, row + (int) rest.byteSize());
        }
        return 0;
    }

    static long sumInStream(MemorySegment from) {
        return IntStream.range(0, N).parallel().map(i -> from.getAtIndex(JAVA_INT, i)).sum();
    }

    // Whether this throws depends on which threads take the elements, so only where it runs is compared.
    static void confinedStream(MemorySegment from) {
        try {
            IntStream.range(0, N).parallel().map(i -> from.getAtIndex(JAVA_INT, i)).sum();
        } catch (WrongThreadException e) {
            return;
        }
    }

    static void show(String title, LongSupplier loop) {
        for (int i = 0; i < N; i++) WHOLE.set(JAVA_BYTE, 4L * i, (byte) i);
        String outcome;
        try {
            outcome = Long.toString(loop.getAsLong());
        } catch (RuntimeException e) {
            outcome = e.getClass().getSimpleName();
        }
        System.out.println(title + ": " + outcome + " " + Arrays.hashCode(WHOLE.toArray(JAVA_BYTE)));
        WHOLE.fill((byte) 0);
    }

    static void bounds() {
        show("one too many", () -> fill(WHOLE, 0, N + 1));
        show("before the start", () -> fill(WHOLE.asSlice(400), -1, 100));
        show("a part of an element", () -> fill(WHOLE.asSlice(0, 4 * N - 1), 0, N));
        show("empty", () -> fill(WHOLE.asSlice(0, 0), 0, N));
        show("an index of 2^32", () -> fill(WHOLE, 1L << 32, (1L << 32) + N));
        show("an offset of 2^32", () -> fill(WHOLE, 1L << 30, (1L << 30) + N));
        show("an index whose offset wraps", () -> fill(WHOLE, 1L << 62, (1L << 62) + N));
        show("the last longs", () -> fill(WHOLE, Long.MAX_VALUE - N, Long.MAX_VALUE));
        show("a stride of 2^32 + 4", () -> strided(WHOLE, 0, (1L << 32) + 4, N));
        show("a stride that wraps", () -> strided(WHOLE, 0, Long.MIN_VALUE + 4, N));
        show("down and out", () -> strided(WHOLE, 2000, -4, N));
        show("a cursor too far", () -> cursor(WHOLE, 40, 8, 4 * N + 8));
        show("a cursor beyond 2^32", () -> cursor(WHOLE, 1L << 32, 4, (1L << 32) + 4 * N));
        show("an int offset that wraps", () -> scaled(WHOLE, 1 << 30, N));
        show("an int offset below zero", () -> scaled(WHOLE, 1 << 29, N));
        show("a read too many", () -> sum(WHOLE, N + 1));
        show("loose and too far", () -> loose(WHOLE, 2, 800));
        show("slices", () -> slices(WHOLE, 200, 100, 8, 0, 23));
        show("past a slice", () -> slices(WHOLE, 200, 100, 8, 0, 24));
        show("before a slice", () -> slices(WHOLE, 200, 100, 8, -1, 23));
        show("a slice too long", () -> slices(WHOLE, 200, 204, 8, 0, 23));
        show("a slice of a negative length", () -> slices(WHOLE, 200, -4, 0, 0, 0));
        show("a slice before its segment", () -> slices(WHOLE.asSlice(8), 100, 100, -4, 1, 5));
        show("a slice at an odd offset", () -> slices(WHOLE, 102, 100, 0, 0, 5));
        show("the longest slice", () -> slices(WHOLE, 200, Long.MAX_VALUE, 8, 0, 5));
        show("null", () -> sum(null, N));
        show("no layout", () -> everyOther(WHOLE, null, 0));
        for (long bad : new long[] {0, -4, 4 * N, 2, 1L << 32, Long.MIN_VALUE}) {
            long[] offsets = IntStream.range(0, N).mapToLong(i -> i == 700 ? bad : i * 28 % (4 * N)).toArray();
            int[] read = new int[N];
            show("gather " + bad, () -> gather(WHOLE, offsets, read));
            System.out.println(Arrays.hashCode(read));
        }
    }

    static void alignment() {
        for (long first : new long[] {8, 9, -4, 4, 14, 4 * N - 396}) {
            show("from " + first, () -> shifted(WHOLE, first, 100));
        }
        show("an odd slice", () -> fill(WHOLE.asSlice(2), 0, 100));
        show("an odd start", () -> strided(WHOLE, 2, 4, 100));
        show("odd twice", () -> strided(WHOLE.asSlice(2), 2, 4, 100));
        show("an odd stride", () -> strided(WHOLE, 0, 6, 100));
        show("an odd cursor", () -> cursor(WHOLE, 1, 4, 400));
        show("an odd step", () -> cursor(WHOLE, 0, 6, 400));
        show("bytes on the heap", () -> sum(MemorySegment.ofArray(new byte[4 * N]), N));
        show("shorts on the heap", () -> sum(MemorySegment.ofArray(new short[2 * N]), N));
        show("wide", () -> wideAligned(WHOLE, 16, 250));
        show("not wide enough", () -> wideAligned(WHOLE, 8, 250));
        show("wide in a slice", () -> wideAligned(WHOLE.asSlice(8), 16, 200));
        show("wide on the heap", () -> wideAligned(MemorySegment.ofArray(new long[N]), 16, 200));
        show("wider than its element", () -> overAligned(WHOLE, 100));
    }

    static void access() throws InterruptedException {
        show("read-only", () -> fill(WHOLE.asReadOnly(), 0, N));
        show("read-only and read", () -> sum(WHOLE.asReadOnly(), N));
        show("read-only and written late", () -> everyOther(WHOLE.asReadOnly(), JAVA_INT, 600));
        show("read-only and never written", () -> everyOther(WHOLE.asReadOnly(), JAVA_INT, N));
        for (Arena arena : new Arena[] {Arena.ofConfined(), Arena.ofShared()}) {
            MemorySegment segment = arena.allocate(4 * N, 4);
            show("own thread", () -> fill(segment, 0, N) + sum(segment, N));
            Thread other = new Thread(() -> show("another thread", () -> sum(segment, N)));
            other.start();
            other.join();
            if (!segment.isAccessibleBy(other)) confinedStream(segment);
            arena.close();
            show("closed", () -> sum(segment, N));
            show("closed and written", () -> fill(segment, 0, N));
            show("closed and not used", () -> fill(segment, 0, 0));
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int round = 0; round < 60; round++) {
            fill(WHOLE, 0, N);
            strided(WHOLE, 8, 4, N - 2);
            cursor(WHOLE, 8, 4, 4 * N);
            sum(WHOLE, N);
            scaled(WHOLE, 1, N - 1);
        }
        show("loose", () -> loose(WHOLE, 1, 800));
        show("every other", () -> everyOther(WHOLE, JAVA_INT, 500));
        show("in a stream", () -> sumInStream(WHOLE));
        bounds();
        alignment();
        access();
    }
}
