import Jama.EigenvalueDecomposition;
import Jama.LUDecomposition;
import Jama.Matrix;
import Jama.QRDecomposition;
import Jama.SingularValueDecomposition;

/** Usage: JamaDriver SIZE [brief] */
public class JamaDriver {
    static void show(String name, Matrix... matrices) {
        for (Matrix matrix : matrices) Results.show(name, (Object) matrix.getArray());
    }

    static void arithmetic(Matrix a, Matrix b, int n) {
        show("sums", a.plus(b), a.minus(b), a.uminus(), a.copy().plusEquals(b), a.copy().minusEquals(b));
        show("elementwise", a.arrayTimes(b), a.arrayLeftDivide(b), a.arrayRightDivide(b), a.copy().arrayTimesEquals(b));
        show("products", a.times(b), a.times(0.3), a.copy().timesEquals(3), a.transpose(), Matrix.identity(n, n));
        Results.show("norms", a.norm1(), a.normInf(), a.normF(), a.trace());
        Results.show("packed", a.getColumnPackedCopy(), a.getRowPackedCopy());
        int[] picks = new int[n];
        for (int i = 0; i < n; i++) picks[i] = i * i % n;
        show("parts", a.getMatrix(1, n - 1, 2, n - 1), a.getMatrix(picks, picks), new Matrix(b.getRowPackedCopy(), n));
        Matrix target = new Matrix(n, n, 1.5);
        target.setMatrix(picks, picks, a);
        show("repeated indices", target);
    }

    static void awkwardInputs(Matrix a, int n) {
        double[][] rows = a.getArrayCopy();
        rows[n / 2] = rows[1];
        show("shared rows", new Matrix(rows).plusEquals(a));
        Matrix same = a.copy();
        show("itself", same.plusEquals(same));
        rows[n - 2] = new double[3];
        Matrix ragged = new Matrix(rows, n, n);
        Results.showFailure("ragged", () -> ragged.timesEquals(2));
        show("after the exception", ragged);
        Results.showFailure("outside", () -> a.getMatrix(0, n, 0, n - 1));
    }

    static void decompositions(Matrix a, Matrix b) {
        LUDecomposition lu = a.lu();
        show("lu", lu.getL(), lu.getU(), lu.solve(b), a.inverse());
        QRDecomposition qr = a.qr();
        show("qr", qr.getQ(), qr.getR(), qr.getH(), qr.solve(b));
        Matrix gram = a.transpose().times(a);
        show("cholesky", gram.chol().getL(), gram.chol().solve(b));
        SingularValueDecomposition svd = a.svd();
        show("svd", svd.getU(), svd.getS(), svd.getV());
        for (Matrix matrix : new Matrix[] {a, gram}) {
            EigenvalueDecomposition eigen = matrix.eig();
            show("eigen", eigen.getD(), eigen.getV());
        }
    }

    public static void main(String[] args) {
        int n = Integer.parseInt(args[0]);
        Matrix a = new Matrix(Results.matrix(n, n));
        Matrix b = new Matrix(Results.matrix(n, n));
        arithmetic(a, b, n);
        awkwardInputs(a, n);
        if (args.length == 1) decompositions(a, b);
    }
}
