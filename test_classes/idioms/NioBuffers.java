// The data is in NIO buffers, read and written by index or by position.
// needs: auto
// offloads: NioBuffers.heapDoubles NioBuffers.heapBytes NioBuffers.heapGetFloat NioBuffers.directDoubles
// offloads: NioBuffers.viewInts NioBuffers.drain
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;

public class NioBuffers {
    static void heapDoubles(DoubleBuffer p, DoubleBuffer out) {
        for (int i = 0; i < out.limit(); i++) out.put(i, p.get(3 * i) * 0.5 + p.get(3 * i + 1) - p.get(3 * i + 2));
    }

    static void directDoubles(DoubleBuffer p, DoubleBuffer out) {
        for (int i = 0; i < out.limit(); i++) out.put(i, p.get(3 * i) * 0.5 + p.get(3 * i + 1) - p.get(3 * i + 2));
    }

    static void heapBytes(ByteBuffer b) {
        for (int i = 0; i < b.limit(); i++) b.put(i, (byte) (b.get(i) ^ i * 31));
    }

    static void heapGetFloat(ByteBuffer b, float[] out) {
        for (int i = 0; i < out.length; i++) out[i] = b.getShort(2 * i) / 32768f;
    }

    static long viewInts(IntBuffer b) {
        long sum = 0;
        for (int i = 0; i < b.limit(); i++) sum += b.get(i);
        return sum;
    }

    static void drain(DoubleBuffer from, DoubleBuffer to) {
        while (from.hasRemaining()) to.put(from.get() * 2);
    }

    static DoubleBuffer direct(int length) {
        return ByteBuffer.allocateDirect(8 * length).order(ByteOrder.nativeOrder()).asDoubleBuffer();
    }

    public static void main(String[] args) {
        int n = 2000;
        DoubleBuffer heap = DoubleBuffer.allocate(3 * n);
        DoubleBuffer heapOut = DoubleBuffer.allocate(n);
        DoubleBuffer direct = direct(3 * n);
        DoubleBuffer directOut = direct(n);
        for (int i = 0; i < 3 * n; i++) {
            heap.put(i, i * 1.25 % 17);
            direct.put(i, i * 1.25 % 17);
        }
        heapDoubles(heap, heapOut);
        directDoubles(direct, directOut);
        System.out.println(heapOut.hashCode() + " " + directOut.hashCode());
        for (int start : new int[] {5, 2500}) {
            heapDoubles(heap, heap.slice(start, n));
            directDoubles(direct, direct.slice(start, n));
            System.out.println(heap.hashCode() + " " + direct.hashCode());
        }
        drain(heapOut.position(7), direct);
        System.out.println(heapOut.position() + " " + direct.position() + " " + direct.clear().hashCode());
        ByteBuffer bytes = ByteBuffer.allocate(4 * n);
        heapBytes(bytes);
        heapBytes(bytes.slice(3, 999));
        float[] samples = new float[n];
        heapGetFloat(bytes, samples);
        System.out.println(bytes.hashCode() + " " + Arrays.hashCode(samples) + " " + viewInts(bytes.asIntBuffer()));
        try {
            heapBytes(bytes.asReadOnlyBuffer());
        } catch (ReadOnlyBufferException e) {
            System.out.println(e);
        }
    }
}
