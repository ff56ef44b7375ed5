// Fields of the objects around a loop: in arrays and lists, written, shared, and of classes not yet initialised.
// needs: auto
// offloads: Fields.move Fields.forces Fields.forEachInList Fields.byIndex Fields.nested Fields.countStatic
// offloads: Fields$Tally.add Fields.push Fields.narrow Fields.lazily Fields$Table.<clinit> Fields.identities
// stays: Fields.follow
import java.util.ArrayList;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.LinkedList;
import java.util.List;

public class Fields {
    static final int N = 300;

    static class Body {
        double x;
        double v;
        long hits;
        byte small;
        boolean marked;
        Body partner;
        final float[] trail = new float[3];

        Body(int i) {
            x = i * 0.37;
            v = i % 5 - 2;
        }

        @Override
        public int hashCode() {
            return Arrays.deepHashCode(new Object[] {x, v, hits, small, marked, trail});
        }

        @Override
        public boolean equals(Object other) {
            return this == other;
        }
    }

    static class Heavy extends Body {
        Heavy(int i) {
            super(-i);
        }
    }

    static class Tally {
        long sum;
        int largest = Integer.MIN_VALUE;
        boolean anyOdd;

        void add(int[] values) {
            for (int value : values) {
                sum += value;
                largest = Math.max(largest, value);
                anyOdd |= (value & 1) != 0;
            }
        }
    }

    static class Table {
        static final int[] SQUARES = new int[N];

        static {
            System.out.println("Table begins");
            for (int i = 0; i < N; i++) SQUARES[i] = i * i;
        }
    }

    static class Late {
        static int base = announce();

        static int announce() {
            System.out.println("Late begins after " + evens);
            return 5;
        }
    }

    static int evens;

    static void move(Body[] bodies, double dt) {
        for (Body body : bodies) {
            body.x += body.v * dt;
            if (body.x < 3) body.hits++;
        }
    }

    static void forces(Body[] bodies) {
        for (int i = 0; i < bodies.length; i++) {
            for (int j = 0; j < 20; j++) bodies[i].v += 0.001 * (bodies[j].x - bodies[i].x);
        }
    }

    static long forEachInList(List<Body> bodies) {
        long hits = 0;
        for (Body body : bodies) {
            body.x = -body.x;
            hits += body.hits;
        }
        return hits;
    }

    static void byIndex(List<Body> bodies, double[] out, int n) {
        for (int i = 0; i < n; i++) out[i] = bodies.get(i).x;
    }

    static void nested(Body[] bodies) {
        for (Body body : bodies) body.trail[1] += (float) body.partner.x;
    }

    static void follow(Body[] bodies) {
        for (Body body : bodies) body.x = body.partner.x + 1;
    }

    static void push(Body[] bodies, Body source) {
        for (Body body : bodies) body.v += source.v;
    }

    static void narrow(Body[] bodies) {
        for (int i = 0; i < bodies.length; i++) {
            bodies[i].small += (byte) (i * 3);
            bodies[i].marked = bodies[i].small < 0;
        }
    }

    static int identities(Body[] bodies, Body wanted) {
        int found = 0;
        for (Body body : bodies) found += (body.partner == wanted ? 1 : 0) + (body == body.partner ? 100 : 0);
        return found;
    }

    static void countStatic(int[] values) {
        for (int value : values) {
            if (value % 2 == 0) evens++;
        }
    }

    static void lazily(int[] out) {
        for (int i = 0; i < out.length; i++) {
            evens++;
            out[i] = i < 200 ? i : Late.base + i;
        }
    }

    static void show(String label, Object array) {
        System.out.println(label + " " + Arrays.deepHashCode(new Object[] {array}));
    }

    static void attempt(String label, Object array, Runnable body) {
        try {
            body.run();
        } catch (IndexOutOfBoundsException | ConcurrentModificationException e) {
            System.out.println(e);
        } catch (NullPointerException | ClassCastException e) {
            System.out.println(e.getClass() + " at line " + e.getStackTrace()[0].getLineNumber());
        }
        show(label, array);
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) {
        Body[] bodies = new Body[N];
        Arrays.setAll(bodies, i -> i % 4 == 0 ? new Heavy(i) : new Body(i));
        Arrays.setAll(bodies, i -> bodies[i].partner = bodies[i]);
        for (int i = 0; i < N; i += 2) bodies[i].partner = bodies[i * 7 % N];
        attempt("moved", bodies, () -> move(bodies, 0.5));
        attempt("forces", bodies, () -> forces(bodies));
        attempt("nested", bodies, () -> nested(bodies));
        attempt("followed", bodies, () -> follow(bodies));
        attempt("pushed from outside", bodies, () -> push(bodies, new Body(4)));
        attempt("pushed from within", bodies, () -> push(bodies, bodies[100]));
        attempt("narrow", bodies, () -> narrow(bodies));
        System.out.println(identities(bodies, bodies[14]) + " " + identities(bodies, null));

        List<Body> list = new ArrayList<>();
        for (Body body : bodies) list.add(body);
        double[] out = new double[N + 1];
        attempt("list", bodies, () -> System.out.println(forEachInList(list)));
        attempt("fixed list", bodies, () -> System.out.println(forEachInList(Arrays.asList(bodies))));
        attempt("linked list", bodies, () -> System.out.println(forEachInList(new LinkedList<>(list))));
        attempt("sublist", bodies, () -> System.out.println(forEachInList(list.subList(10, 200))));
        attempt("indexed", out, () -> byIndex(list, out, N));
        attempt("past the size", out, () -> byIndex(list, out, N + 1));
        list.set(250, list.get(20));
        attempt("twice in a list", bodies, () -> forEachInList(list));
        ((List<Object>) (List<?>) list).set(180, "polluted");
        attempt("polluted", bodies, () -> forEachInList(list));
        list.set(90, null);
        attempt("null in a list", bodies, () -> forEachInList(list));

        bodies[200] = bodies[30];
        attempt("twice in an array", bodies, () -> move(bodies, 0.25));
        bodies[150] = null;
        attempt("null in an array", bodies, () -> move(bodies, 0.25));

        Tally tally = new Tally();
        tally.add(Table.SQUARES);
        tally.add(Table.SQUARES);
        countStatic(Table.SQUARES);
        System.out.println(tally.sum + " " + tally.largest + " " + tally.anyOdd + " " + evens);
        int[] values = new int[N];
        attempt("lazily", values, () -> lazily(values));
        System.out.println(evens);
    }
}
