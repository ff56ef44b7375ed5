import craton.gpu.GpuExecutor;
import java.io.InputStream;
import java.util.function.IntUnaryOperator;
import java.util.function.ToLongBiFunction;
import java.util.stream.IntStream;

/** Runs the loops and the stream of a plug-in, and drops it, again and again. Its results stay in the array. */
public class KernelChurn {
    public static class Plugin implements ToLongBiFunction<int[], Integer>, IntUnaryOperator {
        static void fill(int[] values, int seed) {
            for (int i = 0; i < values.length; i++) values[i] = i * seed;
        }

        public int applyAsInt(int value) { return value + 1; }

        public long applyAsLong(int[] values, Integer seed) {
            long sum = IntStream.range(0, 300).parallel().map(each -> each * 3).sum();
            fill(values, seed);
            return sum;
        }
    }

    static final class Isolated extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    /** It outlives the plug-ins, whose code its kernels contain. */
    static void map(int[] values, IntUnaryOperator operator) {
        for (int i = 0; i < values.length; i++) values[i] = operator.applyAsInt(values[i]);
    }

    /** The same on a stream of the async API. */
    public static class Submitted {
        public static void main(String[] args) throws Exception {
            try (GpuExecutor gpu = GpuExecutor.open()) {
                gpu.submit(() -> {
                    KernelChurn.main(args);
                    return 0;
                }).get();
            }
        }
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Exception {
        byte[] bytes;
        try (InputStream in = KernelChurn.class.getResourceAsStream("KernelChurn$Plugin.class")) {
            bytes = in.readAllBytes();
        }
        int[] values = new int[1000];
        long sum = 0;
        int plugins = Integer.parseInt(args[0]);
        for (int i = 0; i < plugins; i++) {
            Object plugin = new Isolated().define(bytes).getConstructor().newInstance();
            sum += ((ToLongBiFunction<int[], Integer>) plugin).applyAsLong(values, i);
            if (i % 10 == 0) map(values, (IntUnaryOperator) plugin);
            System.gc();
        }
        System.out.println(sum + java.util.Arrays.hashCode(values));
    }
}
