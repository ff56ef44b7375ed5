// JNA: C calls, structures, and callbacks from Java's thread and from one that C started.
import com.sun.jna.*;
import com.sun.jna.ptr.LongByReference;
import java.util.Arrays;

public class NativeAccess {
    public interface Order extends Callback { int compare(Pointer first, Pointer second); }
    public interface Start extends Callback { Pointer run(Pointer argument); }

    @Structure.FieldOrder({"quotient", "remainder"})
    public static class Division extends Structure implements Structure.ByValue {
        public int quotient;
        public int remainder;
    }

    public interface C extends Library {
        int snprintf(byte[] buffer, long size, String format, Object... values);
        void qsort(int[] values, long count, long size, Order order);
        Division div(int dividend, int divisor);
        int pthread_create(LongByReference thread, Pointer attributes, Start start, Pointer argument);
        int pthread_join(long thread, Pointer result);
    }

    static native long strlen(String text);

    public static void main(String[] args) {
        C c = Native.load("c", C.class);
        byte[] text = new byte[40];
        c.snprintf(text, text.length, "%s %d %.2f", "text", 42, 0.125);
        int[] values = {3, 1, 2};
        c.qsort(values, values.length, 4, (first, second) -> first.getInt(0) - second.getInt(0));
        System.out.println(Native.toString(text) + Arrays.toString(values) + c.div(17, 5).remainder);
        LongByReference thread = new LongByReference();
        Start start = argument -> {
            System.out.println("on a C thread");
            return null;
        };
        c.pthread_create(thread, null, start, null);
        c.pthread_join(thread.getValue(), null);
        java.lang.ref.Reference.reachabilityFence(start);
        Native.register("c");
        System.out.println(strlen("direct"));
    }
}
