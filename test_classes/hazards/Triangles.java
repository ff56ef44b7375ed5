// The iterations of a triangular nest have their own elements although their ranges overlap, and a step of an
// elimination only reads its pivot's row.
// needs: strict
// offloads: Triangles.symmetric Triangles.upper Triangles.transpose Triangles.packed Triangles.eliminate
// offloads: Triangles.shortestPaths
import java.util.Arrays;
import java.util.Random;

public class Triangles {
    static void symmetric(float[] x, float[] m, int n, int pitch) {
        for (int i = 0; i < n; i++) {
            for (int j = 0; j <= i; j++) m[i * pitch + j] = m[j * pitch + i] = x[i] * x[j] + i;
        }
    }

    static void upper(float[] m, int n) {
        for (int i = n - 1; i >= 0; i--) {
            for (int j = i + 1; j < n; j++) m[j * n + i] += m[i * n + j];
        }
    }

    static void transpose(float[] m, int n) {
        for (int i = 0; i < n; i++) {
            for (int j = i - 1; j >= 0; j--) {
                float spare = m[i * n + j];
                m[i * n + j] = m[j * n + i];
                m[j * n + i] = spare;
            }
        }
    }

    static void beyondTheDiagonal(float[] m, int n) {
        for (int i = 0; i < n - 1; i++) {
            for (int j = 0; j <= i + 1; j++) m[i * n + j] += m[j * n + i];
        }
    }

    static void bothSides(float[] m, int n) {
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < i; j++) m[i * n + j] += 1;
            for (int j = i; j < n; j++) m[j * n + i] *= 2;
        }
    }

    static void packed(float[] x, float[] m, int n) {
        for (int i = 0; i < n; i++) {
            for (int j = 0; j <= i; j++) m[i * (i + 1) / 2 + j] = x[i] - x[j];
        }
    }

    static void eliminate(float[] m, int n) {
        for (int k = 0; k < 3; k++) {
            for (int i = k + 1; i < n; i++) {
                float factor = m[i * n + k] /= m[k * n + k];
                for (int j = k + 1; j < n; j++) m[i * n + j] -= factor * m[k * n + j];
            }
        }
    }

    static void shortestPaths(float[] d, int n) {
        for (int k = 0; k < n; k += 19) {
            for (int i = 0; i < n; i++) {
                for (int j = 0; j < n; j++) {
                    if (d[i * n + k] + d[k * n + j] < d[i * n + j]) d[i * n + j] = d[i * n + k] + d[k * n + j];
                }
            }
        }
    }

    public static void main(String[] args) {
        Random random = new Random(5);
        int n = 67;
        float[] x = new float[n * n];
        for (int i = 0; i < x.length; i++) x[i] = random.nextFloat();
        float[] m = x.clone();
        for (int pitch : new int[] {n, n - 1, 1, 0}) {
            symmetric(x, m, n, pitch);
            show("symmetric, pitch " + pitch, m);
        }
        m = x.clone();
        upper(m, n);
        show("upper", m);
        transpose(m, n);
        show("transpose", m);
        beyondTheDiagonal(m, n);
        show("beyond the diagonal", m);
        bothSides(m, n);
        show("both sides", m);
        packed(x, m, n);
        show("packed", m);
        m = x.clone();
        eliminate(m, n);
        show("eliminate", m);
        shortestPaths(x, n);
        show("shortest paths", x);
    }

    static void show(String label, float[] a) {
        System.out.println(label + " " + Arrays.hashCode(a));
    }
}
