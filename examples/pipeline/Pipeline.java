import craton.gpu.GpuDevice;
import craton.gpu.GpuExecutor;
import craton.gpu.GpuFuture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * The CPU makes a signal, batch by batch, and the GPU finds the peak of each after a filter. It runs twice: in turns,
 * and then with the CPU making the next batch while the GPU has this one. The figure shows both.
 *
 * <p>Usage: Pipeline [FIGURE.svg [BATCHES [SAMPLES]]]
 */
public final class Pipeline {
    static final int TAPS = 48;

    /** Each value depends on the last, so this is work for the CPU. */
    static float[] record(int batch, int samples) {
        Random noise = new Random(batch);
        float[] signal = new float[samples + TAPS];
        for (int i = 1; i < signal.length; i++) signal[i] = 0.95f * signal[i - 1] + (float) noise.nextGaussian();
        return signal;
    }

    static float[] filter(float[] signal) {
        float[] smooth = new float[signal.length - TAPS];
        for (int i = 0; i < smooth.length; i++) {
            float sum = 0;
            for (int tap = 0; tap < TAPS; tap++) sum += signal[i + tap] * (tap + 1) * (TAPS - tap);
            smooth[i] = sum;
        }
        return smooth;
    }

    static float peak(float[] signal) {
        float peak = 0;
        for (float sample : signal) peak = Math.max(peak, Math.abs(sample));
        return peak;
    }

    static List<Float> run(GpuExecutor gpu, Timeline timeline, int batches, int samples, boolean overlaps)
            throws InterruptedException {
        List<GpuFuture<Float>> futures = new ArrayList<>();
        for (int i = 0; i < batches; i++) {
            int batch = i;
            long recordingBegan = System.nanoTime();
            float[] signal = record(batch, samples);
            timeline.add(Timeline.CPU, batch, recordingBegan);

            GpuFuture<Float> future = gpu.submit(() -> {
                long began = System.nanoTime();
                float peak = peak(filter(signal)); // What filter returns stays on the device.
                timeline.add(Timeline.GPU, batch, began);
                return peak;
            });
            if (!overlaps) future.get();
            futures.add(future);
        }
        List<Float> peaks = new ArrayList<>();
        for (GpuFuture<Float> future : futures) peaks.add(future.get());
        return peaks;
    }

    public static void main(String[] args) throws InterruptedException, IOException {
        Path figure = Path.of(args.length > 0 ? args[0] : "pipeline.svg");
        int batches = args.length > 1 ? Integer.parseInt(args[1]) : 8;
        int samples = args.length > 2 ? Integer.parseInt(args[2]) : 1 << 14;
        try (GpuExecutor gpu = GpuExecutor.open()) {
            run(gpu, new Timeline("compiling"), 1, samples, false);
            Timeline inTurns = new Timeline("in turns");
            List<Float> expected = run(gpu, inTurns, batches, samples, false);
            Timeline overlapped = new Timeline("overlapped");
            boolean agree = run(gpu, overlapped, batches, samples, true).equals(expected);

            String device = gpu.device().map(GpuDevice::name).orElse("no device");
            Files.writeString(figure, Timeline.draw(device, List.of(inTurns, overlapped)));
            System.out.printf(Locale.ROOT, "%s: %.1f ms in turns, %.1f ms overlapped; the results %s; see %s%n", device,
                    inTurns.millis(), overlapped.millis(), agree ? "agree" : "differ", figure);
        }
    }
}
