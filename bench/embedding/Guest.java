import java.nio.FloatBuffer;

/** What embedding-bench calls. */
public final class Guest {
    private Guest() {}

    static int add(int a, int b) {
        return a + b;
    }

    static void scaleArray(float[] x, float[] y) {
        for (int i = 0; i < y.length; i++) y[i] = y[i] * 0.5f + x[i];
    }

    static void scaleBuffer(FloatBuffer x, FloatBuffer y) {
        for (int i = 0; i < y.limit(); i++) y.put(i, y.get(i) * 0.5f + x.get(i));
    }

    static void hornerArray(float[] x, float[] y) {
        for (int i = 0; i < y.length; i++) y[i] = horner(x[i]);
    }

    static void hornerBuffer(FloatBuffer x, FloatBuffer y) {
        for (int i = 0; i < y.limit(); i++) y.put(i, horner(x.get(i)));
    }

    private static float horner(float x) {
        return ((((x * 0.2f + 0.25f) * x + 0.3f) * x + 0.5f) * x + 1) / (x * x + 2);
    }
}
