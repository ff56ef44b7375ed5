// The foreign memory API: arenas, layouts, views of arrays, mapped files, and closing under a reader.
// needs: strict
// offloads: MemorySegments.fill
import craton.gpu.GpuKernel;
import java.lang.foreign.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.concurrent.CountDownLatch;

public class MemorySegments {
    @GpuKernel
    static void fill(int[] values) {
        for (int i = 0; i < values.length; i++) values[i] = i * 7;
    }

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            System.out.println(e.getClass().getSimpleName());
        }
    }

    static void closeUnderReader() throws Exception {
        Arena arena = Arena.ofShared();
        MemorySegment shared = arena.allocate(1 << 20);
        CountDownLatch reading = new CountDownLatch(1);
        Thread reader = Thread.ofPlatform().start(() -> attempt(() -> {
            for (long i = 0; ; i++) {
                shared.get(ValueLayout.JAVA_BYTE, i & 0xfffff);
                if (i == 1000) reading.countDown();
            }
        }));
        reading.await();
        arena.close();
        reader.join();
    }

    public static void main(String[] args) throws Exception {
        int[] values = new int[1 << 18];
        fill(values);
        Path file = Files.createTempFile("segment", null);
        MemorySegment copy;
        try (Arena arena = Arena.ofConfined();
             FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            copy = channel.map(FileChannel.MapMode.READ_WRITE, 0, 4L * values.length, arena);
            copy.copyFrom(MemorySegment.ofArray(values));
            System.out.println(copy.getAtIndex(ValueLayout.JAVA_INT, 100_000) + " " + copy.mismatch(MemorySegment.ofArray(values)));
            System.out.println(arena.allocateFrom("zwölf").getString(0).length());
            attempt(() -> copy.get(ValueLayout.JAVA_INT, copy.byteSize()));
        } finally {
            Files.delete(file);
        }
        attempt(() -> copy.get(ValueLayout.JAVA_INT, 0));
        closeUnderReader();
    }
}
