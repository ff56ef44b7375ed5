// Allocation churn. Each phase replaces the live objects, 55% of the heap, with objects of another size, from fresh
// threads. It fails if the process's resident set ever passes 1.5 times -Xmx, or grows from one half of the run to the next.
// It runs four cycles of the phases, or for as many seconds as its argument says.
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

public class Churn {
    static final int THREADS = 4;
    static final long HEAP = Runtime.getRuntime().maxMemory();
    static final long LIVE_PER_THREAD = HEAP * 55 / 100 / THREADS;

    // Sizes are in bytes. Those just past 16 and 32 KB leave the most of a block unused.
    record Phase(int smallest, int largest, boolean direct) {}

    static final Phase[] PHASES = {
        new Phase(8, 1_000, false),
        new Phase(1 << 20, 3 << 20, false),
        new Phase(16_384, 16_384, false),
        new Phase(1_000, 16_000, true),
        new Phase(32_768, 32_768, false),
        new Phase(40_000, 1 << 20, true),
    };

    static final class Worker {
        final ArrayDeque<byte[]> live = new ArrayDeque<>();
        final SplittableRandom random;
        long liveBytes;
        long allocated;

        Worker(int seed) {
            random = new SplittableRandom(seed);
        }

        void run(Phase phase) {
            for (long end = allocated + 2 * LIVE_PER_THREAD; allocated < end; ) {
                int size = random.nextInt(phase.smallest, phase.largest + 1);
                for (liveBytes += size; liveBytes > LIVE_PER_THREAD; ) {
                    byte[] oldest = live.remove();
                    if (oldest[oldest.length - 1] != (byte) oldest.length) throw new AssertionError("an array changed");
                    liveBytes -= oldest.length;
                }
                byte[] bytes = new byte[size];
                for (int at = size - 1; at >= 0; at -= 4096) bytes[at] = (byte) size;
                live.add(bytes);
                allocated += size;
                if (phase.direct && random.nextInt(16) == 0) ByteBuffer.allocateDirect(size).put(bytes);
            }
        }
    }

    static long statusBytes(String key) throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith(key)) return Long.parseLong(line.replaceAll("\\D", "")) << 10;
        }
        throw new IOException("/proc/self/status has no ".concat(key));
    }

    // The mean resident set at the ends of the phases.
    static double cycle(Worker[] workers) throws InterruptedException, IOException {
        double sum = 0;
        for (Phase phase : PHASES) {
            List<Thread> threads = new ArrayList<>();
            for (Worker worker : workers) threads.add(new Thread(() -> worker.run(phase)));
            threads.forEach(Thread::start);
            for (Thread thread : threads) thread.join();
            sum += statusBytes("VmRSS");
        }
        return sum / PHASES.length;
    }

    // Marking an array of references must not need memory in proportion to its length.
    static void collectLongArray() {
        Object[] references = new Object[(int) (HEAP * 55 / 100 / 8)];
        Arrays.fill(references, PHASES);
        System.gc();
        if (references[references.length - 1] != PHASES) throw new AssertionError("an array changed");
    }

    static double mean(List<Double> values) {
        return values.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
    }

    public static void main(String[] args) throws InterruptedException, IOException {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        long end = System.nanoTime() + (args.length > 0 ? Long.parseLong(args[0]) * 1_000_000_000 : 0);
        collectLongArray();
        Worker[] workers = new Worker[THREADS];
        Arrays.setAll(workers, Worker::new);
        List<Double> resident = new ArrayList<>();
        while (resident.size() < 4 || System.nanoTime() < end) resident.add(cycle(workers));

        double earlier = mean(resident.subList(0, resident.size() / 2));
        double later = mean(resident.subList(resident.size() / 2, resident.size()));
        long peak = statusBytes("VmHWM");
        System.out.printf("allocated %d MB; resident: first half %.0f MB, second half %.0f MB, peak %d MB, %.2f times -Xmx%n",
                Arrays.stream(workers).mapToLong(worker -> worker.allocated).sum() >> 20, earlier / (1 << 20),
                later / (1 << 20), peak >> 20, (double) peak / HEAP);
        if (peak > HEAP * 3 / 2) throw new AssertionError("the resident set passed 1.5 times -Xmx");
        if (later > earlier * 1.15) throw new AssertionError("the resident set grew");
    }
}
