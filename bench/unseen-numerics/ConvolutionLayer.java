// Passes an image through a padded convolution layer with a rectifier, and then through max pooling.
// needs: default
import java.util.Locale;
import java.util.Random;

public class ConvolutionLayer {
    record Size(int side, int inChannels, int outChannels) {}

    static final int KERNEL = 3;

    static float[][][] convolve(float[][][] input, float[][][][] filters, float[] bias) {
        int height = input[0].length;
        int width = input[0][0].length;
        int pad = KERNEL / 2;
        float[][][] output = new float[filters.length][height][width];
        for (int out = 0; out < filters.length; out++) {
            for (int y = 0; y < height; y++) {
                for (int x = 0; x < width; x++) {
                    float sum = bias[out];
                    for (int in = 0; in < input.length; in++) {
                        for (int ky = 0; ky < KERNEL; ky++) {
                            for (int kx = 0; kx < KERNEL; kx++) {
                                int iy = y + ky - pad;
                                int ix = x + kx - pad;
                                if (iy >= 0 && iy < height && ix >= 0 && ix < width) {
                                    sum += input[in][iy][ix] * filters[out][in][ky][kx];
                                }
                            }
                        }
                    }
                    output[out][y][x] = Math.max(0, sum);
                }
            }
        }
        return output;
    }

    static float[][][] pool(float[][][] input) {
        float[][][] output = new float[input.length][input[0].length / 2][input[0][0].length / 2];
        for (int c = 0; c < output.length; c++) {
            for (int y = 0; y < output[c].length; y++) {
                for (int x = 0; x < output[c][y].length; x++) {
                    float top = Math.max(input[c][2 * y][2 * x], input[c][2 * y][2 * x + 1]);
                    float bottom = Math.max(input[c][2 * y + 1][2 * x], input[c][2 * y + 1][2 * x + 1]);
                    output[c][y][x] = Math.max(top, bottom);
                }
            }
        }
        return output;
    }

    static float[][][] randomTensor(Random random, int channels, int side) {
        float[][][] tensor = new float[channels][side][side];
        for (float[][] plane : tensor) {
            for (float[] row : plane) {
                for (int x = 0; x < side; x++) {
                    row[x] = random.nextFloat() - 0.5f;
                }
            }
        }
        return tensor;
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(10, 3, 4);
            case "cpu" -> new Size(64, 32, 48);
            case "gpu" -> new Size(448, 128, 128);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(208);
        float[][][] image = randomTensor(random, size.inChannels(), size.side());
        float[][][][] filters = new float[size.outChannels()][][][];
        float[] bias = new float[filters.length];
        for (int out = 0; out < filters.length; out++) {
            filters[out] = randomTensor(random, size.inChannels(), KERNEL);
            bias[out] = random.nextFloat();
        }
        float[][][] features = {};

        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            features = pool(convolve(image, filters, bias));
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (float[][] plane : features) {
            for (float[] row : plane) {
                for (float value : row) {
                    checksum = checksum * 1_000_003 + Float.floatToRawIntBits(value);
                }
            }
        }
        double probe = features[0][1][1];
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
