// Keeps about 500 MB of records alive while it serves requests that make garbage and replace a few of them.
// The longest gap between two requests goes to stderr.
// options: -Xmx2g
// args: 12000000
// longer: 120000000
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

public class LargeLiveSet {
    record Row(long id, String name, int[] scores) {}

    static Row row(long id) { return new Row(id, "customer-" + id, new int[8]); }

    public static void main(String[] args) {
        int size = 2_500_000;
        int requests = Integer.parseInt(args[0]);
        Map<Integer, Row> table = new HashMap<>();
        for (int i = 0; i < size; i++) table.put(i, row(i));
        SplittableRandom random = new SplittableRandom(1);
        long sum = 0, longest = 0, last = System.nanoTime();
        for (int request = 0; request < requests; request++) {
            int key = random.nextInt(size);
            Row row = table.get(key);
            sum += (row.name() + ":" + request).length() + new ArrayList<>(List.of(row, row)).size();
            sum += row.scores().clone().length;
            if (request % 50 == 0) table.put(key, row(key));
            if (request % 256 == 0) {
                long now = System.nanoTime();
                longest = Math.max(longest, now - last);
                last = now;
            }
        }
        System.err.println("longest gap " + longest / 1_000_000 + " ms");
        System.out.println(sum);
    }
}
