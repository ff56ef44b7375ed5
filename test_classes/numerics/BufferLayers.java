// Runs a recurrent stack of dense layers, whose weights lie in a direct FloatBuffer, over a sequence of inputs.
// needs: default
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Locale;
import java.util.Random;

public class BufferLayers {
    record Size(int width, int layers, int steps) {}

    /** Applies the layer whose rows of weights start at offset, and squashes each result into (-1, 1). */
    static void dense(FloatBuffer weights, int offset, float[] in, float[] out) {
        for (int o = 0; o < out.length; o++) {
            float sum = 0;
            for (int i = 0; i < in.length; i++) {
                sum += weights.get(offset + o * in.length + i) * in[i];
            }
            out[o] = sum / (1 + Math.abs(sum));
        }
    }

    /** Adds each input to what the last step left, and passes that through all the layers. */
    static void run(FloatBuffer weights, int layers, float[][] inputs, float[][] outputs) {
        int width = inputs[0].length;
        float[] state = new float[width];
        float[] next = new float[width];
        for (int step = 0; step < inputs.length; step++) {
            for (int i = 0; i < width; i++) {
                state[i] += inputs[step][i];
            }
            for (int layer = 0; layer < layers; layer++) {
                dense(weights, layer * width * width, state, next);
                float[] previous = state;
                state = next;
                next = previous;
            }
            System.arraycopy(state, 0, outputs[step], 0, width);
        }
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(131, 3, 11);
            case "cpu" -> new Size(1024, 3, 80);
            case "gpu" -> new Size(4096, 6, 250);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(114);
        int width = size.width();
        int count = size.layers() * width * width;
        FloatBuffer weights =
                ByteBuffer.allocateDirect(count * Float.BYTES).order(ByteOrder.nativeOrder()).asFloatBuffer();
        float spread = 6 / (float) Math.sqrt(width);
        for (int i = 0; i < count; i++) {
            weights.put(i, spread * (random.nextFloat() - 0.5f));
        }
        float[][] inputs = new float[size.steps()][width];
        for (float[] input : inputs) {
            for (int i = 0; i < width; i++) {
                input[i] = random.nextFloat() - 0.5f;
            }
        }
        float[][] outputs = new float[size.steps()][width];

        float probe = 0;
        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            run(weights, size.layers(), inputs, outputs);
            probe = outputs[0][0] + outputs[outputs.length - 1][width - 1];
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (float[] output : outputs) {
            for (float value : output) {
                checksum = checksum * 1_000_003 + Float.floatToRawIntBits(value);
            }
        }
        System.out.println("probe " + Integer.toHexString(Float.floatToRawIntBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
