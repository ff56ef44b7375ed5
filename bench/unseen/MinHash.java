// Sketches documents for near-duplicate search: for each document and seed, the least hash of any of its words.
// needs: strict
// offloads: MinHash.sketch
import java.util.Locale;
import java.util.Random;

public class MinHash {
    record Size(int documents, int words, int seeds) {}

    static void sketch(int[] text, int documents, int words, int[] seeds, int[] sketches) {
        int width = seeds.length;
        for (int document = 0; document < documents; document++) {
            for (int s = 0; s < width; s++) {
                int least = Integer.MAX_VALUE;
                for (int w = 0; w < words; w++) {
                    int hash = (text[document * words + w] ^ seeds[s]) * 0x9E3779B1;
                    hash = (hash ^ hash >>> 15) * 0x2C1B3C6D;
                    hash ^= hash >>> 13;
                    if (hash < least) {
                        least = hash;
                    }
                }
                sketches[document * width + s] = least;
            }
        }
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(23, 31, 20);
            case "cpu" -> new Size(4000, 250, 100);
            case "gpu" -> new Size(200_000, 250, 100);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(16);
        int[] text = random.ints(size.documents() * size.words(), 0, 50_000).toArray();
        int[] seeds = random.ints(size.seeds()).toArray();

        int[] sketches = {};
        for (int round = 1; round <= rounds; round++) {
            sketches = new int[size.documents() * size.seeds()];
            long start = System.nanoTime();
            sketch(text, size.documents(), size.words(), seeds, sketches);
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (int least : sketches) {
            checksum = checksum * 1_000_003 + least;
        }
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
