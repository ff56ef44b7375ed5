// Compresses text with LZ77 and hash chains, expands it again, and checks that nothing changed.
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;

public class Compression {
    static final int WINDOW = 1 << 15, SHORTEST = 4, LONGEST = 127, PROBES = 16;

    static byte[] text(int length) {
        Random random = new Random(14);
        String[] words = new String[3000];
        Arrays.setAll(words, unused -> Long.toString(random.nextLong() >>> 20 + random.nextInt(36), 36));
        StringBuilder out = new StringBuilder();
        while (out.length() < length) out.append(words[random.nextInt(1 + random.nextInt(words.length))]).append(' ');
        return out.toString().getBytes(StandardCharsets.US_ASCII);
    }

    static int hash(byte[] in, int at) {
        return (in[at] | in[at + 1] << 8 | in[at + 2] << 16 | in[at + 3] << 24) * 0x9E3779B1 >>> 18;
    }

    static int matchLength(byte[] in, int earlier, int at) {
        int limit = Math.min(LONGEST, in.length - at), length = 0;
        while (length < limit && in[earlier + length] == in[at + length]) length++;
        return length;
    }

    /** An ASCII byte stands for itself. A match is its negated length, then its distance in two bytes. */
    static byte[] compress(byte[] in) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        int[] latest = new int[1 << 14], previous = new int[WINDOW];
        Arrays.fill(latest, -WINDOW);
        for (int at = 0; at < in.length; ) {
            int length = 0, distance = 0;
            int earlier = at + SHORTEST <= in.length ? latest[hash(in, at)] : -WINDOW;
            for (int probe = 0; probe < PROBES && at - earlier < WINDOW; probe++) {
                int found = matchLength(in, earlier, at);
                if (found > length) {
                    length = found;
                    distance = at - earlier;
                }
                earlier = previous[earlier % WINDOW];
            }
            if (length >= SHORTEST) {
                out.write(-length);
                out.write(distance >> 8);
                out.write(distance);
            } else {
                out.write(in[at]);
                length = 1;
            }
            for (int end = at + length; at < end; at++) {
                if (at + SHORTEST > in.length) continue;
                int slot = hash(in, at);
                previous[at % WINDOW] = latest[slot];
                latest[slot] = at;
            }
        }
        return out.toByteArray();
    }

    static byte[] expand(ByteBuffer in, int length) {
        byte[] out = new byte[length];
        for (int at = 0; in.hasRemaining(); ) {
            byte code = in.get();
            if (code >= 0) {
                out[at++] = code;
            } else {
                int distance = in.getShort();
                for (int end = at - code; at < end; at++) out[at] = out[at - distance];
            }
        }
        return out;
    }

    static long round(int length) {
        byte[] original = text(length);
        byte[] packed = compress(original);
        if (!Arrays.equals(original, expand(ByteBuffer.wrap(packed), original.length))) {
            throw new AssertionError("the text changed");
        }
        return (long) packed.length << 32 ^ Arrays.hashCode(packed);
    }

    public static void main(String[] args) {
        int length = switch (args.length > 0 ? args[0] : "") {
            case "tiny" -> 5_000;
            case "cpu" -> 4_000_000;
            default -> throw new IllegalArgumentException("usage: Compression tiny|cpu [rounds]");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        long checksum = 0;
        for (int k = 1; k <= rounds; k++) {
            long start = System.nanoTime();
            long result = round(length);
            long elapsed = System.nanoTime() - start;
            if (k > 1 && result != checksum) throw new AssertionError("round " + k + " gave another result");
            checksum = result;
            System.err.println("round " + k + " " + BigDecimal.valueOf(elapsed, 6).toPlainString());
        }
        System.out.println(checksum);
    }
}
