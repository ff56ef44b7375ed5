import craton.gpu.GpuKernel;

/** The Java half of mixer.cpp. */
public final class Mixer {
    private Mixer() {}

    /** Fades from the first track into the second. */
    @GpuKernel
    public static void crossfade(float[] first, float[] second, float[] mix) {
        for (int i = 0; i < mix.length; i++) {
            float position = (float) i / mix.length;
            mix[i] = first[i] * (1 - position) + second[i] * position;
        }
    }
}
