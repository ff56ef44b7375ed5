package edu.rit.gpu;

import java.lang.ref.Reference;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/**
 * Compiled CUDA code on a device: its kernels, and its {@code __device__} and {@code __constant__} variables.
 *
 * <p>Each method that finds a global throws {@link NotFoundCudaException} if there is none of that name. The type and
 * the length are not checked then, but a copy that would pass the global's end is an
 * {@link IndexOutOfBoundsException}.
 */
public class Module {
    /** What a module is taken to cost beside its image, since its globals may be of any size. */
    private static final long OVERHEAD_BYTES = 1 << 20;

    final Gpu gpu;
    private final String name;
    /** Null unless it was loaded from PTX. */
    private final String ptx;

    private final Resource loaded;

    Module(Gpu gpu, String name, byte[] image) {
        this.gpu = gpu;
        this.name = name;
        if (!Images.isWhole(image)) throw new InvalidImageCudaException(name + " is cut short");
        ptx = Images.isBinary(image) ? null : new String(image, StandardCharsets.ISO_8859_1);
        gpu.limitGarbage();
        loaded = new Resource(this, Natives.load(gpu.handle, name, image), image.length + OVERHEAD_BYTES);
    }

    /**
     * Finds the kernel that is named like an interface's method. Calling that method launches the kernel and waits.
     *
     * @param <K> the interface
     * @param intf an interface with one method beside those of {@link Kernel}, which says what it may be
     * @return a new proxy, with the default settings
     * @throws IllegalArgumentException if the interface is not of that kind, or does not match the kernel's parameters
     * @throws NotFoundCudaException if there is no such kernel, as when it is not {@code extern "C"}
     */
    public <K extends Kernel> K getKernel(Class<K> intf) {
        KernelMethod method = new KernelMethod(intf);
        try {
            long kernel = Natives.kernel(loaded.handle, method.name());
            Signature signature = ptx != null ? Signature.inPtx(ptx, method.name()) : null;
            if (signature == null) signature = Signature.ofPlaces(Natives.parameters(kernel));
            if (signature == null) signature = method.ownSignature();
            method.requireMatch(signature, name);
            Launcher launcher = new Launcher(this, kernel, method, signature);
            return intf.cast(Proxy.newProxyInstance(intf.getClassLoader(), new Class<?>[] {intf}, launcher));
        } catch (NotFoundCudaException e) {
            throw new NotFoundCudaException(name + " has no extern \"C\" kernel named " + method.name(), e);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /**
     * {@return a global {@code signed char}}
     *
     * @param name the global's name
     */
    public GpuByteVbl getByteVbl(String name) {
        return new GpuByteVbl(global(name));
    }

    /**
     * {@return a global array of {@code signed char}, all of it mirrored}
     *
     * @param name the global's name
     * @param len its length, at least 1
     */
    public GpuByteArray getByteArray(String name, int len) {
        return getByteArray(name, len, len);
    }

    /**
     * {@return a global array of {@code signed char}}
     *
     * @param name the global's name
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public GpuByteArray getByteArray(String name, int len, int cpulen) {
        return new GpuByteArray(storageOf(name), len, cpulen);
    }

    /**
     * {@return a global {@code short}}
     *
     * @param name the global's name
     */
    public GpuShortVbl getShortVbl(String name) {
        return new GpuShortVbl(global(name));
    }

    /**
     * {@return a global array of {@code short}, all of it mirrored}
     *
     * @param name the global's name
     * @param len its length, at least 1
     */
    public GpuShortArray getShortArray(String name, int len) {
        return getShortArray(name, len, len);
    }

    /**
     * {@return a global array of {@code short}}
     *
     * @param name the global's name
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public GpuShortArray getShortArray(String name, int len, int cpulen) {
        return new GpuShortArray(storageOf(name), len, cpulen);
    }

    /**
     * {@return a global {@code int}}
     *
     * @param name the global's name
     */
    public GpuIntVbl getIntVbl(String name) {
        return new GpuIntVbl(global(name));
    }

    /**
     * {@return a global array of {@code int}, all of it mirrored}
     *
     * @param name the global's name
     * @param len its length, at least 1
     */
    public GpuIntArray getIntArray(String name, int len) {
        return getIntArray(name, len, len);
    }

    /**
     * {@return a global array of {@code int}}
     *
     * @param name the global's name
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public GpuIntArray getIntArray(String name, int len, int cpulen) {
        return new GpuIntArray(storageOf(name), len, cpulen);
    }

    /**
     * {@return a global {@code long long}}
     *
     * @param name the global's name
     */
    public GpuLongVbl getLongVbl(String name) {
        return new GpuLongVbl(global(name));
    }

    /**
     * {@return a global array of {@code long long}, all of it mirrored}
     *
     * @param name the global's name
     * @param len its length, at least 1
     */
    public GpuLongArray getLongArray(String name, int len) {
        return getLongArray(name, len, len);
    }

    /**
     * {@return a global array of {@code long long}}
     *
     * @param name the global's name
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public GpuLongArray getLongArray(String name, int len, int cpulen) {
        return new GpuLongArray(storageOf(name), len, cpulen);
    }

    /**
     * {@return a global {@code float}}
     *
     * @param name the global's name
     */
    public GpuFloatVbl getFloatVbl(String name) {
        return new GpuFloatVbl(global(name));
    }

    /**
     * {@return a global array of {@code float}, all of it mirrored}
     *
     * @param name the global's name
     * @param len its length, at least 1
     */
    public GpuFloatArray getFloatArray(String name, int len) {
        return getFloatArray(name, len, len);
    }

    /**
     * {@return a global array of {@code float}}
     *
     * @param name the global's name
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public GpuFloatArray getFloatArray(String name, int len, int cpulen) {
        return new GpuFloatArray(storageOf(name), len, cpulen);
    }

    /**
     * {@return a global {@code double}}
     *
     * @param name the global's name
     */
    public GpuDoubleVbl getDoubleVbl(String name) {
        return new GpuDoubleVbl(global(name));
    }

    /**
     * {@return a global array of {@code double}, all of it mirrored}
     *
     * @param name the global's name
     * @param len its length, at least 1
     */
    public GpuDoubleArray getDoubleArray(String name, int len) {
        return getDoubleArray(name, len, len);
    }

    /**
     * {@return a global array of {@code double}}
     *
     * @param name the global's name
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public GpuDoubleArray getDoubleArray(String name, int len, int cpulen) {
        return new GpuDoubleArray(storageOf(name), len, cpulen);
    }

    /**
     * {@return a global struct}
     *
     * @param <T> the struct's class
     * @param name the global's name
     * @param type the struct's class
     */
    public <T extends Struct> GpuStructVbl<T> getStructVbl(String name, Class<T> type) {
        return new GpuStructVbl<>(global(name), new StructLayout<>(type));
    }

    /**
     * {@return a global array of structs, all of it mirrored}
     *
     * @param <T> the struct's class
     * @param name the global's name
     * @param type the struct's class
     * @param len its length, at least 1
     */
    public <T extends Struct> GpuStructArray<T> getStructArray(String name, Class<T> type, int len) {
        return getStructArray(name, type, len, len);
    }

    /**
     * {@return a global array of structs}
     *
     * @param <T> the struct's class
     * @param name the global's name
     * @param type the struct's class
     * @param len its length, at least 1
     * @param cpulen the length of the mirror, from 0 to {@code len}
     */
    public <T extends Struct> GpuStructArray<T> getStructArray(String name, Class<T> type, int len, int cpulen) {
        return new GpuStructArray<>(new StructLayout<>(type), storageOf(name), len, cpulen);
    }

    /** {@return the name that it was loaded by} */
    @Override
    public String toString() {
        return name;
    }

    private DeviceMemory global(String symbol) {
        try {
            long[] found = Natives.global(loaded.handle, Objects.requireNonNull(symbol, "name"));
            return new DeviceMemory(this, found[0], found[1]);
        } catch (NotFoundCudaException e) {
            throw new NotFoundCudaException(name + " has no global named " + symbol, e);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private Storage storageOf(String symbol) {
        DeviceMemory memory = global(symbol);
        return bytes -> memory;
    }
}
