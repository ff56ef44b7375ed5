import craton.gpu.GpuArray;
import craton.gpu.GpuExecutor;
import craton.gpu.GpuRunnable;
import craton.gpu.PreparedKernel;
import edu.rit.gpu.Gpu;
import edu.rit.gpu.GpuFloatArray;
import edu.rit.gpu.Kernel;
import edu.rit.gpu.Module;
import edu.rit.gpu.ReadOnly;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Times calls of a hand-written kernel through its proxy, and submits to an executor.
 *
 * <p>Usage: Calls [ROUNDS], with nothing.ptx on the class path.
 */
public final class Calls {
    /** Fewer than make a submitter wait for its stream. */
    static final int CALLS_PER_ROUND = 500;
    static final long NANOS_TO_FALL_ASLEEP = 100_000;
    static final String ADD = "([I[I[I)V";

    static int rounds;

    interface Variables extends Kernel {
        void nothing(int n, float a, GpuFloatArray x, GpuFloatArray y);
    }

    interface PlainArrays extends Kernel {
        void nothing(int n, float a, @ReadOnly float[] x, float[] y);
    }

    interface Round {
        long nanos() throws Exception;
    }

    static void add(int[] a, int[] b, int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = a[i] + b[i];
    }

    public static void main(String[] args) throws Exception {
        rounds = args.length > 0 ? Integer.parseInt(args[0]) : 600;
        System.out.println("| call | microseconds |\n| --- | --- |");
        proxies(Gpu.gpu());
        try (GpuExecutor gpu = GpuExecutor.open()) {
            submits(gpu);
        }
        wakes();
    }

    static void proxies(Gpu gpu) throws Exception {
        Module module = gpu.getModule("nothing.ptx");
        GpuFloatArray x = gpu.getFloatArray(64);
        GpuFloatArray y = gpu.getFloatArray(64);
        Variables variables = module.getKernel(Variables.class);
        report("a proxy, with two scalars and two variables", () -> repeat(() -> variables.nothing(64, 2, x, y)));
        PlainArrays arrays = module.getKernel(PlainArrays.class);
        report("a proxy, with two scalars and two plain arrays of 256 bytes",
                () -> repeat(() -> arrays.nothing(64, 2, x.item, y.item)));
    }

    static void submits(GpuExecutor gpu) throws Exception {
        GpuArray<int[]> a = GpuArray.allocateInt(32);
        GpuArray<int[]> b = GpuArray.allocateInt(32);
        GpuArray<int[]> out = GpuArray.allocateInt(32);
        PreparedKernel add = gpu.prepare("Calls", "add", ADD);
        GpuRunnable lambda = () -> gpu.launch(() -> add(a.elements(), b.elements(), out.elements()));
        report("a lambda", () -> whileHeldUp(gpu, lambda));
        report("a `PreparedKernel`, with three `GpuArray`s", () -> whileHeldUp(gpu, () -> add.dispatch(a, b, out)));
        report("the same by name", () -> whileHeldUp(gpu, () -> gpu.submit("Calls", "add", ADD, a, b, out)));
        Supplier<BooleanSupplier> empty = () -> gpu.launch(() -> {})::isDone;
        report("a lambda, to a stream that has just finished", () -> oneByOne(0, empty));
        report("a lambda, to a stream that is asleep", () -> oneByOne(NANOS_TO_FALL_ASLEEP, empty));
        report("a lambda with its launch, from the first submit to the last result", () -> {
            long began = System.nanoTime();
            repeat(lambda);
            gpu.launch(() -> {}).get();
            return System.nanoTime() - began;
        });
    }

    /** What the operating system takes of a submit to a stream that is asleep. */
    static void wakes() throws Exception {
        Semaphore work = new Semaphore(0);
        Thread sleeper = new Thread(() -> {
            while (true) work.acquireUninterruptibly();
        });
        sleeper.setDaemon(true);
        sleeper.start();
        report("for comparison, waking any thread", () -> oneByOne(NANOS_TO_FALL_ASLEEP, () -> {
            work.release();
            return () -> work.availablePermits() == 0;
        }));
    }

    static long repeat(GpuRunnable call) throws Exception {
        long began = System.nanoTime();
        for (int i = 0; i < CALLS_PER_ROUND; i++) call.run();
        return System.nanoTime() - began;
    }

    /** So that the stream's own work is not in the time. */
    static long whileHeldUp(GpuExecutor gpu, GpuRunnable submit) throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        gpu.launch(release::await);
        long nanos = repeat(submit);
        release.countDown();
        gpu.launch(() -> {}).get();
        return nanos;
    }

    /** It polls, since the time that get() takes to wake would be a pause too. */
    static long oneByOne(long pauseNanos, Supplier<BooleanSupplier> start) {
        long nanos = 0;
        for (int i = 0; i < CALLS_PER_ROUND / 10; i++) {
            for (long paused = System.nanoTime(); System.nanoTime() - paused < pauseNanos; ) Thread.onSpinWait();
            long began = System.nanoTime();
            BooleanSupplier isDone = start.get();
            nanos += System.nanoTime() - began;
            while (!isDone.getAsBoolean()) Thread.yield();
        }
        return 10 * nanos;
    }

    /** The median of the later half of the rounds. */
    static void report(String name, Round round) throws Exception {
        long[] nanos = new long[rounds];
        for (int i = 0; i < rounds; i++) nanos[i] = round.nanos();
        Arrays.sort(nanos, rounds / 2, rounds);
        System.out.printf(Locale.ROOT, "| %s | %.2f |%n", name, nanos[rounds * 3 / 4] / 1e3 / CALLS_PER_ROUND);
    }
}
