// A lost page of a mapped file is an error that the program can catch, in every tier and for every kind of access.
// compiles: TruncatedMappings.sumBytes TruncatedMappings.sumLongs TruncatedMappings.fill
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Uses a mapped file after it has been truncated, as by a log's rotation, and again once it has grown back. */
public class TruncatedMappings {
    static final int SIZE = 1 << 16;
    static final int PAGE = 4096;

    static long sink;

    static long sumBytes(ByteBuffer buffer, int from, int to) {
        long sum = 0;
        for (int i = from; i < to; i++) sum += buffer.get(i);
        return sum;
    }

    static long sumLongs(ByteBuffer buffer, int from, int to) {
        long sum = 0;
        for (int i = from; i < to; i += Long.BYTES) sum += buffer.getLong(i);
        return sum;
    }

    static void fill(ByteBuffer buffer, int from, int to) {
        for (int i = from; i < to; i += Integer.BYTES) buffer.putInt(i, 0x01020304);
    }

    /** The error may come some time after the access, but no later than the next native call. */
    static void attempt(String name, Runnable access) throws InterruptedException {
        String outcome = "no error";
        try {
            access.run();
            Thread.sleep(1);
        } catch (InternalError e) {
            outcome = "InternalError";
        }
        System.out.println(name + ": " + outcome);
    }

    static void useAll(ByteBuffer buffer, int from, int to) throws InterruptedException {
        attempt("fill", () -> fill(buffer, from, to));
        attempt("bytes", () -> sink = sumBytes(buffer, from, to));
        attempt("longs", () -> sink = sumLongs(buffer, from, to));
        attempt("copy out", () -> buffer.get(from, new byte[to - from]));
        attempt("copy in", () -> buffer.put(from, new byte[to - from]));
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Path file = Files.createTempFile("mapped", ".log");
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            ByteBuffer buffer = channel.map(FileChannel.MapMode.READ_WRITE, 0, SIZE).order(ByteOrder.LITTLE_ENDIAN);
            channel.truncate(PAGE);
            useAll(buffer, PAGE - 1024, PAGE + 1024);
            for (int round = 0; round < 20_000; round++) {
                fill(buffer, 0, 128);
                sink = sumBytes(buffer, 0, 128) + sumLongs(buffer, 0, 128);
            }
            useAll(buffer, PAGE - 1024, PAGE + 1024);

            channel.write(ByteBuffer.wrap(new byte[] {9}), SIZE - 1);
            fill(buffer, PAGE, PAGE + 64);
            ByteBuffer written = ByteBuffer.allocate(1);
            channel.read(written, PAGE);
            System.out.println(written.get(0) + " " + sumBytes(buffer, PAGE, SIZE));
        }
    }
}
