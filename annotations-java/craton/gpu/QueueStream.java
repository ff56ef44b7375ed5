package craton.gpu;

import java.util.Objects;

/** A queue that the program has to itself. */
final class QueueStream implements GpuStream {
    private final WorkQueue queue;
    private final long handle = Handles.next();

    QueueStream(WorkQueue queue) {
        this.queue = queue;
    }

    @Override
    public <R> GpuFuture<R> submit(GpuCallable<R> kernel) {
        return new Submission<>(queue, Objects.requireNonNull(kernel, "kernel")).enqueue();
    }

    @Override
    public GpuFuture<Void> launch(GpuRunnable kernel) {
        return Submission.of(queue, Objects.requireNonNull(kernel, "kernel")).enqueue();
    }

    @Override
    public void dispatch(String className, String methodName, String descriptor, Object... args) {
        queue.requireOpen();
        NamedMethod method = queue.executor.prepare(className, methodName, descriptor).method;
        method.call(queue, args).withoutAwaitingDevice().enqueue();
    }

    @Override
    public void synchronize() throws InterruptedException {
        launch(() -> {}).get();
        GpuException failure = queue.takeFirstFailure();
        if (failure != null) throw failure;
    }

    @Override
    public long handle() {
        queue.requireOpen();
        return handle;
    }

    @Override
    public void close() {
        queue.close();
    }
}
