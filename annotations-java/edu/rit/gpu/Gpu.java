package edu.rit.gpu;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/**
 * A CUDA device, which loads modules and makes variables. It shares its context with the loops that the VM offloads.
 *
 * <p>A new variable's device memory is not initialised. Each method that makes one throws
 * {@link IllegalArgumentException} if a size is out of range or a struct has no valid {@code sizeof()}, and
 * {@link OutOfMemoryCudaException} if the device has no room.
 */
public class Gpu {
    /** Forgotten variables may pile up to this fraction of the device before they are looked for. */
    private static final int GARBAGE_SHARE = 32;

    final long handle;
    private final int number;
    private final String name;
    private final int major;
    private final int minor;
    private final int multiprocessors;
    private final long memoryBytes;
    private final Storage storage = bytes -> new DeviceMemory(this, bytes);
    private volatile CacheConfig cacheConfig = CacheConfig.CU_FUNC_CACHE_PREFER_NONE;

    private Gpu(int number) {
        this.number = number;
        handle = Natives.open(number);
        name = Natives.name(handle);
        long[] facts = Natives.facts(handle);
        major = (int) facts[0];
        minor = (int) facts[1];
        multiprocessors = (int) facts[2];
        memoryBytes = facts[3];
    }

    /**
     * Claims the next allowed device, for good. By default that of {@code --gpu-device} comes first. Under
     * {@code --gpu-device=assigned}, no other is allowed.
     *
     * @return the device
     * @throws GpuNotSupportedException if there is no device at all
     * @throws IllegalStateException if every allowed device has been claimed
     */
    public static Gpu gpu() {
        return new Gpu(Devices.claim());
    }

    /** {@return the number of CUDA devices, which is 0 without a driver} */
    public static int deviceCount() {
        return Devices.COUNT;
    }

    /** {@return the number of devices that {@link #gpu} may claim, or has claimed} */
    public static int allowedDeviceCount() {
        return Devices.allowedCount();
    }

    /**
     * Chooses the devices that {@link #gpu} may claim, and their order. One that has been claimed stays so.
     *
     * @param devnum their numbers, or null for the default
     * @throws IndexOutOfBoundsException if there is no device of such a number
     */
    public static void setDeviceNumbers(int[] devnum) {
        Devices.allow(devnum);
    }

    /**
     * Checks that the device is new enough.
     *
     * @param major the least compute capability's major number
     * @param minor its minor number
     * @throws GpuException if the device is older
     */
    public void ensureComputeCapability(int major, int minor) {
        if (this.major < major || this.major == major && this.minor < minor) {
            throw new GpuException("compute capability " + major + "." + minor + " is needed, but this is " + this);
        }
    }

    /** {@return the number of multiprocessors} */
    public int getMultiprocessorCount() {
        return multiprocessors;
    }

    /**
     * Sets the preference of those kernels that have none of their own.
     *
     * @param config the preference
     */
    public void setCacheConfig(CacheConfig config) {
        cacheConfig = Objects.requireNonNull(config, "config");
    }

    /** {@return the preference of those kernels that have none of their own} */
    public CacheConfig getCacheConfig() {
        return cacheConfig;
    }

    /**
     * Loads PTX, a cubin or a fatbin.
     *
     * @param name a resource of the thread's context class loader, in a folder or a jar
     * @return the module, which is unloaded once it, its kernels and its globals are all unreachable
     * @throws FileNotFoundException if there is no such resource
     * @throws IOException if it cannot be read
     * @throws InvalidImageCudaException if this device cannot run it
     */
    public Module getModule(String name) throws IOException {
        Objects.requireNonNull(name, "name");
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        if (loader == null) loader = ClassLoader.getSystemClassLoader();
        try (InputStream in = loader.getResourceAsStream(name)) {
            if (in == null) throw new FileNotFoundException("there is no module " + name + " on the class path");
            return new Module(this, name, in.readAllBytes());
        }
    }

    /**
     * {@return a new array of {@code byte}, all of it mirrored}
     *
     * @param len its length, at least 1
     */
    public GpuByteArray getByteArray(int len) {
        return getByteArray(len, len);
    }

    /**
     * {@return a new array of {@code byte}}
     *
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public GpuByteArray getByteArray(int len, int cpulen) {
        return new GpuByteArray(storage, len, cpulen);
    }

    /**
     * {@return a new matrix of {@code byte}, all of it mirrored}
     *
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     */
    public GpuByteMatrix getByteMatrix(int rows, int cols) {
        return getByteMatrix(rows, cols, rows, cols);
    }

    /**
     * {@return a new matrix of {@code byte}}
     *
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     * @param cpurows the rows of the mirror, from 0 to {@code rows}
     * @param cpucols the columns of the mirror, from 0 to {@code cols}
     */
    public GpuByteMatrix getByteMatrix(int rows, int cols, int cpurows, int cpucols) {
        return new GpuByteMatrix(storage, rows, cols, cpurows, cpucols);
    }

    /**
     * {@return a new array of {@code short}, all of it mirrored}
     *
     * @param len its length, at least 1
     */
    public GpuShortArray getShortArray(int len) {
        return getShortArray(len, len);
    }

    /**
     * {@return a new array of {@code short}}
     *
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public GpuShortArray getShortArray(int len, int cpulen) {
        return new GpuShortArray(storage, len, cpulen);
    }

    /**
     * {@return a new matrix of {@code short}, all of it mirrored}
     *
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     */
    public GpuShortMatrix getShortMatrix(int rows, int cols) {
        return getShortMatrix(rows, cols, rows, cols);
    }

    /**
     * {@return a new matrix of {@code short}}
     *
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     * @param cpurows the rows of the mirror, from 0 to {@code rows}
     * @param cpucols the columns of the mirror, from 0 to {@code cols}
     */
    public GpuShortMatrix getShortMatrix(int rows, int cols, int cpurows, int cpucols) {
        return new GpuShortMatrix(storage, rows, cols, cpurows, cpucols);
    }

    /**
     * {@return a new array of {@code int}, all of it mirrored}
     *
     * @param len its length, at least 1
     */
    public GpuIntArray getIntArray(int len) {
        return getIntArray(len, len);
    }

    /**
     * {@return a new array of {@code int}}
     *
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public GpuIntArray getIntArray(int len, int cpulen) {
        return new GpuIntArray(storage, len, cpulen);
    }

    /**
     * {@return a new matrix of {@code int}, all of it mirrored}
     *
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     */
    public GpuIntMatrix getIntMatrix(int rows, int cols) {
        return getIntMatrix(rows, cols, rows, cols);
    }

    /**
     * {@return a new matrix of {@code int}}
     *
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     * @param cpurows the rows of the mirror, from 0 to {@code rows}
     * @param cpucols the columns of the mirror, from 0 to {@code cols}
     */
    public GpuIntMatrix getIntMatrix(int rows, int cols, int cpurows, int cpucols) {
        return new GpuIntMatrix(storage, rows, cols, cpurows, cpucols);
    }

    /**
     * {@return a new array of {@code long}, all of it mirrored}
     *
     * @param len its length, at least 1
     */
    public GpuLongArray getLongArray(int len) {
        return getLongArray(len, len);
    }

    /**
     * {@return a new array of {@code long}}
     *
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public GpuLongArray getLongArray(int len, int cpulen) {
        return new GpuLongArray(storage, len, cpulen);
    }

    /**
     * {@return a new matrix of {@code long}, all of it mirrored}
     *
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     */
    public GpuLongMatrix getLongMatrix(int rows, int cols) {
        return getLongMatrix(rows, cols, rows, cols);
    }

    /**
     * {@return a new matrix of {@code long}}
     *
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     * @param cpurows the rows of the mirror, from 0 to {@code rows}
     * @param cpucols the columns of the mirror, from 0 to {@code cols}
     */
    public GpuLongMatrix getLongMatrix(int rows, int cols, int cpurows, int cpucols) {
        return new GpuLongMatrix(storage, rows, cols, cpurows, cpucols);
    }

    /**
     * {@return a new array of {@code float}, all of it mirrored}
     *
     * @param len its length, at least 1
     */
    public GpuFloatArray getFloatArray(int len) {
        return getFloatArray(len, len);
    }

    /**
     * {@return a new array of {@code float}}
     *
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public GpuFloatArray getFloatArray(int len, int cpulen) {
        return new GpuFloatArray(storage, len, cpulen);
    }

    /**
     * {@return a new matrix of {@code float}, all of it mirrored}
     *
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     */
    public GpuFloatMatrix getFloatMatrix(int rows, int cols) {
        return getFloatMatrix(rows, cols, rows, cols);
    }

    /**
     * {@return a new matrix of {@code float}}
     *
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     * @param cpurows the rows of the mirror, from 0 to {@code rows}
     * @param cpucols the columns of the mirror, from 0 to {@code cols}
     */
    public GpuFloatMatrix getFloatMatrix(int rows, int cols, int cpurows, int cpucols) {
        return new GpuFloatMatrix(storage, rows, cols, cpurows, cpucols);
    }

    /**
     * {@return a new array of {@code double}, all of it mirrored}
     *
     * @param len its length, at least 1
     */
    public GpuDoubleArray getDoubleArray(int len) {
        return getDoubleArray(len, len);
    }

    /**
     * {@return a new array of {@code double}}
     *
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public GpuDoubleArray getDoubleArray(int len, int cpulen) {
        return new GpuDoubleArray(storage, len, cpulen);
    }

    /**
     * {@return a new matrix of {@code double}, all of it mirrored}
     *
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     */
    public GpuDoubleMatrix getDoubleMatrix(int rows, int cols) {
        return getDoubleMatrix(rows, cols, rows, cols);
    }

    /**
     * {@return a new matrix of {@code double}}
     *
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     * @param cpurows the rows of the mirror, from 0 to {@code rows}
     * @param cpucols the columns of the mirror, from 0 to {@code cols}
     */
    public GpuDoubleMatrix getDoubleMatrix(int rows, int cols, int cpurows, int cpucols) {
        return new GpuDoubleMatrix(storage, rows, cols, cpurows, cpucols);
    }

    /**
     * {@return a new struct}
     *
     * @param <T> the struct's class
     * @param type that class
     */
    public <T extends Struct> GpuStructVbl<T> getStructVbl(Class<T> type) {
        Layout layout = new StructLayout<>(type);
        return new GpuStructVbl<>(storage.take(layout.size), layout);
    }

    /**
     * {@return a new array of structs, all of it mirrored}
     *
     * @param <T> the struct's class
     * @param type that class
     * @param len its length, at least 1
     */
    public <T extends Struct> GpuStructArray<T> getStructArray(Class<T> type, int len) {
        return getStructArray(type, len, len);
    }

    /**
     * {@return a new array of structs}
     *
     * @param <T> the struct's class
     * @param type that class
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public <T extends Struct> GpuStructArray<T> getStructArray(Class<T> type, int len, int cpulen) {
        return new GpuStructArray<>(new StructLayout<>(type), storage, len, cpulen);
    }

    /**
     * {@return a new matrix of structs, all of it mirrored}
     *
     * @param <T> the struct's class
     * @param type that class
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     */
    public <T extends Struct> GpuStructMatrix<T> getStructMatrix(Class<T> type, int rows, int cols) {
        return getStructMatrix(type, rows, cols, rows, cols);
    }

    /**
     * {@return a new matrix of structs}
     *
     * @param <T> the struct's class
     * @param type that class
     * @param rows its rows, at least 1
     * @param cols its columns, at least 1
     * @param cpurows the rows of the mirror, from 0 to {@code rows}
     * @param cpucols the columns of the mirror, from 0 to {@code cols}
     */
    public <T extends Struct> GpuStructMatrix<T> getStructMatrix(
            Class<T> type, int rows, int cols, int cpurows, int cpucols) {
        return new GpuStructMatrix<>(new StructLayout<>(type), storage, rows, cols, cpurows, cpucols);
    }

    /** {@return the device's number, name and compute capability} */
    @Override
    public String toString() {
        return "GPU " + number + ", " + name + ", compute capability " + major + "." + minor;
    }

    /** Call it before taking more of the device. */
    void limitGarbage() {
        Resource.limitGrowth(memoryBytes / GARBAGE_SHARE);
    }
}
