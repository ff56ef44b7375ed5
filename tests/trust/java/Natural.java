import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Loops that need AUTO, one method each. Usage: Natural SIZE METHOD... */
public class Natural {
    static final class Body {
        double position;
        double speed;

        Body(int seed) {
            speed = seed % 7 - 3.5;
        }

        void move(double time) {
            position += speed * time;
        }
    }

    record Pair(int low, long high) {}

    long total;

    void fields(List<Body> bodies) {
        for (Body body : bodies) {
            body.move(0.25);
            total += (long) body.speed;
        }
    }

    static void rows(int[][] grid) {
        for (int i = 0; i < grid.length; i++) {
            int j = 0;
            while (j < grid[i].length) grid[i][j] += i * j++;
        }
    }

    static void objects(Pair[] out) {
        for (int i = 0; i < out.length; i++) out[i] = new Pair(i, 3L * i);
    }

    static void cases(int[] a) {
        for (int i = a.length - 1; i >= 0; i--) {
            switch (i % 3) {
                case 0 -> a[i] = Math.max(i, 40);
                case 1 -> a[i] = 1000 / (i + 1);
                default -> a[i]--;
            }
        }
    }

    static long prints(int[] a, int period) {
        long sum = 0;
        for (int i = 0; i < a.length; i++) {
            if (i % period == period - 1) System.out.println(i + " " + a[i - 1]);
            a[i] = i * i;
            sum += a[i];
        }
        return sum;
    }

    static void reports(Body[] bodies) {
        for (int i = 0; i < bodies.length; i++) {
            if (i % 500 == 499) System.out.println(i);
            bodies[i].move(1);
        }
    }

    static void catches(int[] a, int period) {
        for (int i = 0; i < a.length; i++) {
            try {
                a[i] = 100_000 / (i % period);
            } catch (ArithmeticException e) {
                a[i] = -1;
            }
        }
    }

    /** The iteration that the CPU takes enters the same loop again, and that one is left by an exception. */
    static void recurses(int[] a, int depth) {
        for (int i = 0; i < a.length; i++) {
            if (i == a.length / 2) descend(a.length, depth);
            a[i] = i + depth;
        }
    }

    static synchronized void descend(int n, int depth) {
        if (depth == 2) throw new IllegalStateException();
        int[] inner = new int[n];
        try {
            recurses(inner, depth + 1);
        } catch (IllegalStateException e) {
            System.out.println("left at depth " + depth);
        }
        System.out.println(Arrays.hashCode(inner));
    }

    static Object run(String method, int n) {
        int[] a = new int[n];
        switch (method) {
            case "fields" -> {
                List<Body> bodies = new ArrayList<>();
                while (bodies.size() < n) bodies.add(new Body(bodies.size()));
                Natural natural = new Natural();
                natural.fields(bodies);
                return natural.total + " " + Arrays.hashCode(bodies.stream().mapToDouble(b -> b.position).toArray());
            }
            case "rows" -> {
                int[][] grid = new int[n][];
                Arrays.setAll(grid, i -> new int[5 + i % 3]);
                rows(grid);
                return Arrays.deepHashCode(grid);
            }
            case "objects" -> {
                Pair[] pairs = new Pair[n];
                objects(pairs);
                return Arrays.stream(pairs).mapToLong(pair -> pair.low() ^ pair.high()).sum();
            }
            case "reports" -> {
                Body[] bodies = new Body[n];
                Arrays.setAll(bodies, Body::new);
                reports(bodies);
                return bodies[n - 1].position;
            }
            case "cases" -> cases(a);
            case "prints" -> System.out.println(prints(a, 1000));
            case "chatters" -> System.out.println(prints(a, 3));
            case "catches" -> catches(a, 1000);
            case "recurses" -> recurses(a, 0);
            default -> throw new IllegalArgumentException(method);
        }
        return Arrays.hashCode(a);
    }

    public static void main(String[] args) {
        for (int i = 1; i < args.length; i++) System.out.println(run(args[i], Integer.parseInt(args[0])));
    }
}
