// compiles: InlinedFrames.outer InlinedFrames.descend InlinedFrames.manyArguments
// Stack traces, stack walks and overflows see compiled and inlined frames as they would see interpreted ones.
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

public class InlinedFrames {
    static final IntFunction<Object> THROUGH_LAMBDA = i -> inner(i);
    static int depth;

    static Object inner(int i) {
        if (i % 1000 == 0) return Arrays.toString(new Throwable().getStackTrace());
        if (i % 1000 == 1) {
            return StackWalker.getInstance()
                    .walk(frames -> frames.map(f -> f.getMethodName() + "@" + f.getByteCodeIndex()).collect(Collectors.joining(" ")));
        }
        return i > 30_000 ? 1 / (i - i) : "";
    }

    static Object middle(int i) {
        return THROUGH_LAMBDA.apply(i);
    }

    static Object outer(int i) {
        return middle(i);
    }

    static int descend(int limit, Object lock) {
        synchronized (lock) {
            depth++;
            try {
                return limit == 0 ? 0 : descend(limit - 1, lock) + 1;
            } finally {
                depth--;
            }
        }
    }

    static double manyArguments(int n, long a, float b, double c, Object d, byte e, long f, char g, double h, boolean z) {
        if (n == 0) return a + b + c + d.toString().length() + e + f + g + h + (z ? 1 : 0);
        return manyArguments(n - 1, f, b * 0.5f, h, d, (byte) (e + 100), a + n, (char) (g - 1), c + 1, !z);
    }

    public static void main(String[] args) {
        for (int i = 0; i < 30_000; i++) {
            Object seen = outer(i);
            if (i < 2 || i / 2 == 14_500) System.out.println(seen);
        }
        try {
            outer(30_002);
        } catch (ArithmeticException e) {
            System.out.println(Arrays.toString(e.getStackTrace()));
        }

        Object lock = new Object();
        for (int i = 0; i < 1000; i++) descend(20, lock);
        for (int attempt = 0; attempt < 3; attempt++) {
            try {
                descend(Integer.MAX_VALUE, lock);
            } catch (StackOverflowError e) {
                System.out.println("overflow: " + e.getStackTrace().length + " " + depth + " " + Thread.holdsLock(lock));
            }
        }

        double sum = 0;
        for (int i = 0; i < 3000; i++) sum += manyArguments(9, i, 3.5f, 0.25, "text", (byte) i, -i, '\3', 1e10, true);
        System.out.println(sum);
    }
}
