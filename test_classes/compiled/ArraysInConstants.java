// compiles: ArraysInConstants.read
// An array stays mutable when one of the JDK's immutable objects holds it.
import java.util.List;
import java.util.Map;
import java.util.Set;

public class ArraysInConstants {
    static final int[] COUNTS = {1};
    static final int[][] ROWS = {{1}};
    static final List<int[]> ONE = List.of(COUNTS);
    static final List<int[][]> SEVERAL = List.of(ROWS, ROWS, ROWS);
    static final Map<String, int[]> NAMED = Map.of("counts", COUNTS);
    static final Set<int[]> SINGLE = Set.of(COUNTS);

    static long read() {
        return ONE.get(0)[0] + 3L * SEVERAL.get(2)[0][0] + 5L * NAMED.get("counts")[0] + 7L * SINGLE.iterator().next()[0];
    }

    public static void main(String[] args) {
        long total = 0;
        for (int i = 0; i < 300_000; i++) {
            total += read();
            COUNTS[0]++;
            if (i % 1000 == 0) ROWS[0] = new int[] {i + 1};
        }
        System.out.println(total);
    }
}
