import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Random;

/** Usage: QuietFile CHANGE. A kernel reads a mapped file that nobody has open for writing, until that change. */
public class QuietFile {
    static final int LENGTH = 80_000;
    static final int STEPS = 6;

    static void fold(IntBuffer in, int[] out, int stride) {
        for (int i = 0; i < out.length; i++) out[i] = out[i] * 31 + in.get(i * stride);
    }

    static Path write(int seed) throws IOException {
        byte[] contents = new byte[4 * LENGTH];
        new Random(seed).nextBytes(contents);
        Path path = Files.write(Files.createTempFile("quiet", ".bin"), contents);
        path.toFile().deleteOnExit();
        return path;
    }

    static MappedByteBuffer map(Path path, MapMode mode) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), mode == MapMode.READ_ONLY ? "r" : "rw")) {
            return file.getChannel().map(mode, 0, 4 * LENGTH);
        }
    }

    static void unmap(ByteBuffer bytes) throws ReflectiveOperationException {
        Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        instance.getType().getMethod("invokeCleaner", ByteBuffer.class).invoke(instance.get(null), bytes);
    }

    static void overwrite(Path path, int at) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.allocate(4), at);
        }
    }

    static boolean isLocked(Path path) throws IOException {
        String inode = ":" + Files.getAttribute(path, "unix:ino") + " ";
        return Files.readAllLines(Path.of("/proc/locks")).stream().anyMatch(line -> line.contains(inode));
    }

    public static void main(String[] args) throws Exception {
        String change = args[0];
        Path path = write(1);
        MappedByteBuffer bytes = map(path, change.equals("private") ? MapMode.PRIVATE : MapMode.READ_ONLY);
        MappedByteBuffer writer = change.equals("earlyMapping") ? map(path, MapMode.READ_WRITE) : null;
        FileLock lock = change.equals("lock") ? FileChannel.open(path).lock(0, 1, true) : null;
        MappedByteBuffer former = null;
        int[] out = new int[LENGTH / 100];
        for (int step = 0; step < STEPS; step++) {
            // The first pass reads only the start of the file.
            fold(bytes.order(ByteOrder.nativeOrder()).asIntBuffer(), out, step == 0 ? 1 : 100);
            int at = 400 * (step * 150 + 7);
            switch (step % 2 == 0 ? "nothing" : change) {
                case "nothing", "lock" -> System.gc();
                case "write" -> overwrite(path, at);
                case "private" -> bytes.putInt(at, step);
                case "earlyMapping", "lateMapping" -> {
                    if (writer == null) writer = map(path, MapMode.READ_WRITE);
                    writer.putInt(at, step);
                }
                case "link" -> {
                    Path link = Files.createLink(Path.of(path + ".link"), path);
                    overwrite(link, at);
                    Files.delete(link);
                }
                case "process" -> new ProcessBuilder("dd", "if=/dev/zero", "of=" + path, "bs=1", "count=4",
                        "seek=" + at, "conv=notrunc").start().waitFor();
                case "truncation" -> {
                    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
                        file.setLength(4 * LENGTH - at);
                        file.setLength(4 * LENGTH);
                    }
                }
                case "anotherFile" -> {
                    Path other = write(step + 1);
                    unmap(former = bytes);
                    bytes = map(other, MapMode.READ_ONLY);
                }
                default -> throw new IllegalArgumentException(change);
            }
        }
        // Until here, so that the collector does not tell the VM that the former mapping is gone.
        Reference.reachabilityFence(former);
        System.out.println(Arrays.hashCode(out) + " " + (lock != null && isLocked(path) && lock.isValid()));
    }
}
