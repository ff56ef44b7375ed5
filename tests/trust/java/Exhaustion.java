/** The objects that a kernel describes do not fit in the heap, once the method around it has been compiled. */
public class Exhaustion {
    record Wide(long a, long b, long c, long d, long e, long f) {}

    static int fill(Wide[] out) {
        try {
            for (int i = 0; i < out.length; i++) out[i] = new Wide(i, i, i, i, i, i);
            return 0;
        } catch (OutOfMemoryError e) {
            java.util.Arrays.fill(out, null);
            return 1;
        }
    }

    public static void main(String[] args) {
        int failures = 0;
        for (int call = 0; call < 10_000; call++) failures += fill(new Wide[call == 1 ? 100 : 3]);
        System.out.println(failures + " " + fill(new Wide[400_000]));
    }
}
