import craton.gpu.EnableGpuAsync;
import craton.gpu.GpuArray;
import craton.gpu.GpuDevice;
import craton.gpu.GpuException;
import craton.gpu.GpuExecutor;
import craton.gpu.GpuFuture;
import craton.gpu.GpuStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;

/** Usage: Streams SCENARIO. Each checks itself against the same kernels on the main thread. */
public final class Streams {
    static final int N = 8192;

    record Point(float x, float y) {
        float distance() {
            return (float) Math.sqrt(x * x + y * y);
        }
    }

    @EnableGpuAsync(streams = 3)
    static final class Spread {
        static final CyclicBarrier ALL = new CyclicBarrier(3);

        static Thread meet(int[] out) throws Exception {
            ALL.await();
            for (int i = 0; i < out.length; i++) out[i] = i;
            return Thread.currentThread();
        }

        static Thread meetAlone() throws Exception {
            return meet(new int[N]);
        }
    }

    public static void main(String[] args) throws Exception {
        try (GpuExecutor gpu = GpuExecutor.open()) {
            Streams.class.getDeclaredMethod(args[0], GpuExecutor.class).invoke(null, gpu);
        }
        System.out.println("ok");
    }

    static void distances(Point[] points, float[] out) {
        for (int i = 0; i < points.length; i++) out[i] = points[i].distance();
    }

    static void lambdas(GpuExecutor gpu) throws Exception {
        int[] in = Kernels.ramp(N);
        long expected = Kernels.sum(Kernels.squares(in));
        Check.equal(expected, gpu.submit(() -> Kernels.squares(in)).thenApplyGpu(Kernels::sum).get());

        Point[] points = new Point[100];
        Arrays.setAll(points, i -> new Point(3 * i, 4 * i));
        float[] out = new float[points.length];
        gpu.launch(() -> distances(points, out)).get();
        Check.equal(495f, out[99]);

        gpu.launch(() -> {
            for (int i = 0; i < in.length; i++) in[i] /= out.length;
            Kernels.excluded(new int[N]);
            Kernels.negate(new int[8], new int[8]);
        }).get();
        Check.equal((N - 1) / 100, in[N - 1]);
    }

    static void chain(GpuExecutor gpu) throws Exception {
        GpuArray<int[]> in = GpuArray.wrap(Kernels.ramp(N));
        GpuArray<int[]> middle = GpuArray.allocateInt(N);
        GpuArray<int[]> out = GpuArray.allocateInt(N);
        Check.that(!in.isResident());
        GpuFuture<Void> named = gpu.submit("Kernels", "add", Kernels.ADD, in, in, middle)
                .thenApplyGpu("Kernels", "negate", "([I[I)V", out);
        middle.close();
        Check.that(named.getAsGpuArray() == (Object) out && in.isResident() && out.isResident());
        GpuArray<int[]> made = gpu.submit(() -> Kernels.squares(out.elements()))
                .thenApplyGpu(Kernels::squares)
                .thenApplyGpu("Kernels", "squares", "([I)[I")
                .getAsGpuArray();
        Check.that(made.isResident());
        Check.equal(65_536 * 6561 / 256, made.toHost().get()[3]);
    }

    static void tinyArrays(GpuExecutor gpu) throws Exception {
        try (GpuArray<int[]> values = GpuArray.allocateInt(32)) {
            for (int round = 0; round < 10; round++) {
                values.copyFromHost(Kernels.ramp(32));
                for (int k = 0; k < 2; k++) gpu.submit("Kernels", "step", Kernels.STEP, round, values, values);
                Check.equal((5 * 31 + round) * 31 + round, values.toHost().get()[5]);
                Check.that(values.isResident());
            }
        }
    }

    static void exceptions(GpuExecutor gpu) throws Exception {
        int[] from = Kernels.ramp(N);
        int[] index = Kernels.ramp(N);
        index[700] = -5;
        GpuArray<int[]> out = GpuArray.allocateInt(N);
        GpuFuture<Void> failed = gpu.submit("Kernels", "gather", "([I[I[I)V", from, index, out);
        GpuFuture<Object> after = failed.thenApplyGpu(nothing -> Kernels.squares(from));
        Throwable cause = Check.fails(GpuException.class, failed::get).getCause();
        Check.equal("java.lang.ArrayIndexOutOfBoundsException: Index -5 out of bounds for length " + N, cause.toString());
        Check.equal("gather", cause.getStackTrace()[0].getMethodName());
        Check.equal(cause, Check.fails(GpuException.class, after::get).getCause());
        Check.equal(Arrays.copyOf(Arrays.copyOf(from, 700), N), out.toHost().get());

        GpuStream stream = gpu.newStream();
        IOException checked = new IOException();
        stream.launch(() -> {
            throw checked;
        });
        stream.dispatch("Kernels", "add", Kernels.ADD, from, new int[1], out);
        stream.dispatch("Kernels", "add", Kernels.ADD, from, from, out);
        Check.equal(checked, Check.fails(GpuException.class, stream::synchronize).getCause());
        stream.synchronize();
        Check.equal(2 * (N - 1), out.toHost().get()[N - 1]);
    }

    static void spread(GpuExecutor gpu) throws Exception {
        List<GpuFuture<Thread>> futures = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            futures.add(gpu.submit(() -> Spread.meet(new int[N])));
            futures.add(gpu.submit(Spread::meetAlone));
            futures.add(gpu.submit("Streams$Spread", "meet", "([I)Ljava/lang/Thread;", new int[N]));
        }
        for (int i = 0; i < 3; i++) futures.add(gpu.submit(Thread::currentThread));
        Set<Thread> threads = new HashSet<>();
        for (GpuFuture<Thread> future : futures) threads.add(future.get());
        Check.that(threads.size() >= 3);
    }

    /** Only dispatches, so that nothing but the VM's own events orders the streams on the device. */
    static void ordering(GpuExecutor gpu) throws Exception {
        Random random = new Random(7);
        List<GpuStream> streams = List.of(gpu.newStream(), gpu.newStream(), gpu.newStream());
        int[][] expected = new int[5][];
        List<GpuArray<int[]>> arrays = new ArrayList<>();
        for (int i = 0; i < expected.length; i++) arrays.add(GpuArray.wrap(expected[i] = Kernels.ramp(200)));
        for (int k = 0; k < 120; k++) {
            GpuStream stream = streams.get(random.nextInt(3));
            int from = random.nextInt(5);
            int to = random.nextInt(5);
            stream.dispatch("Kernels", "step", Kernels.STEP, k, arrays.get(from), arrays.get(to));
            Kernels.step(k, expected[from], expected[to]);
            awaitHostSide(stream);
            if (k % 40 == 39) Check.equal(expected[from], arrays.get(from).toHost().get());
        }
        for (int i = 0; i < expected.length; i++) Check.equal(expected[i], arrays.get(i).toHost().get());
    }

    static void signal(CountDownLatch latch) {
        latch.countDown();
    }

    static void awaitHostSide(GpuStream stream) throws InterruptedException {
        CountDownLatch reached = new CountDownLatch(1);
        stream.dispatch("Streams", "signal", "(Ljava/util/concurrent/CountDownLatch;)V", reached);
        reached.await();
    }

    /** The simulator runs a kernel only when something waits for it. */
    static void overlap(GpuExecutor gpu) throws Exception {
        GpuStream slow = gpu.newStream();
        GpuArray<int[]> first = GpuArray.wrap(Kernels.ramp(N));
        GpuArray<int[]> second = GpuArray.wrap(Kernels.ramp(N));
        slow.dispatch("Kernels", "negate", "([I[I)V", first, first);
        CountDownLatch reached = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        slow.launch(() -> {
            reached.countDown();
            release.await();
        });
        reached.await();

        gpu.submit("Kernels", "add", Kernels.ADD, second, second, second).get();
        Check.that(Check.counter("Kernels_add", "instructions") > 0);
        Check.equal(10, second.toHost().get()[5]);
        Check.equal(1L, Check.counter("Kernels_negate", "launches"));
        Check.equal(0L, Check.counter("Kernels_negate", "instructions"));

        long calls = Check.counter("", "calls");
        for (int i = 0; i < 500; i++) slow.launch(() -> Kernels.negate(first.elements(), first.elements())).cancel(false);
        slow.dispatch("Kernels", "negate", "([I[I)V", first, GpuArray.allocateInt(N));
        Check.equal(calls, Check.counter("", "calls"));
        release.countDown();
        slow.synchronize();
        Check.equal(-5, first.toHost().get()[5]);
    }

    /** Streams share an input, and wait for kernels that may have to be undone, while the host reads it. */
    static void contention(GpuExecutor gpu) throws Exception {
        int length = 300;
        int[] table = Kernels.ramp(length);
        GpuArray<int[]> shared = GpuArray.wrap(table);
        List<GpuFuture<?>> futures = new ArrayList<>();
        for (int s = 0; s < 4; s++) {
            Random random = new Random(s);
            GpuArray<int[]> out = GpuArray.allocateInt(length);
            int[][] indices = new int[12][];
            for (int k = 0; k < indices.length; k++) indices[k] = random.ints(length, 0, length).toArray();
            indices[5][100 + s] = length;
            int[] expected = new int[length];
            long total = gatherAll(table, indices, expected);
            futures.add(gpu.newStream().launch(() -> {
                Check.equal(total, gatherAll(shared.elements(), indices, out.elements()));
                Check.equal(expected, out.elements());
            }));
        }
        for (GpuFuture<?> future : futures) {
            gpu.launch(() -> Check.equal(table, shared.toHost().get())).get();
            future.get();
        }
    }

    static long gatherAll(int[] table, int[][] indices, int[] out) {
        long total = 0;
        for (int[] index : indices) {
            try {
                Kernels.gather(table, index, out);
            } catch (ArrayIndexOutOfBoundsException expected) {
                total = -total;
            }
            total = total * 7 + Kernels.sum(out);
        }
        return total;
    }

    static void twoDevices(GpuExecutor first) throws Exception {
        Check.equal(List.of("sm_90", "sm_75"), GpuDevice.all().stream().map(GpuDevice::computeCapability).toList());
        Check.fails(GpuException.class, () -> GpuExecutor.open(2));
        try (GpuExecutor second = GpuExecutor.open(1)) {
            Check.equal(1, second.device().orElseThrow().ordinal());
            GpuArray<int[]> a = GpuArray.wrap(Kernels.ramp(N));
            GpuArray<int[]> b = GpuArray.wrap(Kernels.ramp(N));
            for (int k = 0; k < 3; k++) {
                GpuFuture<?> one = first.submit("Kernels", "add", Kernels.ADD, a, a, a);
                second.submit("Kernels", "add", Kernels.ADD, b, b, b).get();
                one.get();
            }
            Check.that(a.isResident() && b.isResident());
            Check.equal(0L, Check.counter("", "bytes_to_host"));
            second.submit("Kernels", "add", Kernels.ADD, a, b, a).get();
            first.submit("Kernels", "add", Kernels.ADD, a, b, b).get();
            Check.equal(24 * 9, second.submit(() -> b.elements()[9]).get());
            Check.equal(16 * 9, first.submit(() -> a.elements()[9]).get());
        }
    }

    /**
     * The arrays add up to 400 MB on each side. The first half of the submits brings the VM close to its full size. The
     * peak still depends, by some 10 MB, on when the compiler and the collector happen to run.
     */
    static void forgotten(GpuExecutor gpu) throws Exception {
        int[] values = Kernels.ramp(32);
        GpuArray<int[]> kept = GpuArray.allocateInt(32);
        long[] peaks = new long[2];
        for (int half = 0; half < 2; half++) {
            for (int i = 0; i < 50_000; i++) gpu.submit("Kernels", "add", Kernels.ADD, kept, GpuArray.wrap(values), kept);
            gpu.launch(() -> {}).get();
            peaks[half] = Check.peakResidentBytes();
        }
        Check.equal(100_000 * 31, kept.toHost().get()[31]);
        if (peaks[1] - peaks[0] > 24 << 20) throw new AssertionError("the process grows: " + Arrays.toString(peaks));
    }
}
