import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicInteger;

/** What the tests of the C++ API call. */
public class Guest {
    public static final int LIMIT = 7;
    public static String label = "none";
    public static final AtomicInteger COUNTER = new AtomicInteger();

    public long total;
    private Object attachment;

    public Guest() {}

    public Guest(long total) {
        this.total = total;
    }

    public long add(int amount) {
        return total += amount;
    }

    public String kind() {
        return "guest " + attachment;
    }

    public static final class Special extends Guest {
        @Override
        public String kind() {
            return "special";
        }
    }

    public static String pick(int value) { return "int"; }
    public static String pick(long value) { return "long"; }
    public static String pick(double value) { return "double"; }
    public static String pick(Object value) { return "Object"; }
    public static String pick(CharSequence value) { return "CharSequence"; }
    public static String pick(int[] value) { return "int[]"; }
    public static String pick(String first, int... rest) { return "varargs " + rest.length; }

    public static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d) {
        return z + " " + b + " " + c + " " + s + " " + i + " " + j + " " + f + " " + d;
    }

    public static void scale(float[] values, float factor) {
        for (int i = 0; i < values.length; i++) {
            values[i] *= factor;
        }
    }

    public static float halve(float value) {
        return value / 2;
    }

    static native void meddle();

    /** A subnormal operand and result, a rounding, and an invalid operation. */
    static String arithmetic(double tiny, double one) {
        return tiny * 2 + " " + one / 3 + " " + (one - one) / (one - one);
    }

    static String arithmeticEverywhere(double tiny, double one) throws InterruptedException {
        String[] results = {arithmetic(tiny, one), null, null};
        meddle();
        results[1] = arithmetic(tiny, one);
        Thread thread = new Thread(() -> results[2] = arithmetic(tiny, one));
        thread.start();
        thread.join();
        return String.join("; ", results);
    }

    public static int[][] transpose(int[][] rows) {
        int[][] columns = new int[rows[0].length][rows.length];
        for (int i = 0; i < rows.length; i++) {
            for (int j = 0; j < columns.length; j++) {
                columns[j][i] = rows[i][j];
            }
        }
        return columns;
    }

    public static void fail() {
        throw new IllegalStateException("outer \u00e9", new IOException("inner"));
    }

    public static void failToSayWhy() {
        throw new Mute();
    }

    private static final class Mute extends RuntimeException {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            throw new UnsupportedOperationException();
        }
    }

    public static boolean isCollected(WeakReference<?> reference) {
        System.gc();
        return reference.get() == null;
    }

    public static void exitAndSwallow(int status) {
        try {
            System.exit(status);
        } catch (Throwable ignored) {
            label = "swallowed";
        }
    }

    public static void exitOnAnotherThread(int status) throws InterruptedException {
        Thread thread = new Thread(() -> System.exit(status));
        thread.start();
        thread.join();
    }

    public static void leaveWorkBehind() {
        Thread main = Thread.currentThread();
        new Thread(() -> {
            try {
                main.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            System.err.print("worker;");
        }).start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.err.print("hook;")));
    }

    public static native String mixed(boolean z, byte b, char c, short s, int i, long j, float f, double d);
    public static native float half(float value);
    public static native byte negate(byte value);
    public static native void callback();
    public static native CharSequence mistyped();
    public native long weigh(double[] values, String unit);

    public static String catchFromCallback() {
        try {
            callback();
            return "nothing";
        } catch (RuntimeException e) {
            return e.toString();
        }
    }

    public static String overflowThroughCallback() throws InterruptedException {
        String[] outcome = {"nothing"};
        Thread thread = new Thread(null, () -> {
            try {
                callback();
            } catch (StackOverflowError e) {
                outcome[0] = "overflow";
            }
        }, "shallow", 1);
        thread.start();
        thread.join();
        return outcome[0];
    }

    public static void main(String[] arguments) {
        if (arguments.length == 0) {
            fail();
        }
        label = String.join("+", arguments);
    }
}
