/** Runs typical loops until they are compiled. The arguments are pairs of a length and a number of calls. */
public class Vectorised {
    static void saxpy(float a, float[] x, float[] y) {
        for (int i = 0; i < x.length; i++) y[i] += a * x[i];
    }

    static int sum(int[] values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    static void backward(int[] from, int[] to, int last) {
        for (int i = last; i >= 0; i--) to[i] = from[i] + 1;
    }

    static void product(double[][] a, double[][] b, double[][] c) {
        for (int i = 0; i < a.length; i++) {
            for (int k = 0; k < b.length; k++) {
                double factor = a[i][k];
                double[] in = b[k];
                double[] out = c[i];
                for (int j = 0; j < out.length; j++) out[j] += factor * in[j];
            }
        }
    }

    static int fixed(int[] values) {
        int hash = 0;
        for (int i = 0; i < 3; i++) hash = hash * 31 + values[i];
        return hash;
    }

    /** Each row has its own checks, so this one cannot be vectorised. */
    static double column(double[][] rows) {
        double sum = 0;
        for (double[] row : rows) sum += row[0];
        return sum;
    }

    static void run(int n, int calls) {
        float[] x = new float[n];
        float[] y = new float[n];
        int[] values = new int[n];
        int[] copy = new int[n];
        double[][] a = new double[1][2];
        double[][] b = new double[2][n];
        double[][] c = new double[1][n];
        double[][] tall = new double[50][1];
        for (int call = 0; call < calls; call++) {
            saxpy(2, x, y);
            sum(values);
            backward(values, copy, n - 1);
            product(a, b, c);
            fixed(values);
            column(tall);
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < args.length; i += 2) run(Integer.parseInt(args[i]), Integer.parseInt(args[i + 1]));
    }
}
