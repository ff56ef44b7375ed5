import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Makes each method hot, so that the tests can read its IR. */
final class Steps {
    static final MethodHandle SAME = new MutableCallSite(MethodHandles.identity(int.class)).dynamicInvoker();
    int counted;

    static final class Cell {
        int value;
        Cell next;

        Cell(int value) {
            this.value = value;
        }

        synchronized int add(int amount) {
            return value += amount;
        }
    }

    static Object kept;
    int[] cells = new int[64];

    static int nested(int x) {
        Cell outer = new Cell(x);
        outer.next = new Cell(2);
        for (int i = 0; i < x; i++) outer.next.add(i);
        return outer.value + outer.next.value;
    }

    static int escapes(int x) {
        Cell outer = new Cell(x);
        outer.next = new Cell(2);
        kept = outer;
        return outer.next.add(x);
    }

    static long atomic(int x) {
        AtomicLong total = new AtomicLong(x);
        total.addAndGet(3);
        total.compareAndSet(5, 7);
        return total.get();
    }

    int differences(int n) {
        int sum = 0;
        for (int i = 1; i < n; i++) sum += cells[i] - cells[i - 1];
        return sum;
    }

    static int iterates(List<int[]> rows) {
        int sum = 0;
        for (int[] row : rows) sum += row.length;
        return sum;
    }

    /** The last entry to the middle loop makes no trip, and has no row. */
    static int triangle(int[][] rows, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) {
            for (int j = i + 1; j < n; j++) {
                int[] row = rows[i];
                for (int k = 0; k < row.length; k++) sum += row[k] * j;
            }
        }
        return sum;
    }

    /** Both arms use both rows, and only one reads at an offset. */
    static void branches(int[][] table, int row, int shift) {
        for (int j = 0; j < 4; j++) {
            if (j < shift) {
                table[row + 1][j] = table[row][j];
            } else {
                table[row + 1][j] = table[row][j] + table[row][j - shift];
            }
        }
    }

    static int choose(int kind) {
        return switch (kind) {
            case 0 -> 5;
            case 1 -> 3;
            default -> 9;
        };
    }

    synchronized int count() {
        return ++counted;
    }

    synchronized int reenters() {
        synchronized (this) {
            return count() + count();
        }
    }

    int size() {
        return 4;
    }

    static int relies(Steps steps, int x) throws Throwable {
        return steps.size() + (int) SAME.invokeExact(x);
    }

    static int ignores(int[] numbers, int at) {
        try {
            return 10 / numbers[at];
        } catch (ArithmeticException | ArrayIndexOutOfBoundsException e) {
            return -1;
        }
    }

    static void scale(List<Cell> cells, int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = new Cell(i).add(cells.get(i).value);
    }

    static int sumOf(Cell... both) {
        return both[0].value + both[both.length - 1].value;
    }

    static int varargs(int x) {
        byte[] low = {(byte) x};
        return sumOf(new Cell(low[0]), new Cell(2));
    }

    static int indexes(int x) {
        return new int[] {x, 2}[x & 1];
    }

    static Cell lazy;

    static int initialises(int x) {
        if (lazy == null) lazy = new Cell(x);
        return lazy.value;
    }

    static int recurs(int x) {
        if (x % 100 == 0) kept = new Cell(x);
        return x;
    }

    public static void main(String[] args) throws Throwable {
        Steps steps = new Steps();
        List<int[]> rows = new ArrayList<>(List.of(new int[1], new int[2], new int[3]));
        long total = 0;
        for (int round = 0; round < 7000; round++) {
            total += nested(round & 3) + escapes(round) + atomic(round & 3) + steps.differences(5) + iterates(rows);
        }
        for (int round = 0; round < 7000; round++) total += varargs(round) + indexes(round) + initialises(round) + recurs(round);
        int[][] two = {{1, 2}, {3}};
        for (int round = 0; round < 20_000; round++) total += triangle(two, 3);
        int[][] table = new int[2][4];
        for (int round = 0; round < 7000; round++) branches(table, 0, choose(1) - 1);
        int[] out = new int[4];
        for (int round = 0; round < 12_000; round++) total += steps.reenters() + relies(steps, round) + ignores(out, round & 7);
        scale(new ArrayList<>(List.of(new Cell(1), new Cell(2), new Cell(3), new Cell(4))), out);
        System.out.println(total + out[3]);
    }
}
