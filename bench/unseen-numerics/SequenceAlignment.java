// Scores the best local alignment of each of several reads against a gene, as Smith and Waterman do.
// needs: default
import java.util.Locale;
import java.util.Random;

public class SequenceAlignment {
    record Size(int geneLength, int readLength, int reads) {}

    static final int MATCH = 2;
    static final int MISMATCH = -1;
    static final int GAP = -2;

    static int align(String read, String gene) {
        int[][] score = new int[read.length() + 1][gene.length() + 1];
        int best = 0;
        for (int i = 1; i <= read.length(); i++) {
            for (int j = 1; j <= gene.length(); j++) {
                int diagonal = score[i - 1][j - 1] + (read.charAt(i - 1) == gene.charAt(j - 1) ? MATCH : MISMATCH);
                int up = score[i - 1][j] + GAP;
                int left = score[i][j - 1] + GAP;
                score[i][j] = Math.max(0, Math.max(diagonal, Math.max(up, left)));
                if (score[i][j] > best) {
                    best = score[i][j];
                }
            }
        }
        return best;
    }

    static char randomBase(Random random) {
        return "ACGT".charAt(random.nextInt(4));
    }

    /** A piece of the gene with some bases changed and some dropped. */
    static String sample(Random random, String gene, int length) {
        StringBuilder read = new StringBuilder();
        for (int at = random.nextInt(gene.length() - length); read.length() < length; at++) {
            if (random.nextInt(20) > 0) {
                read.append(random.nextInt(8) == 0 ? randomBase(random) : gene.charAt(at % gene.length()));
            }
        }
        return read.toString();
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(83, 31, 2);
            case "cpu" -> new Size(3000, 800, 9);
            case "gpu" -> new Size(30_000, 10_000, 14);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(204);
        StringBuilder bases = new StringBuilder();
        while (bases.length() < size.geneLength()) {
            bases.append(randomBase(random));
        }
        String gene = bases.toString();
        String[] reads = new String[size.reads()];
        for (int r = 0; r < reads.length; r++) {
            reads[r] = sample(random, gene, size.readLength());
        }
        int[] scores = new int[reads.length];

        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            for (int r = 0; r < reads.length; r++) {
                scores[r] = align(reads[r], gene);
            }
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (int score : scores) {
            checksum = checksum * 1_000_003 + score;
        }
        double probe = scores[0];
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
