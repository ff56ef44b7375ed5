package craton.gpu;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The one kind of executor. It chooses a queue for each kernel. */
final class DeviceExecutor implements GpuExecutor {
    private static final int MOST_STREAMS = 16;

    private static final ClassValue<Integer> streamsOfFunction = new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> type) {
            return Natives.ARE_BOUND ? Natives.streamsOfFunction(type) : 0;
        }
    };

    private static final Map<Integer, DeviceExecutor> commonByOrdinal = new ConcurrentHashMap<>();

    final int ordinal;
    final Set<WorkQueue> activeQueues = ConcurrentHashMap.newKeySet(); // Those with a thread, its streams' too.
    private final long handle = Handles.next();
    private final WorkQueue[] queues = new WorkQueue[MOST_STREAMS]; // The first is the default stream.
    private final AtomicInteger spread = new AtomicInteger();
    private final Map<Name, PreparedKernel> prepared = new ConcurrentHashMap<>();
    private final Map<Long, GpuFuture<?>> futuresByHandle = new ConcurrentHashMap<>();
    private volatile boolean isClosed;

    /** A record's own equals and hashCode are slow to link, and slow until they are compiled. */
    private record Name(ClassLoader loader, String className, String methodName, String descriptor) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Name name && loader == name.loader && className.equals(name.className)
                    && methodName.equals(name.methodName) && descriptor.equals(name.descriptor);
        }

        @Override
        public int hashCode() {
            return className.hashCode() ^ methodName.hashCode() ^ descriptor.hashCode();
        }
    }

    private DeviceExecutor(int ordinal) {
        this.ordinal = ordinal;
        for (int i = 0; i < queues.length; i++) queues[i] = new WorkQueue(this);
    }

    static DeviceExecutor open() {
        int ordinal = Natives.ARE_BOUND ? Natives.defaultDevice() : 0;
        if (ordinal != Natives.NO_DEVICE) return open(ordinal);
        Natives.openDevice(ordinal); // For the VM's warning.
        return new DeviceExecutor(ordinal);
    }

    static DeviceExecutor open(int ordinal) {
        if (ordinal < 0 || GpuDevice.count() > 0) GpuDevice.get(ordinal);
        // With no device at all, the attempt is for the VM's one warning.
        boolean hasOpened = Natives.ARE_BOUND && Natives.openDevice(GpuDevice.count() > 0 ? ordinal : 0);
        return new DeviceExecutor(hasOpened ? ordinal : Natives.NO_DEVICE);
    }

    /** A queue that is never closed, on the device of an executor, or on the default one if that is null. */
    static WorkQueue commonQueueOf(DeviceExecutor executor) {
        int ordinal = (executor != null ? executor : open()).ordinal;
        return commonByOrdinal.computeIfAbsent(ordinal, DeviceExecutor::new).queues[0];
    }

    boolean isClosed() {
        return isClosed;
    }

    void requireOpen() {
        if (isClosed) throw new GpuException("the executor is closed");
    }

    WorkQueue nextQueue(int streams) {
        return queues[streams <= 1 ? 0 : Math.floorMod(spread.getAndIncrement(), Math.min(streams, MOST_STREAMS))];
    }

    private WorkQueue queueFor(Object kernel) {
        return nextQueue(streamsOfFunction.get(Objects.requireNonNull(kernel, "kernel").getClass()));
    }

    long handleFor(GpuFuture<?> future) {
        long number = Handles.next();
        futuresByHandle.put(number, future);
        return number;
    }

    @Override
    public Optional<GpuDevice> device() {
        return ordinal == Natives.NO_DEVICE ? Optional.empty() : Optional.of(GpuDevice.get(ordinal));
    }

    @Override
    public <R> GpuFuture<R> submit(GpuCallable<R> kernel) {
        return new Submission<>(queueFor(kernel), kernel).enqueue();
    }

    @Override
    public GpuFuture<Void> launch(GpuRunnable kernel) {
        return Submission.of(queueFor(kernel), kernel).enqueue();
    }

    @Override
    public PreparedKernel prepare(String className, String methodName, String descriptor) {
        requireOpen();
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        ClassLoader loader = context != null ? context : ClassLoader.getSystemClassLoader();
        Name name = new Name(loader, Objects.requireNonNull(className, "className"),
                Objects.requireNonNull(methodName, "methodName"), Objects.requireNonNull(descriptor, "descriptor"));
        PreparedKernel kernel = prepared.get(name);
        if (kernel == null) {
            kernel = new PreparedKernel(this, loader, className, methodName, descriptor);
            prepared.put(name, kernel);
        }
        return kernel;
    }

    @Override
    public GpuStream newStream() {
        requireOpen();
        return new QueueStream(new WorkQueue(this));
    }

    @Override
    public long handleForDispatch() {
        requireOpen();
        return handle;
    }

    @Override
    public void awaitSubmission(long submission) throws InterruptedException {
        if (submission == 0) return;
        requireOpen();
        GpuFuture<?> future = futuresByHandle.get(submission);
        if (future == null) throw new IllegalArgumentException("no submission has the handle " + submission);
        future.get();
    }

    @Override
    public void releaseSubmission(long submission) {
        futuresByHandle.remove(submission);
    }

    @Override
    public void close() {
        isClosed = true;
        for (WorkQueue queue : activeQueues) queue.finish();
        futuresByHandle.clear();
    }
}
