import craton.gpu.GpuArray;
import craton.gpu.GpuCallable;
import craton.gpu.GpuCompileException;
import craton.gpu.GpuDevice;
import craton.gpu.GpuException;
import craton.gpu.GpuExecutor;
import craton.gpu.GpuFuture;
import craton.gpu.GpuOutOfMemoryException;
import craton.gpu.GpuRunnable;
import craton.gpu.GpuStream;
import craton.gpu.PreparedKernel;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** What the Javadoc promises of futures, and of null, closed and mismatched arguments. It needs a heap under 1 GB. */
public final class Contract {
    static final int[] IN = Kernels.ramp(64);

    public static void main(String[] args) throws Exception {
        try (GpuExecutor gpu = GpuExecutor.open()) {
            Check.equal(GpuDevice.count() > 0, gpu.device().isPresent());
            nulls(gpu);
            names(gpu);
            arrays(gpu);
            futures(gpu);
            handles(gpu);
        }
        closing();
        System.out.println("ok");
    }

    static void nulls(GpuExecutor gpu) {
        GpuFuture<Integer> future = gpu.submit(() -> 1);
        GpuRunnable[] calls = {
            () -> gpu.submit((GpuCallable<?>) null),
            () -> gpu.launch(null),
            () -> gpu.prepare(null, "add", Kernels.ADD),
            () -> gpu.prepare("Kernels", "add", null),
            () -> gpu.dispatchNamed("Kernels", "add", Kernels.ADD, null),
            () -> gpu.submitV("Kernels", "add", Kernels.ADD, IN, null, IN),
            () -> gpu.newStream().launch(null),
            () -> future.thenApplyGpu(null),
            () -> future.get(1, null),
            () -> future.toCompletableFuture(null),
            () -> GpuArray.wrap((int[]) null),
            () -> GpuArray.wrap(IN).toHost((int[]) null),
            () -> GpuArray.wrap(IN).copyFromHost((int[]) null),
        };
        for (GpuRunnable call : calls) Check.fails(NullPointerException.class, call);
    }

    static void names(GpuExecutor gpu) throws Exception {
        Check.fails(IllegalArgumentException.class, () -> GpuExecutor.open(-1));
        Check.fails(GpuException.class, () -> GpuDevice.get(GpuDevice.count()));
        Check.fails(GpuCompileException.class, () -> gpu.prepare("no/Such", "add", Kernels.ADD));
        Check.fails(GpuCompileException.class, () -> gpu.prepare("Kernels", "add", "([I"));
        Check.fails(GpuCompileException.class, () -> gpu.prepare("Kernels", "notStatic", "()V"));
        PreparedKernel add = gpu.prepare("Kernels", "add", Kernels.ADD);
        Check.fails(IllegalArgumentException.class, () -> add.dispatch(IN, IN));
        Check.fails(IllegalArgumentException.class, () -> add.dispatch(IN, IN, GpuArray.allocateFloat(64)));
        Check.equal("argument 1 of Kernels.step(I[I[I)V cannot be java.lang.Long",
                Check.fails(IllegalArgumentException.class, () -> gpu.submit("Kernels", "step", Kernels.STEP, 1L, IN, IN))
                        .getMessage());
        GpuFuture<?> misfit = gpu.submit(() -> "text").thenApplyGpu("Kernels", "sum", "([I)J");
        Check.that(Check.fails(GpuException.class, misfit::get).getCause() instanceof IllegalArgumentException);

        int[] out = new int[64];
        add.dispatch(IN, IN, out);
        gpu.submitScale("Kernels", "step", Kernels.STEP, 1, out, out).get();
        Check.equal(63 * 62 + 1, out[63]);
        GpuArray<double[]> scaled = GpuArray.allocateDouble(2);
        gpu.submit("Kernels", "scale", "(D[J[D)V", 3, GpuArray.wrap(new long[] {1, 2}), scaled);
        Check.equal(new double[] {3, 6}, scaled.toHost().get());
    }

    static void arrays(GpuExecutor gpu) throws Exception {
        Check.fails(IllegalArgumentException.class, () -> GpuArray.allocateInt(0));
        Check.fails(IllegalArgumentException.class, () -> GpuArray.allocateLong(1 << 28));
        Check.fails(GpuOutOfMemoryException.class, () -> GpuArray.allocateFloat(1 << 28));
        Check.fails(GpuOutOfMemoryException.class, gpu.submit(() -> new int[1 << 28])::get);
        Check.equal(new float[0], GpuArray.wrap(new float[0]).toHost().get());
        int[] host = IN.clone();
        GpuArray<int[]> array = GpuArray.wrap(host);
        host[1] = -1;
        Check.equal(2016L, array.toHost().thenApplyGpu(Kernels::sum).get());
        Check.equal(64, array.toHost(new int[65]));
        Check.fails(IllegalArgumentException.class, () -> array.toHost(new int[63]));
        Check.fails(IllegalStateException.class, () -> array.copyFromHost(new float[64]));
        Check.fails(IllegalStateException.class, array::elements);
        long handle = array.handle();
        Check.that(GpuArray.fromNativeHandle(handle, GpuArray.ELEM_INT, 64) == (Object) array);
        Check.fails(IllegalArgumentException.class, () -> GpuArray.fromNativeHandle(handle, GpuArray.ELEM_LONG, 64));

        gpu.submit("Kernels", "negate", "([I[I)V", array, array);
        int[] returned = gpu.<int[]>submit("Kernels", "same", "([I)[I", array).get();
        array.close();
        array.close();
        Check.equal(-63, returned[63]);
        Check.that(array.length() == 64 && array.elementType() == int.class);
        Check.fails(IllegalArgumentException.class, () -> GpuArray.fromNativeHandle(handle, GpuArray.ELEM_INT, 64));
        GpuRunnable[] uses = {
            array::toHost, array::isResident, array::handle, () -> array.copyFromHost(IN),
            () -> gpu.submit("Kernels", "sum", "([I)J", array),
        };
        for (GpuRunnable use : uses) Check.fails(IllegalStateException.class, use);
        Check.that(Check.fails(GpuException.class, gpu.submit(array::elements)::get).getCause()
                instanceof IllegalStateException);

        // What was computed from an array outlives it, also if the device is lost later.
        GpuArray<int[]> out = GpuArray.allocateInt(64);
        try (GpuArray<int[]> middle = GpuArray.allocateInt(64)) {
            gpu.submit("Kernels", "negate", "([I[I)V", IN, middle).thenApplyGpu("Kernels", "negate", "([I[I)V", out).get();
        }
        Check.equal(IN, out.toHost().get());
    }

    static void futures(GpuExecutor gpu) throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        GpuFuture<int[]> running = gpu.submit(() -> {
            started.countDown();
            release.await();
            return IN;
        });
        GpuFuture<Integer> queued = gpu.submit(() -> 1 / IN[0]);
        GpuFuture<Integer> chained = queued.thenApplyGpu(value -> 2);
        CompletableFuture<int[]> copy = running.toCompletableFuture();
        CompletableFuture<Integer> cancelledCopy = queued.toCompletableFuture(Runnable::run);
        started.await();
        Check.that(!running.isDone() && running.getNow(null) == null && !running.cancel(true) && !copy.isDone());
        Check.fails(TimeoutException.class, () -> running.get(1, TimeUnit.MILLISECONDS));
        Thread.currentThread().interrupt();
        Check.fails(InterruptedException.class, running::get);
        Check.that(queued.cancel(false) && queued.isCancelled() && queued.isDone() && cancelledCopy.isCancelled());
        release.countDown();
        Check.that(copy.get() == IN && running.getNow(null) == IN && !running.isCancelled());
        Check.that(Check.fails(GpuException.class, chained::get).getCause() instanceof CancellationException);
        Check.equal(64, running.getAsGpuArray().length());
        Check.fails(IllegalStateException.class, running::getAsGpuArray);
        Check.fails(IllegalStateException.class, gpu.submit(() -> 1)::getAsGpuArray);

        GpuFuture<Integer> deadlock = gpu.submit(() -> gpu.submit(() -> 1).get());
        Throwable failure = Check.fails(ExecutionException.class, deadlock.toCompletableFuture()::get).getCause();
        Check.that(failure.getCause() instanceof GpuException inner && inner.errorCode() == -1);
    }

    static void handles(GpuExecutor gpu) throws Exception {
        int[] out = new int[64];
        long handle = gpu.dispatchNamedHandle("Kernels", "add", Kernels.ADD, new Object[] {IN, IN, out});
        gpu.awaitSubmission(handle);
        Check.equal(126, out[63]);
        gpu.releaseSubmission(handle);
        gpu.releaseSubmission(handle);
        gpu.awaitSubmission(0);
        Check.fails(IllegalArgumentException.class, () -> gpu.awaitSubmission(handle));
        Check.that(gpu.handleForDispatch() != 0 && gpu.newStream().handle() != 0);
    }

    static void closing() throws Exception {
        GpuExecutor gpu = GpuExecutor.open();
        GpuStream closed = gpu.newStream();
        GpuStream open = gpu.newStream();
        PreparedKernel sum = gpu.prepare("Kernels", "sum", "([I)J");
        int[] count = new int[2];
        for (int i = 0; i < 3000; i++) closed.launch(() -> count[0]++);
        closed.close();
        closed.close();
        Check.equal(3000, count[0]);
        Check.fails(IllegalStateException.class, closed::synchronize);
        Check.fails(IllegalStateException.class, () -> closed.dispatch("Kernels", "sum", "([I)J", IN));
        for (int i = 0; i < 100; i++) open.launch(() -> count[1]++);
        GpuFuture<Long> last = sum.dispatch(IN);
        gpu.close();
        gpu.close();
        Check.that(count[1] == 100 && last.getNow(0L) == 2016);
        GpuRunnable[] uses = {
            () -> gpu.submit(() -> 1), gpu::newStream, () -> sum.dispatch(IN), open::synchronize,
            () -> last.thenApplyGpu(value -> value),
        };
        for (GpuRunnable use : uses) Check.fails(GpuException.class, use);
    }
}
