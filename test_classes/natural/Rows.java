// Arrays of arrays: deep, ragged, with shared or missing rows, and rows that are also reached some other way.
// needs: auto
// offloads: Rows.multiply Rows.transpose Rows.cube Rows.ragged Rows.rowSums Rows.eliminate Rows.shortestPaths
// offloads: Rows.relax Rows.flags Rows.bytes Rows.addRow Rows.copy Rows.lower Rows.sparse Rows.choose
// offloads: Rows.premultiply Rows.correlate
import java.util.Arrays;

public class Rows {
    static final int N = 24;

    static void multiply(double[][] a, double[][] b, double[][] c) {
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j < b[0].length; j++) {
                double sum = 0;
                for (int k = 0; k < b.length; k++) sum += a[i][k] * b[k][j];
                c[i][j] = sum;
            }
        }
    }

    static void transpose(double[][] a, double[][] t) {
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j < a[i].length; j++) t[j][i] = a[i][j];
        }
    }

    static void cube(int[][][] cube) {
        for (int x = 0; x < cube.length; x++) {
            for (int y = 0; y < cube[x].length; y++) {
                for (int z = 0; z < cube[x][y].length; z++) cube[x][y][z] += x * 100 + y * 10 + z;
            }
        }
    }

    static void ragged(long[][] rows) {
        for (long[] row : rows) {
            for (int j = 1; j < row.length; j++) row[j] += row[j - 1] + j;
        }
    }

    static void rowSums(double[][] a, double[] sums) {
        for (int i = 0; i < sums.length; i++) {
            double sum = 0;
            for (double value : a[i]) sum += value;
            sums[i] = sum;
        }
    }

    static void eliminate(double[][] a) {
        for (int k = 0; k < a.length; k++) {
            for (int i = k + 1; i < a.length; i++) {
                double factor = a[i][k] / a[k][k];
                for (int j = k; j < a.length; j++) a[i][j] -= factor * a[k][j];
            }
        }
    }

    static void shortestPaths(int[][] d) {
        for (int k = 0; k < d.length; k++) {
            for (int i = 0; i < d.length; i++) {
                for (int j = 0; j < d.length; j++) d[i][j] = Math.min(d[i][j], d[i][k] + d[k][j]);
            }
        }
    }

    static double[][] relax(double[][] now, double[][] next, int steps) {
        for (int step = 0; step < steps; step++) {
            for (int i = 1; i < now.length - 1; i++) {
                for (int j = 1; j < now.length - 1; j++) {
                    next[i][j] = 0.25 * (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]);
                }
            }
            double[][] swap = now;
            now = next;
            next = swap;
        }
        return now;
    }

    static void flags(boolean[][] flags, int[][] d) {
        for (int i = 0; i < flags.length; i++) {
            for (int j = 0; j < flags.length; j++) flags[i][j] ^= d[i][j] % 3 == 0;
        }
    }

    static void bytes(byte[][] bytes, char[][] chars) {
        for (int i = 0; i < bytes.length; i++) {
            for (int j = 0; j < bytes.length; j++) chars[i][j] = (char) (bytes[i][j] += (byte) (i * j * 7));
        }
    }

    static void addRow(double[][] a, double[] row) {
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j < row.length; j++) a[i][j] += row[j];
        }
    }

    static void copy(double[][] from, double[][] to) {
        for (int i = 0; i < from.length; i++) {
            for (int j = 0; j < from.length; j++) to[i][j] = from[i][j] + 1;
        }
    }

    static void lower(double[][] a) {
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j <= i; j++) a[i][j] = i - 0.5 * j;
        }
    }

    static void sparse(int[][] neighbours, double[] x, double[] y) {
        for (int i = 0; i < y.length; i++) {
            if (neighbours[i] == null) continue;
            double sum = 0;
            for (int neighbour : neighbours[i]) sum += x[neighbour];
            y[i] = sum;
        }
    }

    static void choose(double[][] pair, double[] y) {
        for (int i = 0; i < y.length; i++) y[i] = (i % 3 == 0 ? pair[0] : pair[1])[i];
    }

    /** The row that is written is also the last of those that are read. */
    static void premultiply(double[][] lower, double[][] b) {
        for (int i = N - 1; i >= 0; i--) {
            for (int j = 0; j < b[i].length; j++) {
                double sum = 0;
                for (int k = 0; k <= i; k++) sum += lower[i][k] * b[k][j];
                b[i][j] = sum;
            }
        }
    }

    /** The sum keeps the inner loop in order, so only the outer one can be offloaded. */
    static void correlate(double[] x, double[][] result) {
        for (int i = 0; i < N; i++) {
            double sum = result[i][i] = x[i];
            for (int j = i + 1; j < N; j++) result[i][j] = result[j][i] = sum += x[j];
        }
    }

    static double[][] matrix(int seed) {
        double[][] m = new double[N][N];
        for (int i = 0; i < N; i++) {
            int row = i;
            Arrays.setAll(m[i], j -> (row * 31 + j * 17 + seed) * 0x9E3779B1 % 1000 / 7.0 + (row == j ? 999 : 0));
        }
        return m;
    }

    static void show(String label, Object array) {
        System.out.println(label + " " + Arrays.deepHashCode(new Object[] {array}));
    }

    static void attempt(String label, Object array, Runnable body) {
        try {
            body.run();
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(e.getMessage());
        } catch (NullPointerException e) {
            System.out.println("null at line " + e.getStackTrace()[0].getLineNumber());
        }
        show(label, array);
    }

    public static void main(String[] args) {
        double[][] a = matrix(1);
        double[][] b = matrix(2);
        double[][] c = new double[N][N];
        attempt("product", c, () -> multiply(a, b, c));
        attempt("product into an operand", a, () -> multiply(a, b, a));
        attempt("transposed", c, () -> transpose(b, c));
        attempt("transposed in place", b, () -> transpose(b, b));

        int[][][] cube = new int[6][5][4];
        attempt("cube", cube, () -> cube(cube));
        cube[2] = new int[][] {{1}, {}, {2, 3, 4, 5, 6, 7}};
        attempt("ragged cube", cube, () -> cube(cube));
        cube[5][1] = cube[0][3];
        attempt("shared pencil", cube, () -> cube(cube));
        cube[4][2] = null;
        attempt("missing pencil", cube, () -> cube(cube));

        long[][] rows = new long[N][];
        Arrays.setAll(rows, i -> new long[i * 5 % 11]);
        attempt("ragged", rows, () -> ragged(rows));
        double[] sums = new double[N];
        attempt("sums", sums, () -> rowSums(c, sums));
        attempt("sums into a row", c, () -> rowSums(c, c[3]));
        c[7] = new double[3];
        attempt("ragged sums", sums, () -> rowSums(c, sums));
        attempt("short row", c, () -> copy(b, c));
        c[7] = new double[N + 5];
        attempt("long row", c, () -> copy(b, c));
        c[9] = b[11];
        attempt("row of both", c, () -> copy(b, c));
        attempt("own row", b, () -> addRow(b, b[10]));
        attempt("other row", b, () -> addRow(b, sums));

        double[][] system = matrix(3);
        attempt("eliminated", system, () -> eliminate(system));
        attempt("lower", system, () -> lower(system));
        double[][] product = matrix(6);
        attempt("premultiplied", product, () -> premultiply(matrix(7), product));
        attempt("correlated", product, () -> correlate(matrix(8)[0], product));
        int[][] d = new int[N][N];
        for (int i = 0; i < N * N; i++) d[i / N][i % N] = 1 + i * 7919 % 101;
        attempt("paths", d, () -> shortestPaths(d));
        show("relaxed", relax(matrix(4), matrix(5), 3));
        boolean[][] flags = new boolean[N][N];
        attempt("flags", flags, () -> flags(flags, d));
        char[][] chars = new char[N][N];
        attempt("narrow", chars, () -> bytes(new byte[N][N], chars));

        int[][] neighbours = new int[N][];
        Arrays.setAll(neighbours, i -> i % 5 == 2 ? null : Arrays.stream(d[i], 0, i % 6).map(v -> v % N).toArray());
        attempt("sparse", sums, () -> sparse(neighbours, a[0], sums));
        neighbours[15][1] = N;
        attempt("bad neighbour", sums, () -> sparse(neighbours, a[1], sums));
        attempt("chosen", sums, () -> choose(a, sums));
        attempt("null choice", sums, () -> choose(new double[][] {a[3], null}, sums));
    }
}
