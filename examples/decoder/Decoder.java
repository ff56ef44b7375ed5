// A small language model in plain Java. It writes a file of 8-bit weights from a seed, maps it, and generates tokens.
// Usage: Decoder tiny|bus|cpu|gpu [ROUNDS]
// needs: default
// offloads: Decoder$Matrix.times
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;

public final class Decoder {
    private static final int HEAD = 32;

    record Shape(int width, int hidden, int blocks, int vocabulary, int tokens) {
        int rows() {
            return 2 * vocabulary + blocks * (5 * width + 2 * hidden);
        }

        int weights() {
            return width * (2 * vocabulary + blocks * (4 * width + 3 * hidden));
        }
    }

    /** A weight is a byte of the file times the scale of its row. */
    record Matrix(FloatBuffer scales, ByteBuffer bytes, int firstRow, int firstByte, int columns) {
        void times(float[] vector, float[] product) {
            for (int row = 0; row < product.length; row++) {
                int at = firstByte + row * columns;
                float sum = 0;
                for (int c = 0; c < columns; c++) sum += bytes.get(at + c) * vector[c];
                product[row] = sum * scales.get(firstRow + row);
            }
        }

        void copyRow(int row, float[] to) {
            float scale = scales.get(firstRow + row);
            for (int c = 0; c < columns; c++) to[c] = bytes.get(firstByte + row * columns + c) * scale;
        }
    }

    /** The file holds the scales of all rows, and then their bytes. */
    static final class Checkpoint {
        private final FloatBuffer scales;
        private final ByteBuffer bytes;
        private int nextRow;
        private int nextByte;

        static void write(Path file, Shape shape, long seed) throws IOException {
            SplittableRandom random = new SplittableRandom(seed);
            ByteBuffer scales = ByteBuffer.allocate(Float.BYTES * shape.rows()).order(ByteOrder.LITTLE_ENDIAN);
            double usual = 1 / (64 * Math.sqrt(shape.width));
            while (scales.hasRemaining()) scales.putFloat((float) (usual * random.nextDouble(0.5, 1.5)));
            try (OutputStream out = Files.newOutputStream(file)) {
                out.write(scales.array());
                byte[] block = new byte[1 << 16];
                for (int left = shape.weights(); left > 0; left -= block.length) {
                    random.nextBytes(block);
                    out.write(block, 0, Math.min(left, block.length));
                }
            }
        }

        Checkpoint(Path file, Shape shape) throws IOException {
            int header = Float.BYTES * shape.rows();
            try (FileChannel channel = FileChannel.open(file)) {
                ByteBuffer all = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
                scales = all.slice(0, header).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer();
                bytes = all.slice(header, shape.weights());
            }
        }

        Matrix next(int rows, int columns) {
            Matrix matrix = new Matrix(scales, bytes, nextRow, nextByte, columns);
            nextRow += rows;
            nextByte += rows * columns;
            return matrix;
        }
    }

    /** Attention and then a gated feed-forward network, each added to the residual stream. */
    final class Block {
        private final Matrix toQueryKeyValue, fromHeads, toGateAndValue, fromHidden;
        /** The query, the key and the value of each position. */
        private final float[][] history = new float[shape.tokens][3 * shape.width];

        Block(Checkpoint file) {
            toQueryKeyValue = file.next(3 * shape.width, shape.width);
            fromHeads = file.next(shape.width, shape.width);
            toGateAndValue = file.next(2 * shape.hidden, shape.width);
            fromHidden = file.next(shape.width, shape.hidden);
        }

        void apply(int position) {
            toQueryKeyValue.times(normalized(), history[position]);
            float[] heads = new float[shape.width];
            for (int head = 0; head < shape.width; head += HEAD) attend(position, head, heads);
            addToResidual(fromHeads, heads);

            float[] both = new float[2 * shape.hidden];
            toGateAndValue.times(normalized(), both);
            float[] hidden = new float[shape.hidden];
            for (int i = 0; i < hidden.length; i++) hidden[i] = Math.max(both[i], 0) * both[hidden.length + i];
            addToResidual(fromHidden, hidden);
        }

        /** A score falls with distance, each head's at its own rate, which is how the model knows positions. */
        private void attend(int position, int head, float[] heads) {
            int key = shape.width + head, value = 2 * shape.width + head;
            float total = 0;
            for (int earlier = 0; earlier <= position; earlier++) {
                float score = 0;
                for (int i = 0; i < HEAD; i++) score += history[position][head + i] * history[earlier][key + i];
                float distance = (position - earlier) / (2f + head);
                float share = (float) StrictMath.exp(score / Math.sqrt(HEAD) - distance);
                total += share;
                for (int i = 0; i < HEAD; i++) heads[head + i] += share * history[earlier][value + i];
            }
            for (int i = 0; i < HEAD; i++) heads[head + i] /= total;
        }
    }

    private final Shape shape;
    private final Matrix embedding, classifier;
    private final Block[] blocks;
    private final float[] residual;

    private Decoder(Shape shape, Checkpoint file) {
        this.shape = shape;
        embedding = file.next(shape.vocabulary, shape.width);
        blocks = new Block[shape.blocks];
        Arrays.setAll(blocks, i -> new Block(file));
        classifier = file.next(shape.vocabulary, shape.width);
        residual = new float[shape.width];
    }

    private float[] normalized() {
        double energy = 0;
        for (float each : residual) energy += each * each;
        float gain = (float) Math.sqrt(residual.length / energy);
        float[] unit = new float[residual.length];
        for (int i = 0; i < unit.length; i++) unit[i] = gain * residual[i];
        return unit;
    }

    private void addToResidual(Matrix matrix, float[] vector) {
        float[] change = new float[residual.length];
        matrix.times(vector, change);
        for (int i = 0; i < change.length; i++) residual[i] += change[i];
    }

    /** Always takes the likeliest token. */
    private int[] generate() {
        int[] tokens = new int[shape.tokens];
        float[] logits = new float[shape.vocabulary];
        for (int position = 0; position < tokens.length; position++) {
            embedding.copyRow(position == 0 ? 0 : tokens[position - 1], residual);
            for (Block block : blocks) block.apply(position);
            classifier.times(normalized(), logits);
            int likeliest = 0;
            for (int token = 1; token < logits.length; token++) {
                if (logits[token] > logits[likeliest]) likeliest = token;
            }
            tokens[position] = likeliest;
        }
        return tokens;
    }

    public static void main(String[] args) throws IOException {
        Shape shape = switch (args.length > 0 ? args[0] : "cpu") {
            case "tiny" -> new Shape(64, 96, 2, 300, 4);
            case "bus" -> new Shape(256, 256, 1, 512, 2);
            case "cpu" -> new Shape(512, 1376, 6, 16_000, 24);
            case "gpu" -> new Shape(2048, 5632, 8, 32_000, 12);
            default -> throw new IllegalArgumentException("the size is tiny, bus, cpu or gpu");
        };
        Path file = Files.createTempFile("decoder", ".weights");
        file.toFile().deleteOnExit();
        Checkpoint.write(file, shape, 17);
        Decoder decoder = new Decoder(shape, new Checkpoint(file, shape));

        int[] tokens = {};
        for (int round = 1; round <= (args.length > 1 ? Integer.parseInt(args[1]) : 3); round++) {
            long start = System.nanoTime();
            tokens = decoder.generate();
            double seconds = (System.nanoTime() - start) / 1e9;
            System.err.printf(Locale.ROOT, "round %d %.3f%n%.1f tokens a second%n", round, 1000 * seconds,
                    tokens.length / seconds);
        }
        System.out.println(Files.size(file) + " bytes of weights");
        System.out.println(Arrays.toString(tokens) + " " + Arrays.hashCode(decoder.residual));
    }
}
