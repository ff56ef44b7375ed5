// options: --add-modules=jdk.incubator.foreign
// compiles: SharedScopes.load
// until: 17
// Closing a shared scope never unmaps memory under a compiled access, and an access to another scope never stops it.
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

public class SharedScopes {
    static final int SIZE = 4096;
    static final int ROUNDS = 100;
    static final AtomicInteger loads = new AtomicInteger();
    static volatile MappedByteBuffer current;

    // By reflection, because javac warns of any use of an incubating module.
    record Mapping(AutoCloseable scope, MappedByteBuffer bytes) {
        static Mapping of(Path file) throws ReflectiveOperationException {
            Class<?> scopes = Class.forName("jdk.incubator.foreign.ResourceScope");
            Class<?> segments = Class.forName("jdk.incubator.foreign.MemorySegment");
            Object scope = scopes.getMethod("newSharedScope").invoke(null);
            Object segment = segments.getMethod("mapFile", Path.class, long.class, long.class, MapMode.class, scopes)
                                 .invoke(null, file, 0L, (long) SIZE, MapMode.READ_ONLY, scope);
            Object bytes = segments.getMethod("asByteBuffer").invoke(segment);
            return new Mapping((AutoCloseable) scope, (MappedByteBuffer) bytes);
        }

        boolean close() throws Exception {
            try {
                scope.close();
                return true;
            } catch (IllegalStateException inUse) {
                return false;
            }
        }
    }

    static void load(MappedByteBuffer bytes) {
        try {
            bytes.load();
            loads.incrementAndGet();
        } catch (IllegalStateException closed) {
            Thread.yield();
        }
    }

    static void show(MappedByteBuffer bytes, int times) {
        current = bytes;
        for (int goal = loads.get() + times; loads.get() - goal < 0;) Thread.yield();
    }

    public static void main(String[] args) throws Exception {
        Path file = Files.write(Files.createTempFile("scopes", null), new byte[SIZE]);
        Mapping lasting = Mapping.of(file);
        current = lasting.bytes();
        Thread loader = new Thread(() -> {
            for (MappedByteBuffer bytes; (bytes = current) != null;) load(bytes);
        });
        loader.start();
        show(lasting.bytes(), 20_000);

        int closedAtOnce = 0;
        for (int round = 0; round < ROUNDS; round++) {
            if (Mapping.of(file).close()) closedAtOnce++;
        }
        System.out.println("unused scopes that closed at once: " + closedAtOnce);

        for (int round = 0; round < ROUNDS; round++) {
            Mapping mapping = Mapping.of(file);
            show(mapping.bytes(), 20);
            while (!mapping.close()) show(lasting.bytes(), 1);
        }
        current = null;
        loader.join();
        Files.delete(file);
        System.out.println("scopes in use closed without a fault");
    }
}
