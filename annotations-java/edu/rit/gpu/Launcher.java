package edu.rit.gpu;

import java.lang.ref.Reference;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;

/** What is behind a kernel's proxy: its settings, and the packing of its arguments. */
final class Launcher implements InvocationHandler {
    // Where each setting is in the shape.
    private static final int GRID = 0;
    private static final int BLOCK = 3;
    private static final int SHARED_BYTES = 6;

    private final Module module;
    private final long kernel;
    private final KernelMethod method;
    private final int[] offsets;
    private final int bytes;
    /** As {@link Natives#launch} takes them. */
    private final int[] arrayPlaces;

    private final int[] shape = {1, 1, 1, 1, 1, 1, 0};
    private CacheConfig cacheConfig = CacheConfig.CU_FUNC_CACHE_PREFER_NONE;

    Launcher(Module module, long kernel, KernelMethod method, Signature signature) {
        this.module = module;
        this.kernel = kernel;
        this.method = method;
        bytes = signature.bytes();
        offsets = new int[method.types.length];
        int[] places = new int[offsets.length];
        int arrays = 0;
        for (int i = 0; i < offsets.length; i++) {
            offsets[i] = signature.parameters.get(i).offset();
            int word = offsets[i] / Long.BYTES;
            if (method.types[i] == KernelMethod.Type.ARRAY) places[arrays++] = method.isReadOnly(i) ? ~word : word;
        }
        arrayPlaces = Arrays.copyOf(places, arrays);
    }

    @Override
    public Object invoke(Object proxy, Method called, Object[] arguments) {
        Class<?> owner = called.getDeclaringClass();
        if (owner == Object.class) return answerAsObject(proxy, called.getName(), arguments);
        if (owner == Kernel.class) {
            set(called.getName(), arguments);
        } else {
            launch(arguments);
        }
        return null;
    }

    private Object answerAsObject(Object proxy, String name, Object[] arguments) {
        return switch (name) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            default -> method + " in " + module;
        };
    }

    private void set(String setter, Object[] arguments) {
        switch (setter) {
            case "setGridDim" -> setSizes(GRID, setter, arguments);
            case "setBlockDim" -> setSizes(BLOCK, setter, arguments);
            case "setCacheConfig" -> cacheConfig = (CacheConfig) Objects.requireNonNull(arguments[0], "config");
            default -> shape[SHARED_BYTES] = atLeast(0, setter, arguments[0]);
        }
    }

    private void setSizes(int first, String setter, Object[] arguments) {
        int[] sizes = {1, 1, 1};
        for (int i = 0; i < arguments.length; i++) sizes[i] = atLeast(1, setter, arguments[i]);
        System.arraycopy(sizes, 0, shape, first, sizes.length);
    }

    private static int atLeast(int least, String setter, Object argument) {
        int size = (Integer) argument;
        if (size >= least) return size;
        throw new IllegalArgumentException(setter + " was given " + size + ", but the least is " + least);
    }

    private void launch(Object[] arguments) {
        long[] words = new long[(bytes + Long.BYTES - 1) / Long.BYTES];
        Object[] arrays = arrayPlaces.length > 0 ? new Object[arrayPlaces.length] : null;
        for (int i = 0, array = 0; i < offsets.length; i++) {
            if (arguments[i] == null) throw new NullPointerException(describe(i) + " is null");
            if (method.types[i] == KernelMethod.Type.ARRAY) {
                arrays[array++] = arguments[i];
            } else {
                // Each is aligned to its size, so it lies within one word.
                words[offsets[i] / Long.BYTES] |= bitsOf(i, arguments[i]) << offsets[i] % Long.BYTES * Byte.SIZE;
            }
        }
        int cache = (cacheConfig.value != 0 ? cacheConfig : module.gpu.getCacheConfig()).value;
        try {
            Natives.launch(kernel, shape, cache, words, bytes, arrays, arrayPlaces);
        } catch (OutOfMemoryCudaException e) {
            Resource.releaseForgotten();
            Natives.launch(kernel, shape, cache, words, bytes, arrays, arrayPlaces);
        } finally {
            Reference.reachabilityFence(arguments);
            Reference.reachabilityFence(module);
        }
    }

    private long bitsOf(int index, Object argument) {
        return switch (method.types[index]) {
            case BOOLEAN -> (Boolean) argument ? 1 : 0;
            case BYTE -> Byte.toUnsignedLong((Byte) argument);
            case CHAR -> (Character) argument;
            case SHORT -> Short.toUnsignedLong((Short) argument);
            case INT -> Integer.toUnsignedLong((Integer) argument);
            case LONG -> (Long) argument;
            case FLOAT -> Integer.toUnsignedLong(Float.floatToRawIntBits((Float) argument));
            case DOUBLE -> Double.doubleToRawLongBits((Double) argument);
            default -> addressOf(index, ((GpuVbl) argument).memory);
        };
    }

    private long addressOf(int index, DeviceMemory memory) {
        if (memory.gpu != module.gpu) throw new IllegalArgumentException(describe(index) + " is on another GPU");
        return memory.address();
    }

    private String describe(int index) {
        return "argument " + (index + 1) + " of " + method;
    }
}
