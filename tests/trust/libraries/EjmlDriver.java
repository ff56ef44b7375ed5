import org.ejml.data.DMatrixRMaj;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.data.FMatrixRMaj;
import org.ejml.data.ZMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.CommonOps_FDRM;
import org.ejml.dense.row.CommonOps_ZDRM;
import org.ejml.dense.row.MatrixFeatures_DDRM;
import org.ejml.dense.row.NormOps_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.ejml.ops.ConvertMatrixData;
import org.ejml.ops.DConvertMatrixStruct;
import org.ejml.sparse.csc.CommonOps_DSCC;

/** Usage: EjmlDriver SIZE [brief] */
public class EjmlDriver {
    static void show(String name, DMatrixRMaj... matrices) {
        for (DMatrixRMaj matrix : matrices) Results.show(name, matrix.data);
    }

    static void dense(DMatrixRMaj a, DMatrixRMaj b, int n) {
        show("products", CommonOps_DDRM.mult(a, b, null), CommonOps_DDRM.multTransA(a, b, null),
                CommonOps_DDRM.multTransB(a, b, null), CommonOps_DDRM.multInner(a, null));
        show("sums", CommonOps_DDRM.add(a, b, null), CommonOps_DDRM.add(2, a, 3, b, null),
                CommonOps_DDRM.subtract(a, b, null), CommonOps_DDRM.sumRows(a, null), CommonOps_DDRM.sumCols(a, null));
        show("extremes", CommonOps_DDRM.maxRows(a, null), CommonOps_DDRM.minCols(a, null));
        show("transpose", CommonOps_DDRM.transpose(a, null));
        DMatrixRMaj c = a.copy();
        CommonOps_DDRM.transpose(c);
        CommonOps_DDRM.scale(1.5, c);
        CommonOps_DDRM.addEquals(c, c);
        CommonOps_DDRM.elementMult(c, b);
        CommonOps_DDRM.elementDiv(c, a);
        CommonOps_DDRM.multAdd(a, b, c);
        CommonOps_DDRM.changeSign(c);
        CommonOps_DDRM.abs(c);
        CommonOps_DDRM.divideRows(Results.vector(n), c);
        show("in place", c, CommonOps_DDRM.extract(c, 1, n, 2, n), CommonOps_DDRM.apply(c, x -> x * x + 1));
        Results.show("scalars", CommonOps_DDRM.elementMax(a), CommonOps_DDRM.elementMinAbs(a), CommonOps_DDRM.trace(a),
                CommonOps_DDRM.elementSum(a), NormOps_DDRM.normF(a), NormOps_DDRM.inducedP1(a));
        Results.show("searches", MatrixFeatures_DDRM.hasNaN(a), MatrixFeatures_DDRM.isEquals(a, a.copy()),
                MatrixFeatures_DDRM.isIdentical(a, b, 0.9), MatrixFeatures_DDRM.countNonZero(a));
    }

    static void otherKinds(DMatrixRMaj a, DMatrixRMaj b, int n) {
        FMatrixRMaj single = new FMatrixRMaj(n, n);
        ConvertMatrixData.convert(a, single);
        Results.show("floats", CommonOps_FDRM.mult(single, single, null).data);
        ZMatrixRMaj complex = new ZMatrixRMaj(n, n, true, Results.vector(2 * n * n));
        ZMatrixRMaj square = new ZMatrixRMaj(n, n);
        CommonOps_ZDRM.mult(complex, complex, square);
        CommonOps_ZDRM.scale(0.5, 2, square);
        CommonOps_ZDRM.transposeConjugate(square);
        Results.show("complex", square.data);
        DMatrixSparseCSC sparse = DConvertMatrixStruct.convert(a, (DMatrixSparseCSC) null, 0.25);
        DMatrixSparseCSC product = CommonOps_DSCC.mult(sparse, CommonOps_DSCC.transpose(sparse, null, null), null);
        CommonOps_DSCC.scale(3, product, product);
        show("sparse", CommonOps_DSCC.mult(product, b, null), CommonOps_DSCC.sumCols(product, null),
                CommonOps_DSCC.sumRows(product, null), CommonOps_DSCC.multTransB(product, b, null, null));
    }

    static void decompositions(DMatrixRMaj a, DMatrixRMaj b, int n) {
        DMatrixRMaj solution = new DMatrixRMaj(n, n);
        DMatrixRMaj inverse = new DMatrixRMaj(n, n);
        Results.show("solvable", CommonOps_DDRM.solve(a, b, solution), CommonOps_DDRM.invert(a, inverse));
        show("solutions", solution, inverse);
        var qr = DecompositionFactory_DDRM.qr(n, n);
        qr.decompose(a.copy());
        show("qr", qr.getQ(null, false), qr.getR(null, false));
        DMatrixRMaj gram = CommonOps_DDRM.multInner(a, null);
        var cholesky = DecompositionFactory_DDRM.chol(n, true);
        cholesky.decompose(gram.copy());
        var svd = DecompositionFactory_DDRM.svd(n, n, true, true, false);
        svd.decompose(a.copy());
        var eigen = DecompositionFactory_DDRM.eig(n, true, true);
        eigen.decompose(gram);
        show("factors", cholesky.getT(null), svd.getU(null, false), svd.getV(null, false), eigen.getEigenVector(0));
    }

    public static void main(String[] args) {
        int n = Integer.parseInt(args[0]);
        DMatrixRMaj a = new DMatrixRMaj(Results.matrix(n, n));
        DMatrixRMaj b = new DMatrixRMaj(Results.matrix(n, n));
        dense(a, b, n);
        if (args.length > 1) return;
        otherKinds(a, b, n);
        decompositions(a, b, n);
    }
}
