import java.util.ArrayList;
import java.util.List;

/**
 * Fills most of the heap with records of each size in turn, and keeps one in so many, so that the holes between them are
 * too small for the next size. Then it checks them, and exhausts the heap. Arguments: one in how many, and the sizes.
 */
public class ScatteredSurvivors {
    static final long HEAP = Runtime.getRuntime().maxMemory();
    static final List<byte[]> KEPT = new ArrayList<>();
    static long keptBytes;

    /** With its header and the reference to it. */
    static long footprint(int size) { return size + 24; }

    static void loadBatch(int size, int keptOneIn) {
        byte[][] batch = new byte[(int) Math.max(1, (HEAP * 6 / 10 - keptBytes) / footprint(size))][];
        for (int i = 0; i < batch.length; i++) batch[i] = new byte[size];
        for (int i = keptOneIn - 1; i < batch.length; i += keptOneIn) {
            batch[i][0] = batch[i][size - 1] = (byte) KEPT.size();
            KEPT.add(batch[i]);
            keptBytes += footprint(size);
        }
    }

    /** The most that it could hold in small records, which fit the holes. */
    static long exhaust() {
        long bytes = keptBytes;
        Object[] chain = null;
        try {
            for (; ; bytes += 80) chain = new Object[] {chain, new byte[32]};
        } catch (OutOfMemoryError expected) {
            chain = null;
            return bytes;
        }
    }

    public static void main(String[] args) {
        for (int i = 1; i < args.length; i++) loadBatch(Integer.parseInt(args[i]), Integer.parseInt(args[0]));
        for (int i = 0; i < KEPT.size(); i++) {
            byte[] record = KEPT.get(i);
            if (record[0] != (byte) i || record[record.length - 1] != (byte) i) throw new AssertionError("record " + i);
        }
        System.out.println("all batches fitted");
        long held = exhaust();
        System.out.println("exhausted near the limit: " + (held > HEAP / 2 && held < HEAP * 5 / 4));
    }
}
