// A shared arena is closed while another thread loops over its memory, which any later access would crash on.
// needs: auto
// offloads: ClosingArenas.mix ClosingArenas.mixBuffer
// compiles: ClosingArenas.mix ClosingArenas.spin
// options: --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.IntBuffer;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

@SuppressWarnings("restricted")
public class ClosingArenas {
    static final int N = 1 << 12;
    static final Linker LINKER = Linker.nativeLinker();
    static final MethodHandle MMAP = LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow("mmap"),
            FunctionDescriptor.of(ADDRESS, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
    static final MethodHandle MPROTECT = LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow("mprotect"),
            FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT));

    static MemorySegment allocate(Arena arena) throws Throwable {
        int readWrite = 3, privateAnonymous = 0x22;
        MemorySegment pages = (MemorySegment) MMAP.invokeExact(0L, 4L * N, readWrite, privateAnonymous, -1, 0L);
        return pages.reinterpret(4L * N, arena, freed -> {
            try {
                if ((int) MPROTECT.invokeExact(freed, 4L * N, 0) != 0) throw new AssertionError("it is still there");
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        });
    }

    static void mix(MemorySegment both) {
        for (int i = 0; i < N; i++) {
            int x = both.getAtIndex(JAVA_INT, i);
            for (int k = 0; k < 20; k++) x = x * 31 + (x >>> 7) + i;
            both.setAtIndex(JAVA_INT, i, x);
        }
    }

    static void mixBuffer(IntBuffer both) {
        for (int i = 0; i < N; i++) both.put(i, both.get(i) * 31 + i);
    }

    // No trip tests the arena once this is compiled, and only the exception ends it.
    static void spin(MemorySegment both, long trips) {
        for (long trip = 0; trip < trips; trip++) {
            for (int i = 1; i < N; i++) both.setAtIndex(JAVA_INT, i, both.getAtIndex(JAVA_INT, i - 1) + i);
        }
    }

    static void closeDuring(String title, Consumer<MemorySegment> warmUp, Consumer<MemorySegment> loop)
            throws Throwable {
        int refusals = 0;
        for (int round = 0; round < 8; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = allocate(arena);
            Semaphore isWarm = new Semaphore(0);
            boolean[] wasRefused = {false};
            Thread user = new Thread(() -> {
                for (int call = 0; call < 3; call++) warmUp.accept(segment);
                isWarm.release();
                try {
                    while (true) loop.accept(segment);
                } catch (IllegalStateException e) {
                    wasRefused[0] = true;
                }
            });
            user.start();
            isWarm.acquire();
            Thread.sleep(round);
            arena.close();
            user.join();
            if (wasRefused[0]) refusals++;
        }
        System.out.println(title + " was refused " + refusals + " times");
    }

    public static void main(String[] args) throws Throwable {
        closeDuring("a segment", ClosingArenas::mix, ClosingArenas::mix);
        Consumer<MemorySegment> asBuffer = segment -> mixBuffer(segment.asByteBuffer().asIntBuffer());
        closeDuring("a buffer", asBuffer, asBuffer);
        closeDuring("an endless loop", segment -> spin(segment, 10), segment -> spin(segment, Long.MAX_VALUE));
    }
}
