import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Keeps chains of old records in a large array, in small ones and in a static field, and moves their tails about, so that
 * a concurrent marker keeps finding that what it has yet to see has gone behind it. Arguments: megabytes, steps.
 */
public class OldGraph {
    static final int PAYLOAD_LONGS = 56;

    static final class Link {
        final long[] payload = new long[PAYLOAD_LONGS];
        final WeakReference<long[]> weak = new WeakReference<>(payload);
        Link next;

        Link(long stamp, Link next) {
            payload[0] = payload[PAYLOAD_LONGS - 1] = stamp;
            this.next = next;
        }

        long stamp() {
            if (payload[0] != payload[PAYLOAD_LONGS - 1] || weak.get() != payload) throw new AssertionError("overwritten");
            return payload[0];
        }
    }

    static Link inHand;

    public static void main(String[] args) {
        int chains = Integer.parseInt(args[0]) * 800;
        int steps = Integer.parseInt(args[1]);
        Link[] large = new Link[150_000];
        Link[][] small = new Link[chains / 100][100];
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < chains; i++) small[i / 100][i % 100] = new Link(i, new Link(-i, null));
        List<WeakReference<Link>> dropped = new ArrayList<>();
        long sum = 0;
        for (int step = 0; step < steps; step++) {
            Link[] row = small[random.nextInt(small.length)];
            int column = random.nextInt(row.length);
            Link head = row[column];
            int slot = random.nextInt(1000) * 150;
            Link taken = head.next;
            head.next = inHand;
            inHand = large[slot];
            large[slot] = taken;
            sum = sum * 31 + head.stamp() + (taken != null ? taken.stamp() : 0);
            if (step % 2 == 0) row[column] = new Link(step, head.next);
            if (step % 2 == 0 && step < 2000) dropped.add(new WeakReference<>(head));
        }
        for (Link[] row : small) {
            for (Link head : row) sum += head.stamp() + (head.next != null ? head.next.stamp() : 0);
        }
        System.out.println("sum " + sum);
        System.err.println("old garbage has gone: " + (dropped.stream().filter(each -> each.refersTo(null)).count() > 900));
    }
}
