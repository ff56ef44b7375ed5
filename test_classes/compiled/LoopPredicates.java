// compiles: LoopPredicates.product LoopPredicates.eliminate LoopPredicates.shortest LoopPredicates.strided
// Checks that compiled code makes once, ahead of a loop, must still throw where Java does, after the same stores.
import java.util.Arrays;
import java.util.function.IntSupplier;

public class LoopPredicates {
    static final int N = 40;

    static class Grid {
        int[] cells = new int[N * N];
        int width = N;

        int get(int row, int column) {
            return cells[row * width + column];
        }
    }

    static class Mirror extends Grid {
        @Override
        int get(int row, int column) {
            return -cells[column];
        }
    }

    static int product(int[][] a, int[][] b, int[][] c) {
        for (int i = 0; i < N; i++) {
            int[] out = c[i];
            for (int k = 0; k < N; k++) {
                int factor = a[i][k];
                int[] in = b[k];
                for (int j = 0; j < N; j++) out[j] += factor * in[j];
            }
        }
        return 0;
    }

    static int eliminate(int[][] a, int[][] b) {
        for (int k = 0; k < N; k++)
            for (int i = k + 1; i < N; i++)
                for (int j = N - 1; j > k; j--) a[i][j] -= b[k][j - 1] * 3 + b[i - 1][N - j];
        return 0;
    }

    static int shortest(int[][] d) {
        for (int k = 0; k < N; k++)
            for (int i = 0; i < N; i++)
                for (int j = 0; j <= N - 1; j++)
                    if (d[i][k] + d[k][j] < d[i][j]) d[i][j] = d[i][k] + d[k][j];
        return 0;
    }

    static int strided(int[] a, int from, int to, int scale, int offset) {
        int trips = 0;
        for (int i = from; i <= to; i += 3) a[i * scale + offset] += ++trips;
        return trips;
    }

    // The arms share some checks. Each also has one of its own, and the second stores before it reads.
    static int arms(int[][] a, int row, int shift, int other) {
        for (int j = 0; j < N; j++) {
            if (j < shift) {
                a[row + 1][j] = a[row][j] + a[other][j];
            } else {
                a[row + 1][j] = a[row][j - shift] + 1;
                a[row][j] += a[row + 1][j];
            }
        }
        return 0;
    }

    // A counter that passes its bound by wrapping goes on.
    static int wrapping(int[] a, int from, int to) {
        int trips = 0;
        for (int i = from; i >= to; i -= 2) a[from - i] = ++trips;
        return trips;
    }

    static int replacesRow(int[][] rows, int[] other, int when) {
        for (int j = 0; j < N; j++) {
            rows[0][j] += j;
            rows[j == when ? 0 : 1] = other;
        }
        return 0;
    }

    static int movesBound(int[] a, int[] limits) {
        int j = 0;
        for (; j < limits[0]; j++) {
            a[j + limits[1]] = j;
            limits[0] += limits[2];
            limits[1] += limits[3];
        }
        return j;
    }

    static int column(Grid grid, int rows) {
        int sum = 0;
        for (int i = 0; i < rows; i++) sum += grid.get(i, 1) + i;
        return sum;
    }

    static int casts(Object[] rows, int count) {
        int sum = 0;
        for (int j = 0; j < count; j++) sum += ((CharSequence[][]) rows)[0][j].length();
        return sum;
    }

    static int[][] matrix(int seed) {
        int[][] rows = new int[N][N];
        for (int[] row : rows) {
            for (int j = 0; j < N; j++) row[j] = (seed = seed * 1103515245 + 12345) >>> 22;
        }
        return rows;
    }

    static int[][] damaged(int how) {
        int[][] rows = matrix(how);
        switch (how) {
            case 1 -> rows[N / 2] = null;
            case 2 -> rows[N / 2] = Arrays.copyOf(rows[0], N - 1);
            case 3 -> rows[N / 2] = new int[0];
            case 4 -> Arrays.setAll(rows, i -> Arrays.copyOf(rows[i], N + 20 - i));
            case 5 -> Arrays.fill(rows, 5, 30, rows[7]);
            case 6 -> {
                return Arrays.copyOf(rows, N - 3);
            }
            default -> { }
        }
        return rows;
    }

    static void show(String name, IntSupplier loop, Object... written) {
        String outcome;
        try {
            outcome = "gives " + loop.getAsInt();
        } catch (ArrayIndexOutOfBoundsException e) {
            outcome = e.getMessage();
        } catch (NullPointerException | ClassCastException e) {
            outcome = e.getClass().getName();
        }
        System.out.println(name + ": " + outcome + ", leaves " + Arrays.deepHashCode(written));
    }

    static void nests() {
        for (int i = 0; i < 12; i++) {
            product(matrix(1), matrix(2), matrix(3));
            eliminate(matrix(4), matrix(5));
            shortest(matrix(6));
        }
        for (int how = 0; how <= 6; how++) {
            int[][] a = damaged(how);
            int[][] b = matrix(9);
            show("product from " + how, () -> product(b, a, b), a, b);
            show("product into " + how, () -> product(b, a, a), a, b);
            show("eliminate from " + how, () -> eliminate(b, a), a, b);
            show("eliminate in place " + how, () -> eliminate(a, a), a, b);
            show("shortest " + how, () -> shortest(a), a, b);
        }
    }

    static void singleLoops() {
        int[] a = new int[N];
        Grid grid = new Grid();
        String[][] words = {{"a", "bc", "def"}};
        for (int i = 0; i < 8000; i++) {
            strided(a, 0, 9, 2, 1);
            wrapping(a, 9, 0);
            replacesRow(new int[][] {a, a}, a, i % 80);
            movesBound(a, new int[] {9, 1, 0, 0});
            column(grid, 9);
            casts(words, 3);
        }
        int max = Integer.MAX_VALUE;
        int min = Integer.MIN_VALUE;
        int[][] ranges = {{0, 41, 1, 0}, {0, 42, 1, 0}, {-1, 9, 1, 0}, {0, 39, -1, 39}, {0, 42, -1, 39}, {9, 0, 1, 99},
            {0, 12, 1 << 30, 0}, {0, 9, 1431655766, 0}, {max - 9, max, 1, 9 - max}, {max - 9, max - 3, 1, 9 - max},
            {min, max - 3, 1, min}};
        for (int[] r : ranges) show("strided " + Arrays.toString(r), () -> strided(a, r[0], r[1], r[2], r[3]), a);
        show("no trips over null", () -> strided(null, 1, 0, 1, 0));
        for (int to = min; to < min + 3; to++) {
            int bound = to;
            show("wrapping to " + to, () -> wrapping(a, min + 9, bound), a);
        }
        int[] small = new int[N / 2];
        show("shorter row", () -> replacesRow(new int[][] {a, a}, small, 5), a, small);
        show("null row", () -> replacesRow(new int[][] {a, a}, null, 5), a);
        show("longer row", () -> replacesRow(new int[][] {small, a}, a, 5), a, small);
        show("bound grows", () -> movesBound(a, new int[] {9, 1, 1, 0}), a);
        show("offset grows", () -> movesBound(a, new int[] {9, 1, 0, 7}), a);
        show("bound shrinks", () -> movesBound(a, new int[] {60, 1, -1, 0}), a);
        show("past the grid", () -> column(grid, N + 1));
        show("another class", () -> column(new Mirror(), N + 1));
        show("no rows", () -> casts(new Object[] {1L << 40}, 3));
        show("no trips over no rows", () -> casts(new Object[] {"row"}, 0));
    }

    static void branches() {
        for (int i = 0; i < 8000; i++) arms(new int[3][N], 0, 9, 2);
        int[][] a = {new int[N], new int[N], new int[N / 2], null};
        show("arm not taken", () -> arms(a, 0, 0, 3), a[0], a[1]);
        show("null row in an arm", () -> arms(a, 0, 9, 3), a[0], a[1]);
        show("offset past the row", () -> arms(a, 0, -3, 0), a[0], a[1]);
        show("short row in both arms", () -> arms(a, 1, 9, 0), a[1], a[2]);
        show("null row in both arms", () -> arms(a, 2, 9, 0), a[2]);
    }

    public static void main(String[] args) {
        nests();
        singleLoops();
        branches();
    }
}
