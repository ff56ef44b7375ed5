package craton.gpu;

import java.lang.reflect.Array;
import java.util.List;

/**
 * An array that stays on the device between kernels, whatever its size. It goes there at its first use, and comes back
 * only when it is read. A kernel submitted by name takes it for an array parameter; a lambda asks for its
 * {@link #elements}.
 *
 * <p>It also takes its size of the Java heap, so that the CPU can take over at any time. It belongs to the first device
 * that uses it, and kernels on another copy it each time. The collector frees one that is forgotten.
 *
 * <p>Outside a kernel, copies wait for the kernels that have been given it by name, or have asked for its elements.
 * After {@link #close}, use is an {@link IllegalStateException}, except where a method says otherwise.
 *
 * @param <T> the array type, such as {@code int[]}
 */
public final class GpuArray<T> implements AutoCloseable {
    /** The kind of {@code int} elements, for {@link #fromNativeHandle}. */
    public static final int ELEM_INT = 0;
    /** The kind of {@code long} elements, for {@link #fromNativeHandle}. */
    public static final int ELEM_LONG = 1;
    /** The kind of {@code float} elements, for {@link #fromNativeHandle}. */
    public static final int ELEM_FLOAT = 2;
    /** The kind of {@code double} elements, for {@link #fromNativeHandle}. */
    public static final int ELEM_DOUBLE = 3;

    private static final List<Class<?>> TYPES_BY_KIND = List.of(int.class, long.class, float.class, double.class);

    private final Class<?> elementType;
    private final int length;
    private final PendingUses uses = new PendingUses();
    private volatile T elements; // Null once it is closed.
    private volatile boolean isShared; // The elements are a future's result too, and so outlive it.
    private long handle;

    private GpuArray(T elements, boolean isShared) {
        this.elements = elements;
        this.isShared = isShared;
        elementType = elements.getClass().getComponentType();
        length = Array.getLength(elements);
    }

    /**
     * Takes a snapshot, so later writes to the host's array are not seen.
     *
     * @param host the elements
     * @return a new array
     */
    public static GpuArray<int[]> wrap(int[] host) {
        return snapshot(int[].class, host, host.length);
    }

    /**
     * Takes a snapshot, so later writes to the host's array are not seen.
     *
     * @param host the elements
     * @return a new array
     */
    public static GpuArray<long[]> wrap(long[] host) {
        return snapshot(long[].class, host, host.length);
    }

    /**
     * Takes a snapshot, so later writes to the host's array are not seen.
     *
     * @param host the elements
     * @return a new array
     */
    public static GpuArray<float[]> wrap(float[] host) {
        return snapshot(float[].class, host, host.length);
    }

    /**
     * Takes a snapshot, so later writes to the host's array are not seen.
     *
     * @param host the elements
     * @return a new array
     */
    public static GpuArray<double[]> wrap(double[] host) {
        return snapshot(double[].class, host, host.length);
    }

    /**
     * Makes an array of zeroes.
     *
     * @param length the number of elements
     * @return a new array
     * @throws IllegalArgumentException unless it would have more than 0 bytes and less than 2 GiB
     */
    public static GpuArray<int[]> allocateInt(int length) {
        return zeroes(int[].class, length, Integer.BYTES);
    }

    /**
     * Makes an array of zeroes.
     *
     * @param length the number of elements
     * @return a new array
     * @throws IllegalArgumentException unless it would have more than 0 bytes and less than 2 GiB
     */
    public static GpuArray<long[]> allocateLong(int length) {
        return zeroes(long[].class, length, Long.BYTES);
    }

    /**
     * Makes an array of zeroes.
     *
     * @param length the number of elements
     * @return a new array
     * @throws IllegalArgumentException unless it would have more than 0 bytes and less than 2 GiB
     */
    public static GpuArray<float[]> allocateFloat(int length) {
        return zeroes(float[].class, length, Float.BYTES);
    }

    /**
     * Makes an array of zeroes.
     *
     * @param length the number of elements
     * @return a new array
     * @throws IllegalArgumentException unless it would have more than 0 bytes and less than 2 GiB
     */
    public static GpuArray<double[]> allocateDouble(int length) {
        return zeroes(double[].class, length, Double.BYTES);
    }

    /**
     * Finds an array by its {@link #handle}.
     *
     * @param <T> the array type
     * @param handle of an array that is open and reachable
     * @param elemKind its kind, such as {@link #ELEM_INT}
     * @param length its length
     * @return that same array
     * @throws IllegalArgumentException if there is no such array
     */
    @SuppressWarnings("unchecked")
    public static <T> GpuArray<T> fromNativeHandle(long handle, int elemKind, int length) {
        GpuArray<?> array = Handles.find(handle);
        if (array == null || array.elements == null) {
            throw new IllegalArgumentException("no open GpuArray has the handle " + handle);
        }
        if (TYPES_BY_KIND.indexOf(array.elementType) != elemKind || array.length != length) {
            throw new IllegalArgumentException(array + " is not of kind " + elemKind + " and length " + length);
        }
        return (GpuArray<T>) array;
    }

    /**
     * Gives a kernel the array itself, to read and to write. Its contents are unspecified once this is closed, unless
     * the kernel returns it.
     *
     * @return the elements, with no copy
     * @throws IllegalStateException if the caller is not a kernel
     */
    public T elements() {
        Submission<?> running = WorkQueue.runningSubmission();
        if (running == null) throw new IllegalStateException("only a kernel may have the elements; use toHost");
        T open = openElements();
        running.use(this);
        return open;
    }

    /** {@return a future that is done, with a new array of the elements} */
    @SuppressWarnings("unchecked")
    public GpuFuture<T> toHost() {
        openElements();
        T copy = (T) Array.newInstance(elementType, length);
        read(copy, length);
        return Submission.completed(copy, uses.latestQueue());
    }

    /**
     * Copies the elements to the start of an array.
     *
     * @param dest where they go
     * @return {@link #length}
     * @throws IllegalArgumentException if it is too short
     * @throws IllegalStateException if the elements are not {@code int}
     */
    public int toHost(int[] dest) {
        return read(dest, dest.length);
    }

    /**
     * Copies the elements to the start of an array.
     *
     * @param dest where they go
     * @return {@link #length}
     * @throws IllegalArgumentException if it is too short
     * @throws IllegalStateException if the elements are not {@code long}
     */
    public int toHost(long[] dest) {
        return read(dest, dest.length);
    }

    /**
     * Copies the elements to the start of an array.
     *
     * @param dest where they go
     * @return {@link #length}
     * @throws IllegalArgumentException if it is too short
     * @throws IllegalStateException if the elements are not {@code float}
     */
    public int toHost(float[] dest) {
        return read(dest, dest.length);
    }

    /**
     * Copies the elements to the start of an array.
     *
     * @param dest where they go
     * @return {@link #length}
     * @throws IllegalArgumentException if it is too short
     * @throws IllegalStateException if the elements are not {@code double}
     */
    public int toHost(double[] dest) {
        return read(dest, dest.length);
    }

    /**
     * Replaces the elements with the first of an array.
     *
     * @param src where they come from
     * @return {@link #length}
     * @throws IllegalArgumentException if it is too short
     * @throws IllegalStateException if the elements are not {@code int}
     */
    public int copyFromHost(int[] src) {
        return write(src, src.length);
    }

    /**
     * Replaces the elements with the first of an array.
     *
     * @param src where they come from
     * @return {@link #length}
     * @throws IllegalArgumentException if it is too short
     * @throws IllegalStateException if the elements are not {@code long}
     */
    public int copyFromHost(long[] src) {
        return write(src, src.length);
    }

    /**
     * Replaces the elements with the first of an array.
     *
     * @param src where they come from
     * @return {@link #length}
     * @throws IllegalArgumentException if it is too short
     * @throws IllegalStateException if the elements are not {@code float}
     */
    public int copyFromHost(float[] src) {
        return write(src, src.length);
    }

    /**
     * Replaces the elements with the first of an array.
     *
     * @param src where they come from
     * @return {@link #length}
     * @throws IllegalArgumentException if it is too short
     * @throws IllegalStateException if the elements are not {@code double}
     */
    public int copyFromHost(double[] src) {
        return write(src, src.length);
    }

    /** {@return the number of elements, also after closing} */
    public int length() {
        return length;
    }

    /** {@return their type, such as {@code int.class}, also after closing} */
    public Class<?> elementType() {
        return elementType;
    }

    /** {@return whether a device has any of the elements now} */
    public boolean isResident() {
        T open = openElements();
        return Natives.ARE_BOUND && Natives.isResident(open);
    }

    /** {@return a number other than 0 that identifies this array} It is not an address. */
    public synchronized long handle() {
        openElements();
        if (handle == 0) handle = Handles.register(this);
        return handle;
    }

    /**
     * Frees the device's copy. If a queued kernel has been given the array, it still runs, and the collector frees the
     * copy afterwards. A second call does no harm.
     */
    @Override
    public void close() {
        T last = elements;
        elements = null;
        if (last != null && Natives.ARE_BOUND && uses.haveEnded() && !isShared) Natives.discard(last, true);
    }

    /** {@return its type and length, also after closing} */
    @Override
    public String toString() {
        return "GpuArray<" + elementType + "[" + length + "]>";
    }

    /** Null if no GpuArray can hold it. */
    static GpuArray<?> adopt(Object output) {
        if (output instanceof GpuArray<?> array) return array;
        Class<?> type = output != null ? output.getClass().getComponentType() : null;
        return type != null && TYPES_BY_KIND.contains(type) ? new GpuArray<>(output, true) : null;
    }

    T openElements() {
        T open = elements;
        if (open == null) throw new IllegalStateException(this + " is closed");
        return open;
    }

    void noteUse(WorkQueue queue, long ticket) {
        uses.add(queue, ticket);
    }

    void noteResult(Object result) {
        if (result == elements) isShared = true;
    }

    private static <T> GpuArray<T> snapshot(Class<T> type, T host, int length) {
        T copy = allocate(type, length);
        System.arraycopy(host, 0, copy, 0, length);
        return new GpuArray<>(copy, false);
    }

    private static <T> GpuArray<T> zeroes(Class<T> type, int length, int elementBytes) {
        if (length <= 0 || (long) length * elementBytes > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("a GpuArray cannot have " + length + " " + type.getComponentType() + "s");
        }
        return new GpuArray<>(allocate(type, length), false);
    }

    private static <T> T allocate(Class<T> type, int length) {
        try {
            if (Natives.ARE_BOUND) return type.cast(Natives.newArray(type, length));
            return type.cast(Array.newInstance(type.getComponentType(), length));
        } catch (OutOfMemoryError error) {
            throw new GpuOutOfMemoryException("the heap has no room for " + length + " elements", error);
        }
    }

    private T awaitCopyWith(Object host, int hostLength) {
        T open = openElements();
        if (host.getClass() != open.getClass()) {
            throw new IllegalStateException(this + " does not hold " + host.getClass().getComponentType() + "s");
        }
        if (hostLength < length) {
            throw new IllegalArgumentException("an array of " + hostLength + " is shorter than " + this);
        }
        uses.await();
        return open;
    }

    private int read(Object dest, int destLength) {
        T open = awaitCopyWith(dest, destLength);
        if (Natives.ARE_BOUND) Natives.fetch(open);
        System.arraycopy(open, 0, dest, 0, length);
        return length;
    }

    private int write(Object src, int srcLength) {
        T open = awaitCopyWith(src, srcLength);
        if (Natives.ARE_BOUND && src != open) Natives.discard(open, false);
        System.arraycopy(src, 0, open, 0, length);
        return length;
    }
}
