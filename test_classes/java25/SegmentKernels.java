// Every type, byte order and way of counting, on native, heap and mapped segments.
// needs: auto
// offloads: SegmentKernels.pack SegmentKernels.unpack SegmentKernels.records SegmentKernels.rows SegmentKernels.blocks
// offloads: SegmentKernels.backwards SegmentKernels.histogram SegmentKernels.toHalves SegmentKernels.fromHalves
// offloads: SegmentKernels.longRows SegmentKernels.shorts
// compiles: SegmentKernels.toHalves SegmentKernels.fromHalves
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;

public class SegmentKernels {
    static final int N = 150;
    static final int BYTES = 32 * N;

    record Layouts(ValueLayout.OfShort s, ValueLayout.OfChar c, ValueLayout.OfInt i, ValueLayout.OfFloat f,
            ValueLayout.OfLong j, ValueLayout.OfDouble d) {
        Layouts(ByteOrder order, int most) {
            this(JAVA_SHORT.withOrder(order).withByteAlignment(Math.min(most, 2)),
                    JAVA_CHAR.withOrder(order).withByteAlignment(Math.min(most, 2)),
                    JAVA_INT.withOrder(order).withByteAlignment(Math.min(most, 4)),
                    JAVA_FLOAT.withOrder(order).withByteAlignment(Math.min(most, 4)),
                    JAVA_LONG.withOrder(order).withByteAlignment(most),
                    JAVA_DOUBLE.withOrder(order).withByteAlignment(most));
        }
    }

    static void pack(MemorySegment to, Layouts as) {
        for (int i = 0; i < N; i++) {
            long at = 32L * i;
            to.set(as.d, at, i * -0.37);
            to.set(as.j, at + 8, i * 0x9E3779B97F4A7C15L);
            to.set(as.f, at + 16, i * -1.7f);
            to.set(as.i, at + 20, i * 0x9E3779B9);
            to.set(as.s, at + 24, (short) (i * 1237));
            to.set(as.c, at + 26, (char) (i * 4321));
            to.set(JAVA_BYTE, at + 28, (byte) (i * 7));
            to.set(JAVA_BOOLEAN, at + 29, i % 3 == 0);
        }
    }

    static long unpack(MemorySegment from, Layouts as) {
        long sum = 0;
        for (long at = 0; at < from.byteSize(); at += 32) {
            sum += (long) (from.get(as.d, at) * 100) ^ from.get(as.j, at + 8) ^ (long) (from.get(as.f, at + 16) * 10);
            sum += (long) from.get(as.i, at + 20) * from.get(as.s, at + 24) + from.get(as.c, at + 26);
            sum += from.get(JAVA_BOOLEAN, at + 28) ? from.get(JAVA_BYTE, at + 28) : 1000;
        }
        return sum;
    }

    // The fields of a record have two sizes, so the wider ones are made of the narrower.
    static void records(MemorySegment all) {
        for (long at = 0; at < all.byteSize(); at += 32) {
            all.set(JAVA_DOUBLE, at, all.get(JAVA_FLOAT, at + 16) * 0.5 + all.get(JAVA_INT, at + 20));
            all.set(JAVA_INT, at + 20, (int) (all.get(JAVA_LONG, at + 8) >> 20));
        }
    }

    static void rows(MemorySegment matrix, long first, long pitch, int columns, float[] sums) {
        for (int row = 0; row < sums.length; row++) {
            float sum = 0;
            long at = first + row * pitch;
            for (int c = 0; c < columns; c++, at += JAVA_INT.byteSize()) sum += matrix.get(JAVA_INT, at) * 0.25f;
            sums[row] = sum;
        }
    }

    static void longRows(MemorySegment matrix, long columns, float[] sums) {
        for (int row = 0; row < sums.length; row++) {
            float sum = 0;
            for (long c = 0; c < columns; c++) sum += matrix.get(JAVA_BYTE, row * columns + c) * 0.3f;
            sums[row] = sum;
        }
    }

    static void shorts(MemorySegment matrix, int columns, float[] sums) {
        for (int row = 0; row < sums.length; row++) {
            float sum = 0;
            for (int c = 0; c < columns; c++) sum += matrix.getAtIndex(JAVA_CHAR, (long) row * columns + c) * 0.3f;
            sums[row] = sum;
        }
    }

    static void blocks(MemorySegment weights, int columns, float[] sums) {
        for (int row = 0; row < sums.length; row++) {
            float sum = 0;
            long at = (long) row * columns / 8 * 10;
            for (int c = 0; c < columns; c += 8, at += 10) {
                float block = 0;
                for (int k = 0; k < 8; k++) block += weights.get(JAVA_BYTE, at + 2 + k);
                sum += block * Float.float16ToFloat((short) (weights.get(JAVA_SHORT, at) & 0x3FFF));
            }
            sums[row] = sum;
        }
    }

    static void backwards(MemorySegment from, long[] to) {
        for (long i = to.length - 1; i >= 0; i--) to[(int) i] = from.getAtIndex(JAVA_LONG, to.length - 1 - i);
    }

    static void histogram(MemorySegment from, MemorySegment bins) {
        for (long i = 0; i < from.byteSize(); i++) {
            long bin = from.get(JAVA_BYTE, i) & 15;
            bins.setAtIndex(JAVA_INT, bin, bins.getAtIndex(JAVA_INT, bin) + 1);
        }
    }

    static void toHalves(float[] from, short[] to) {
        for (int i = 0; i < from.length; i++) to[i] = Float.floatToFloat16(from[i]);
    }

    static void fromHalves(float[] to) {
        for (int i = 0; i < to.length; i++) to[i] = Float.float16ToFloat((short) i);
    }

    // Every half; and the floats on each, halfway to the next, and just beside that.
    static void halves() {
        float[] all = new float[1 << 16];
        fromHalves(all);
        System.out.println(Arrays.hashCode(all));
        short[] rounded = new short[all.length];
        for (int offset : new int[] {0, 0xFFF, 0x1000, 0x1001}) {
            float[] near = new float[all.length];
            for (int i = 0; i < all.length; i++) {
                int bits = Float.floatToRawIntBits(all[i]) + offset;
                near[i] = Float.isFinite(all[i]) ? Float.intBitsToFloat(bits) : i % 2 == 0 ? Float.NaN : i * 1e30f;
                if (i % 0x8000 < 0x400) near[i] = all[i] + (offset - 0xFFF) * 0x1p-38f + 0x1p-25f - 0x1p-38f;
            }
            toHalves(near, rounded);
            System.out.println(Arrays.hashCode(rounded));
        }
    }

    static void read(MemorySegment segment) {
        float[] sums = new float[37];
        rows(segment, 8, 128, 29, sums);
        System.out.print(Arrays.hashCode(sums) + " ");
        longRows(segment, 101, sums);
        System.out.print(Arrays.hashCode(sums) + " ");
        shorts(segment, 53, sums);
        System.out.print(Arrays.hashCode(sums) + " ");
        blocks(segment, 96, sums);
        long[] longs = new long[BYTES / 8];
        backwards(segment, longs);
        int[] bins = new int[16];
        histogram(segment, MemorySegment.ofArray(bins));
        System.out.println(Arrays.hashCode(sums) + " " + Arrays.hashCode(longs) + " " + Arrays.toString(bins));
    }

    public static void main(String[] args) throws IOException {
        halves();
        byte[] noise = new byte[BYTES];
        new Random(5).nextBytes(noise);
        Path file = Files.write(Files.createTempFile("segment", ".bin"), noise);
        try (Arena arena = Arena.ofConfined(); FileChannel channel = FileChannel.open(file)) {
            read(channel.map(FileChannel.MapMode.READ_ONLY, 0, BYTES, arena));
            MemorySegment[] writable = {arena.allocate(BYTES + 8, 8), MemorySegment.ofArray(new double[BYTES / 8 + 1])};
            for (MemorySegment whole : writable) {
                for (int alignment : new int[] {8, 2, 1}) {
                    MemorySegment segment = whole.asSlice(alignment, BYTES);
                    ByteOrder order = alignment == 2 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
                    Layouts as = new Layouts(order, alignment);
                    pack(segment, as);
                    System.out.println(Arrays.hashCode(whole.toArray(JAVA_BYTE)) + " " + unpack(segment, as));
                    if (alignment < 8) continue;
                    records(segment);
                    read(segment);
                }
            }
        } finally {
            Files.delete(file);
        }
    }
}
