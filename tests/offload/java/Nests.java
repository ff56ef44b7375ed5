import java.util.Arrays;

/** A nest for each way of restructuring one. The arguments are the rows and the columns of the matrices. */
public class Nests {
    static final class Cell {
        double heat;
    }

    static void scratch(double[][] a, double[][] out, double[] column) {
        for (int j = 0; j < out[0].length; j++) {
            for (int k = 0; k < column.length; k++) column[k] = a[k][j];
            for (int i = 0; i < out.length; i++) out[i][j] = column[i] - column[column.length - 1 - i];
        }
    }

    static double gradient(double[][] a, double[] weights, double[] slope) {
        double loss = 0.25;
        for (double[] row : a) {
            double error = 0;
            for (int j = 0; j < weights.length; j++) error += weights[j] * row[j];
            loss += error * error;
            for (int j = 0; j < slope.length; j++) slope[j] += error * row[j];
        }
        return loss;
    }

    static void bothProducts(double[][] a, double[] x, double[] byRow, double[] byColumn) {
        for (int i = 0; i < byRow.length; i++) {
            for (int j = 0; j < byColumn.length; j++) {
                byRow[i] += a[i][j] * x[j];
                byColumn[j] += a[i][j] * i;
            }
        }
    }

    static void throughTemporary(double[][] a, double[] sums) {
        for (double[] row : a) {
            double[] squares = new double[sums.length];
            for (int j = 0; j < sums.length; j++) squares[j] = row[j] * row[j];
            for (int j = 0; j < sums.length; j++) sums[j] += squares[sums.length - 1 - j];
        }
    }

    static void triangle(double[][] a, double[][] out) {
        for (int i = 0; i < out.length; i++) {
            for (int j = 0; j <= i; j++) out[i][j] *= 0.5;
            for (int k = 0; k < a[0].length; k++) {
                for (int j = 0; j <= i; j++) out[i][j] += a[i][k] * a[j][k];
            }
        }
    }

    static double relax(double[][] a) {
        double largest = 0;
        for (int i = 1; i < a.length - 1; i++) {
            for (int j = 1; j < a[0].length - 1; j++) {
                a[i][j] = (a[i][j - 1] + a[i - 1][j + 1] + a[i + 1][j - 1] + a[i][j]) / 4;
                largest = Math.max(largest, a[i][j]);
            }
        }
        return largest;
    }

    static void ragged(double[][] rows) {
        for (int i = 0; i < rows.length; i++) {
            for (int j = 0; j < rows[i].length; j++) rows[i][j] += i;
        }
    }

    static void cool(Cell[] cells, Cell[] air) {
        for (int i = 0; i < cells.length; i++) {
            cells[i].heat -= air[i].heat;
            cells[i].heat *= air[i].heat;
        }
    }

    static void repeats(double[] x, double[] y) {
        for (int step = 0; step < 5; step++) {
            for (int i = 0; i < y.length; i++) y[i] = y[i] / 2 + x[i];
        }
    }

    static double[] vector(int length, int seed) {
        double[] values = new double[length];
        Arrays.setAll(values, i -> (i * 31 + seed * 17) % 23 / 7.0 - 1);
        return values;
    }

    static double[][] matrix(int rows, int columns) {
        double[][] values = new double[rows][];
        Arrays.setAll(values, i -> vector(columns, i));
        return values;
    }

    static void show(Object... results) {
        System.out.println(Arrays.deepHashCode(results));
    }

    public static void main(String[] args) {
        int rows = Integer.parseInt(args[0]);
        int columns = Integer.parseInt(args[1]);
        double[][] a = matrix(rows, columns);
        double[][] out = new double[rows][columns];
        double[] byRow = vector(rows, 1);
        double[] byColumn = vector(columns, 2);
        scratch(a, out, byRow);
        show(out, byRow);
        show(gradient(a, vector(columns, 3), byColumn), byColumn);
        if (args.length > 2) return;

        bothProducts(a, vector(columns, 4), byRow, byColumn);
        throughTemporary(a, byColumn);
        show(byRow, byColumn);
        double[][] square = matrix(rows, rows);
        triangle(a, square);
        show(square, relax(a), a);
        Arrays.setAll(square, i -> vector(i, i));
        ragged(square);
        Cell[] cells = new Cell[2 * rows];
        Arrays.setAll(cells, i -> new Cell());
        Arrays.stream(cells).forEach(cell -> cell.heat = byRow[0]++);
        cool(Arrays.copyOf(cells, rows), Arrays.copyOfRange(cells, rows, 2 * rows));
        repeats(vector(columns, 5), byColumn);
        show(square, cells[rows / 2].heat, byColumn);
    }
}
