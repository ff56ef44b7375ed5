import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.stream.IntStream;

/** Loops and streams whose verdicts could name the compiler's or the VM's inventions, or promise too much. */
public class Worded {
    static final int N = 200;

    enum Side { LEFT, RIGHT }

    interface Table {
        double entry(int i);
    }

    static final class Body {
        double mass;
    }

    double[] weights = new double[N];

    double[][] rows() {
        return new double[N][N];
    }

    class Inner {
        void scale() {
            double[] local = weights;
            for (int i = 0; i < N; i++) local[i] *= 2;
        }
    }

    static Runnable anonymous(int[] counts) {
        return new Runnable() {
            @Override
            public void run() {
                for (int i = 0; i < counts.length; i++) counts[i]++;
            }
        };
    }

    void pickedRows(int k) {
        double[][] m = rows();
        for (int j = 0; j < N; j++) m[k + 1][j] = m[0][j];
    }

    static void forEach(List<Body> bodies) {
        for (Body body : bodies) body.mass++;
    }

    static void switches(Side[] sides, int[] out) {
        for (int i = 0; i < out.length; i++) {
            switch (sides[i]) {
                case LEFT -> out[i]--;
                default -> out[i]++;
            }
        }
    }

    static void abstractCall(Table table, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = table.entry(i);
    }

    static void scratch(int[] out) {
        for (int i = 0; i < out.length; i++) {
            int[] counts = new int[40];
            counts[i % 40]++;
            out[i] = counts[7];
        }
    }

    static int hash(int[] a) {
        int hash = 1;
        for (int x : a) hash = 31 * hash + x;
        return hash;
    }

    static void fills(List<Body> bodies) {
        for (int i = 0; i < N; i++) bodies.add(new Body());
    }

    static void innerLoopNeedsTheCpu(double[][] m, double[] first, Random random) {
        for (int i = 0; i < m.length; i++) {
            first[i] = i;
            for (int j = 0; j < m[i].length; j++) m[i][j] = random.nextDouble();
        }
    }

    static void readsBack(Body[] bodies, double[] out) {
        for (int i = 0; i < out.length; i++) {
            bodies[i] = new Body();
            out[i] = bodies[i].mass;
        }
    }

    static void substitutes(double[][] lower, double[] x) {
        for (int i = 0; i < x.length; i++) {
            for (int k = 0; k < i; k++) x[i] -= lower[i][k] * x[k];
        }
    }

    static void allPairs(Body[] bodies) {
        for (Body body : bodies) {
            for (Body other : bodies) body.mass += other.mass;
        }
    }

    static void shifts(int[] from, int[] to, int distance) {
        IntStream.range(0, N - distance).parallel().forEach(i -> to[i] = from[i + distance]);
    }

    static void sharedElement(List<Body> bodies) {
        bodies.parallelStream().forEach(body -> body.mass = 1);
    }

    static void methodReference(LongAccumulator most) {
        IntStream.range(0, N).parallel().asLongStream().forEach(most::accumulate);
    }

    static void onlyPublishes(int[] a, AtomicLong count) {
        IntStream.range(0, N).parallel().forEach(i -> {
            if (a[i] > 0) count.set(i);
        });
    }

    public static void main(String[] args) {
        Worded worded = new Worded();
        int[] a = new int[N];
        List<Body> bodies = new ArrayList<>();
        worded.new Inner().scale();
        anonymous(a).run();
        worded.pickedRows(3);
        fills(bodies);
        forEach(bodies);
        scratch(a);
        innerLoopNeedsTheCpu(worded.rows(), worded.weights, new Random(1));
        shifts(a, a, 1);
        bodies.set(1, bodies.get(0));
        sharedElement(bodies);
        methodReference(new LongAccumulator(Math::max, 0));
        onlyPublishes(a, new AtomicLong());
        System.out.println(hash(a));
    }
}
