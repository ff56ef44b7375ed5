import java.util.ArrayList;
import java.util.List;

/** What Mutations damages. It has no loop for damage to prolong, and is legal under any version from 49. */
public class Subject extends ArrayList<Object> implements Comparable<Subject> {
    private static final long serialVersionUID = 1;
    private static final String NAME = "subject";
    private static double total = 0.5;
    public static final long RESULT = new Subject(3).run();

    private final int seed;
    private transient Number last;

    Subject(int seed) {
        super(seed);
        this.seed = seed;
    }

    @Override
    public int compareTo(Subject other) {
        return seed - other.seed;
    }

    private static long arithmetic(int i, long l, float f, double d) {
        total += d / (f + 1) - (float) l;
        return (l << i) + (byte) (i * 77) + (f < d ? (long) f : l % 7) + (long) total;
    }

    private int choose(int key) {
        switch (key) {
            case 1: last = Integer.valueOf(key); break;
            case 2: last = Long.valueOf(key); break;
            case 3: last = key > seed ? (Number) Float.valueOf(1) : (Number) Short.valueOf((short) 9); break;
            default: return -1;
        }
        switch (last.intValue()) {
            case -100: return 4;
            case 9: return modCount++;
            default: return key;
        }
    }

    private static long arrays(int n) {
        long[][] grid = new long[2][n];
        Object[] boxes = {grid, NAME, new char[] {'x'}, null};
        grid[1][n - 1] += boxes.length;
        return ((long[][]) boxes[0])[1][n - 1]++ + (boxes[2] instanceof char[] ? ((char[]) boxes[2])[0] : 0);
    }

    private int recover(List<Object> list, int divisor) {
        try {
            list.add(NAME);
            return list.size() / divisor;
        } catch (ArithmeticException | NullPointerException e) {
            return e.getClass().getName().length();
        }
    }

    synchronized long run() {
        long sum = recover(this, 0) + recover(null, 1) + recover(this, 1) + compareTo(new Subject(1));
        return sum * 31 + arithmetic(seed, sum, 2.5f, 1e3) + choose(2) + choose(3) + choose(7) + arrays(seed);
    }
}
