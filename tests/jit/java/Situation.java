import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;

/** What a generated near miss works on: harmless while the method warms up, and then with one thing changed. */
class Situation {
    static final int MUTATIONS = 26;
    static final VarHandle FIELD_A;
    static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    private static final int WARM_CALLS = 6500;
    private static final List<Integer> NUMBERS = new ArrayList<>(List.of(0, 1, 2, 3, 4, 5, 6, 7, 8, 9));

    static {
        try {
            FIELD_A = MethodHandles.lookup().findVarHandle(Situation.class, "a", int[].class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    interface Shape {
        int area(int side);
    }

    static final class Link {
        static final class Thrown extends RuntimeException {
            private static final long serialVersionUID = 1;

            Thrown(Link link) {
                super(link.value + " " + Thread.holdsLock(link));
            }
        }

        int value;
        byte small;
        Link link;

        Link(int value) {
            this.value = value;
        }

        synchronized void bump(int amount) {
            value += 60 / (amount + 1);
        }
    }

    int mutation;
    int round;
    int progress;
    int low = 1;
    int n = 7;
    int few = 2;
    int limit = 5;
    int offset = 1;
    int stride = 2;
    int[] a = new int[38];
    int[] spare = new int[38];
    int[][] rows = {a, spare};
    Object any = a;
    Object other = spare;
    Situation next = this;
    Situation last = this;
    Shape shape = side -> side * side;
    List<Integer> list = NUMBERS;

    void replace() {
        a = spare;
    }

    /** Tells the objects' identities, contents and locks apart. */
    long observe(Link... links) {
        long seen = 0;
        for (Link each : links) {
            if (each == null) continue;
            seen = seen * 31 + each.value + each.small + (Thread.holdsLock(each) ? 1000 : 0);
            for (Link another : links) seen = seen * 5 + (each == another ? 1 : 0) + (each.link == another ? 2 : 0);
            if (each.link != null) seen += each.link.value;
        }
        return seen;
    }

    /** The same for arrays, which may hold each other. */
    static long observeArrays(Object... arrays) {
        long seen = 0;
        for (Object each : arrays) {
            seen = seen * 31 + each.getClass().getName().hashCode() + (Thread.holdsLock(each) ? 1000 : 0);
            if (each instanceof Object[] elements) {
                for (Object element : elements) seen = seen * 11 + (element == null ? -2 : Arrays.asList(arrays).indexOf(element));
            } else {
                seen += Arrays.deepHashCode(new Object[] {each});
            }
        }
        return seen;
    }

    private void mutate(int which) {
        mutation = which;
        switch (which) {
            case 1 -> n = 37;
            case 2 -> n = 38;
            case 3 -> n = 39;
            case 4 -> low = 0;
            case 5 -> low = -1;
            case 6 -> n = Integer.MAX_VALUE;
            case 7 -> low = Integer.MIN_VALUE;
            case 8 -> {
                low = Integer.MAX_VALUE - 4;
                n = Integer.MAX_VALUE;
                offset = 5 - low;
            }
            case 9 -> low = 9;
            case 10 -> stride = Integer.MIN_VALUE + 1;
            case 11 -> stride = 1 << 30;
            case 12 -> stride = -1;
            case 13 -> stride = 0;
            case 14 -> offset = 33;
            case 15 -> offset = -2;
            case 16 -> a = new int[6];
            case 17 -> spare = new int[4];
            case 18 -> spare = null;
            case 19 -> {
                a = null;
                n = low;
            }
            case 20 -> any = "text";
            case 21 -> other = new long[1];
            case 22 -> next = null;
            case 23 -> last = null;
            case 24 -> shape = side -> -side;
            case 25 -> Arrays.fill(a, -1);
            default -> { }
        }
    }

    /** Prints the result, or the exception, and all that the method has written, for each mutation. */
    static void exercise(String name, ToLongFunction<Situation> method) {
        long warm = 0;
        for (int round = 0; round < WARM_CALLS + 2 * MUTATIONS; round++) {
            Situation s = new Situation();
            s.round = round;
            if (round >= WARM_CALLS) s.mutate((round - WARM_CALLS) / 2);
            Object outcome;
            try {
                long result = method.applyAsLong(s);
                warm += result;
                outcome = result;
            } catch (RuntimeException e) {
                outcome = e;
            }
            if (round < WARM_CALLS) continue;
            System.out.println(name + " " + s.mutation + " " + warm + " " + outcome + " " + s.progress + " "
                    + Arrays.deepHashCode(new Object[] {s.rows, s.a, s.spare}));
        }
    }
}
