// The buffer of a memory segment may belong to one thread, or have been closed.
// needs: auto
// offloads: SegmentBuffers.fill
import java.lang.foreign.Arena;
import java.nio.IntBuffer;

public class SegmentBuffers {
    static void fill(IntBuffer buffer) {
        for (int i = 0; i < buffer.limit(); i++) buffer.put(i, i);
    }

    static void tryToFill(IntBuffer buffer) {
        try {
            fill(buffer);
            System.out.println(buffer.hashCode());
        } catch (IllegalStateException | WrongThreadException e) {
            System.out.println(e.getClass());
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (Arena arena : new Arena[] {Arena.ofConfined(), Arena.ofShared()}) {
            IntBuffer buffer = arena.allocate(8000, 8).asByteBuffer().asIntBuffer();
            tryToFill(buffer);
            Thread other = new Thread(() -> tryToFill(buffer));
            other.start();
            other.join();
            arena.close();
            tryToFill(buffer);
        }
    }
}
