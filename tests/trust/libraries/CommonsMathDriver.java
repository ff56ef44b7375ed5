import java.util.ArrayList;
import java.util.List;
import org.apache.commons.math3.analysis.function.Sigmoid;
import org.apache.commons.math3.analysis.interpolation.LoessInterpolator;
import org.apache.commons.math3.analysis.interpolation.SplineInterpolator;
import org.apache.commons.math3.analysis.polynomials.PolynomialFunction;
import org.apache.commons.math3.complex.Complex;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.BlockRealMatrix;
import org.apache.commons.math3.linear.CholeskyDecomposition;
import org.apache.commons.math3.linear.EigenDecomposition;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.QRDecomposition;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.apache.commons.math3.linear.SingularValueDecomposition;
import org.apache.commons.math3.ml.clustering.DoublePoint;
import org.apache.commons.math3.ml.clustering.KMeansPlusPlusClusterer;
import org.apache.commons.math3.ml.distance.EuclideanDistance;
import org.apache.commons.math3.ode.FirstOrderDifferentialEquations;
import org.apache.commons.math3.ode.nonstiff.ClassicalRungeKuttaIntegrator;
import org.apache.commons.math3.random.MersenneTwister;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.correlation.PearsonsCorrelation;
import org.apache.commons.math3.stat.ranking.NaturalRanking;
import org.apache.commons.math3.transform.DftNormalization;
import org.apache.commons.math3.transform.FastFourierTransformer;
import org.apache.commons.math3.transform.FastHadamardTransformer;
import org.apache.commons.math3.transform.TransformType;
import org.apache.commons.math3.transform.TransformUtils;
import org.apache.commons.math3.util.MathArrays;

/** Usage: CommonsMathDriver SIZE [brief] */
public class CommonsMathDriver {
    static void show(String name, RealMatrix... matrices) {
        for (RealMatrix matrix : matrices) Results.show(name, (Object) matrix.getData());
    }

    static void vectors(double[] x, double[] y) {
        Results.show("arrays", MathArrays.ebeAdd(x, y), MathArrays.ebeDivide(x, y), MathArrays.scale(3, x),
                MathArrays.convolve(x, y), MathArrays.normalizeArray(x, 2), MathArrays.natural(x.length));
        Results.show("distances", MathArrays.distance(x, y), MathArrays.distanceInf(x, y), MathArrays.equals(x, x),
                MathArrays.linearCombination(x, y));
        RealVector u = new ArrayRealVector(x);
        RealVector v = new ArrayRealVector(y);
        Results.show("vectors", u.add(v).toArray(), u.combine(2, 3, v).toArray(), u.map(new Sigmoid()).toArray(),
                u.mapMultiply(2).toArray(), u.dotProduct(v), u.getMaxIndex(), u.isNaN());
        show("outer", u.outerProduct(v));
    }

    static void matrices(RealMatrix a, RealMatrix b, double[] x) {
        show("matrices", a.add(b), a.subtract(b), a.multiply(b), a.transpose(), a.scalarMultiply(3), a.scalarAdd(1));
        Results.show("operate", a.operate(x), a.preMultiply(x), a.getNorm(), a.getColumn(1), a.equals(a.copy()));
    }

    static void decompositions(RealMatrix a, RealMatrix b) {
        RealMatrix gram = a.transpose().multiply(a);
        show("solved", new LUDecomposition(a).getSolver().solve(b), new QRDecomposition(a).getSolver().solve(b),
                new CholeskyDecomposition(gram).getSolver().solve(b));
        show("factors", new SingularValueDecomposition(a).getU(), new EigenDecomposition(gram).getV(),
                new EigenDecomposition(a).getV(), new PearsonsCorrelation(a).getCorrelationMatrix());
    }

    static void analysis(double[] y, int n) {
        double[] signal = Results.vector(Integer.highestOneBit(n * n));
        Complex[] spectrum = new FastFourierTransformer(DftNormalization.UNITARY).transform(signal, TransformType.FORWARD);
        Results.show("transforms", TransformUtils.createRealImaginaryArray(TransformUtils.scaleArray(spectrum, 2)),
                new FastHadamardTransformer().transform(signal, TransformType.INVERSE));
        Results.show("statistics", StatUtils.normalize(signal), StatUtils.percentile(signal, 30), StatUtils.max(signal),
                StatUtils.variance(signal), new NaturalRanking().rank(signal));
        double[] x = new double[n];
        for (int i = 0; i < n; i++) x[i] = i;
        PolynomialFunction p = new PolynomialFunction(y);
        Results.show("curves", new SplineInterpolator().interpolate(x, y).value(1.5), new LoessInterpolator().smooth(x, y),
                p.multiply(p).add(p).polynomialDerivative().getCoefficients());
    }

    static void models(double[][] rows, int n) {
        List<DoublePoint> points = new ArrayList<>();
        for (double[] row : rows) points.add(new DoublePoint(row));
        for (var cluster : new KMeansPlusPlusClusterer<DoublePoint>(3, 10, new EuclideanDistance(), new MersenneTwister(1))
                .cluster(points)) {
            Results.show("cluster", cluster.getCenter().getPoint());
        }
        FirstOrderDifferentialEquations ring = new FirstOrderDifferentialEquations() {
            @Override
            public int getDimension() {
                return n;
            }

            @Override
            public void computeDerivatives(double t, double[] state, double[] change) {
                for (int i = 0; i < n; i++) change[i] = state[(i + 1) % n] - state[i];
            }
        };
        double[] state = rows[0].clone();
        new ClassicalRungeKuttaIntegrator(0.1).integrate(ring, 0, state, 1, state);
        Results.show("ode", state);
    }

    public static void main(String[] args) {
        int n = Integer.parseInt(args[0]);
        double[][] a = Results.matrix(n, n);
        double[][] b = Results.matrix(n, n);
        vectors(a[0], b[0]);
        matrices(new Array2DRowRealMatrix(a), new Array2DRowRealMatrix(b), a[1]);
        if (args.length > 1) return;
        matrices(new BlockRealMatrix(a), new BlockRealMatrix(b), a[1]);
        decompositions(new Array2DRowRealMatrix(a), new Array2DRowRealMatrix(b));
        analysis(a[2], n);
        models(a, n);
    }
}
