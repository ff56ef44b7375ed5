// System.arraycopy and clone inside loops: between rows, within one array, through scratch arrays, and failing.
// needs: auto
// offloads: ArrayCopies.pack ArrayCopies.unpack ArrayCopies.slide ArrayCopies.sortedMedians ArrayCopies.windows
// offloads: ArrayCopies.untyped
import java.util.Arrays;

public class ArrayCopies {
    static final int N = 300;

    static void pack(double[][] rows, double[] flat, int width) {
        for (int i = 0; i < rows.length; i++) System.arraycopy(rows[i], 0, flat, i * width, width);
    }

    static void unpack(double[] flat, double[][] rows, int width, int count) {
        for (int i = 0; i < rows.length; i++) System.arraycopy(flat, i * width, rows[i], 1, count);
    }

    // Upward, the two ranges overlap so that a forward loop would smear the first element.
    static void slide(int[][] rows, int from, int to, int count) {
        for (int[] row : rows) System.arraycopy(row, from, row, to, count);
    }

    static void blocks(int[] from, int[] to, int shift) {
        for (int i = 0; i < N; i++) System.arraycopy(from, 8 * i, to, 8 * i + shift, 6);
    }

    static void sortedMedians(int[][] rows, int[] out) {
        for (int i = 0; i < rows.length; i++) {
            int[] copy = rows[i].clone();
            for (int pass = 0; pass < copy.length; pass++) {
                for (int j = 1; j < copy.length; j++) {
                    int low = Math.min(copy[j - 1], copy[j]);
                    copy[j] = Math.max(copy[j - 1], copy[j]);
                    copy[j - 1] = low;
                }
            }
            out[i] = copy[copy.length / 2];
        }
    }

    static void windows(byte[] text, int[] out) {
        for (int i = 0; i < out.length; i++) {
            byte[] window = new byte[4];
            System.arraycopy(text, i, window, 1, 3);
            out[i] = window[0] + 3 * window[1] + 5 * window[2] + 7 * window[3];
        }
    }

    static void untyped(Object from, Object to) {
        for (int i = 0; i < N; i++) System.arraycopy(from, N - 1 - i, to, i, 1);
    }

    static int[] numbers(int n, int seed) {
        int[] values = new int[n];
        for (int i = 0; i < n; i++) values[i] = seed = seed * 1103515245 + 12345;
        return values;
    }

    static void attempt(String name, Runnable action, Object... results) {
        String ending = "ok";
        try {
            action.run();
        } catch (RuntimeException e) {
            ending = e.getClass().getName();
        }
        System.out.println(name + " " + ending + " " + Arrays.deepHashCode(results));
    }

    public static void main(String[] args) {
        double[] flat = Arrays.stream(numbers(N * 9, 1)).asDoubleStream().toArray();
        double[][] rows = new double[N][10];
        attempt("unpack", () -> unpack(flat, rows, 9, 9), (Object) rows);
        attempt("pack", () -> pack(rows, flat, 9), flat);
        attempt("negative count", () -> unpack(flat, rows, 9, -1), (Object) rows);
        attempt("nothing, from beyond the end", () -> unpack(flat, rows, 10, 0), (Object) rows);
        rows[200] = new double[5];
        attempt("short row", () -> unpack(flat, rows, 8, 8), (Object) rows);
        rows[200] = rows[100];
        attempt("shared row", () -> unpack(flat, rows, 7, 7), (Object) rows);
        rows[200] = flat;
        attempt("the source as a row", () -> unpack(flat, rows, 6, 6), (Object) rows);
        rows[200] = null;
        attempt("null row", () -> pack(rows, flat, 3), flat);

        int[][] table = new int[N][];
        Arrays.setAll(table, i -> numbers(8 + i % 3, i));
        int[] out = new int[N];
        attempt("medians", () -> sortedMedians(table, out), out, table);
        attempt("down", () -> slide(table, 2, 0, 6), (Object) table);
        attempt("up", () -> slide(table, 0, 1, 6), (Object) table);
        attempt("apart", () -> slide(table, 0, 4, 4), (Object) table);
        int[] line = numbers(8 * N + 8, 2);
        attempt("two arrays", () -> blocks(numbers(8 * N, 3), line, 1), line);
        attempt("one array", () -> blocks(line, line, 1), line);

        byte[] text = Arrays.toString(line).getBytes(java.nio.charset.StandardCharsets.US_ASCII);
        attempt("windows", () -> windows(text, out), out);
        attempt("short text", () -> windows(Arrays.copyOfRange(text, 5, N), out), out);
        char[] letters = new char[N];
        attempt("chars", () -> untyped(Arrays.toString(out).toCharArray(), letters), letters);
        attempt("ints", () -> untyped(line, out), out);
        attempt("bytes to booleans", () -> untyped(text, new boolean[N]));
        attempt("no array", () -> untyped("text", out), out);
        String[] names = new String[N];
        attempt("references", () -> untyped(Arrays.toString(line).split(","), names), (Object) names);
    }
}
