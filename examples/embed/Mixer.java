import java.nio.FloatBuffer;

/** The Java half of mixer.cpp. */
public final class Mixer {
    private static FloatBuffer latestMix;

    private Mixer() {}

    /** Fades from the first track into the second. */
    public static void crossfade(FloatBuffer first, float[] second, FloatBuffer mix) {
        for (int i = 0; i < second.length; i++) {
            float position = (float) i / second.length;
            mix.put(i, first.get(i) * (1 - position) + second[i] * position);
        }
        latestMix = mix;
    }

    public static float sampleOfLatestMix(int index) {
        return latestMix.get(index);
    }
}
