import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.channels.Pipe;

/** Uses the memory that loans_test.cpp lends it. */
public final class Borrower {
    private static IntBuffer kept;
    private static Thread worker;
    private static volatile int passes;
    private static volatile String outcome = "nothing";

    private Borrower() {}

    static void scale(FloatBuffer from, FloatBuffer to, float factor) {
        for (int i = 0; i < to.limit(); i++) to.put(i, from.get(i) * factor);
    }

    static void keepAView(ByteBuffer bytes) {
        kept = bytes.slice(8, 8).order(bytes.order()).asIntBuffer().duplicate();
    }

    static int readKept() {
        return kept.get(1);
    }

    static void count(IntBuffer both) {
        for (int i = 0; i < both.limit(); i++) both.put(i, both.get(i) + 1);
    }

    /** Returns once another thread is well into counting, which it does until it is refused. */
    static void countForEver(IntBuffer both) {
        int enough = passes + 20;
        worker = new Thread(() -> {
            try {
                for (; ; passes++) count(both);
            } catch (IllegalStateException e) {
                outcome = "refused";
            }
        });
        worker.start();
        while (passes < enough) Thread.yield();
    }

    /** Returns once another thread waits in a read into the buffer, which a third satisfies a little later. */
    static void readSlowly(ByteBuffer bytes) throws IOException {
        Pipe pipe = Pipe.open();
        worker = new Thread(() -> {
            try {
                outcome = "read " + pipe.source().read(bytes);
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        });
        worker.start();
        while (worker.getStackTrace().length == 0 || !worker.getStackTrace()[0].getMethodName().equals("read0")) {
            Thread.yield();
        }
        new Thread(() -> {
            try {
                Thread.sleep(30);
                pipe.sink().write(ByteBuffer.wrap(new byte[] {7}));
            } catch (IOException | InterruptedException e) {
                throw new AssertionError(e);
            }
        }).start();
    }

    static String outcome() throws InterruptedException {
        worker.join();
        return outcome;
    }
}
