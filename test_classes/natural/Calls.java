// Loops that call: static, instance, interface and lambda calls, switches, type checks, and loops between prints.
// needs: auto
// offloads: Calls.main Calls.viaInterface Calls.viaLambdas Calls.lambdasMadeInside Calls.shapes Calls.manyClasses
// offloads: Calls.switches Calls.byEnum Calls.typeTests Calls.whileLoop Calls.chain Calls.boxes Calls.text
// offloads: Calls$Scaled.fill Calls.rarePrint Calls.rareCatch Calls.rareRecursion Calls.lockOutside
// stays: Calls.excludedCallee Calls.printsAlways Calls.volatileBound Calls.lockInside
// logs: Calls.printsAlways([I)V -> Rejected(Invoke) Calls.java:
// logs: it calls Calls.secret, which has @GpuExclude
// logs: Calls.lockInside([I)V -> Rejected(Monitor)
// logs: the CPU takes an iteration if it builds a string at Calls.java:
import craton.gpu.GpuExclude;
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

public class Calls {
    static final int N = 600;

    interface Shape {
        double area();

        default double twice() {
            return 2 * area();
        }
    }

    record Circle(double r) implements Shape {
        public double area() {
            return Math.PI * r * r;
        }
    }

    record Box(double w, double h) implements Shape {
        public double area() {
            return w * h;
        }
    }

    static class Base {
        int bias = 3;

        int at(int i) {
            return i + bias;
        }
    }

    static class Scaled extends Base {
        final int[] out = new int[N];
        byte scale = -7;

        @Override
        int at(int i) {
            return super.at(i) * scale;
        }

        void fill() {
            for (int i = 0; i < out.length; i++) out[i] = at(i);
        }
    }

    enum Colour { RED, GREEN, BLUE }

    static volatile int bound = N;

    static void viaInterface(IntBinaryOperator op, int[] a, int[] out) {
        for (int i = 0; i < a.length; i++) out[i] = op.applyAsInt(a[i], i);
    }

    static void viaLambdas(DoubleUnaryOperator f, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = f.applyAsDouble(i);
    }

    static int twice(IntUnaryOperator f, int x) {
        return f.applyAsInt(f.applyAsInt(x));
    }

    static void lambdasMadeInside(int[] a, long[] out) {
        for (int i = 0; i < a.length; i++) {
            int step = a[i];
            IntUnaryOperator f = (i & 1) == 0 ? x -> x * 3 + step : Math::abs;
            BiFunction<Integer, Integer, Integer> larger = Math::max;
            IntToLongFunction widened = Integer::reverse;
            out[i] = twice(f.andThen(x -> x - 1), i) + larger.apply(step, i) + widened.applyAsLong(step);
        }
    }

    static void shapes(Shape[] shapes, double[] out) {
        for (int i = 0; i < shapes.length; i++) out[i] = shapes[i] == null ? -1 : shapes[i].twice();
    }

    static void manyClasses(IntUnaryOperator[] ops, int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = ops[i].applyAsInt(i);
    }

    static void switches(int[] a, int[] out) {
        for (int i = 0; i < a.length; i++) {
            switch (a[i] & 7) {
                case 0, 1 -> out[i] = 10;
                case 2 -> {
                    continue;
                }
                case 5 -> out[i] = switch (i) {
                    case 7 -> 1;
                    case 500 -> 2;
                    default -> -i;
                };
                default -> out[i]++;
            }
        }
    }

    static void byEnum(Colour[] colours, int[] out) {
        for (int i = 0; i < colours.length; i++) {
            out[i] = switch (colours[i]) {
                case RED -> 1;
                case GREEN -> 20;
                case BLUE -> 300;
            } + (colours[i] == Colour.GREEN ? 4000 : 0);
        }
    }

    static void typeTests(Object[] things, double[] out) {
        for (int i = 0; i < things.length; i++) {
            Object thing = things[i];
            if (thing instanceof Circle circle) out[i] = circle.r();
            else if (thing instanceof double[] values) out[i] = values[values.length - 1];
            else if (thing instanceof int[] values) out[i] = values[0];
            else out[i] = ((Shape) thing).area();
        }
    }

    static long whileLoop(Base base, int n) {
        long total = 0;
        while (n-- > 0) total += base.at(n);
        return total;
    }

    static void chain(IntUnaryOperator f, int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = f.applyAsInt(i);
    }

    static long boxes(Integer[] values, Function<Integer, Long> f) {
        long total = 0;
        for (Integer value : values) total += f.apply(value + 1);
        return total;
    }

    static int text(String s) {
        int vowels = 0;
        for (int i = 0; i < s.length(); i++) vowels += s.charAt(i) == 'e' ? 1 : 0;
        return vowels;
    }

    static void rarePrint(int[] a, int[] out) {
        for (int i = 0; i < a.length; i++) {
            out[i] = a[i] + 1;
            if (i % 250 == 100) System.out.println("at " + i + ": " + out[i - 1] + " " + out[i] + " " + out[i + 1]);
        }
    }

    static void rareCatch(int[] divisors, int[] out) {
        for (int i = 0; i < out.length; i++) {
            try {
                out[i] = quotient(1000, divisors[i]);
            } catch (ArithmeticException e) {
                out[i] = e.getStackTrace()[0].getMethodName().length();
            }
        }
    }

    static int quotient(int a, int b) {
        return a / b;
    }

    static int depth(int n) {
        return n < 590 ? n : 1 + depth(n / 2);
    }

    static void rareRecursion(int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = depth(i);
    }

    static void lockOutside(int[] out) {
        synchronized (out) {
            for (int i = 0; i < out.length; i++) out[i] ^= i;
        }
    }

    static void lockInside(int[] out) {
        for (int i = 0; i < out.length; i++) {
            synchronized (out) {
                out[i]++;
            }
        }
    }

    @GpuExclude
    static int secret(int x) {
        return x * 5;
    }

    static void excludedCallee(int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = secret(i);
    }

    static void printsAlways(int[] a) {
        for (int value : a) System.out.print(value);
        System.out.println();
    }

    static void volatileBound(int[] out) {
        for (int i = 0; i < bound; i++) out[i] += 2;
    }

    static void show(String label, Object array) {
        System.out.println(label + " " + Arrays.deepHashCode(new Object[] {array}));
    }

    public static void main(String[] args) {
        int[] a = new int[N];
        System.out.println("before");
        for (int i = 0; i < N; i++) a[i] = i * 0x9E3779B1 >> 9;
        show("between prints", a);
        int[] out = new int[N];
        long[] wide = new long[N];
        double[] reals = new double[N];

        int offset = a[5];
        viaInterface((x, y) -> x * y + offset, a, out);
        show("capturing lambda", out);
        viaInterface(Math::max, a, out);
        show("method reference", out);
        viaLambdas(((DoubleUnaryOperator) Math::sqrt).andThen(x -> x + offset).compose(x -> x * 2), reals);
        show("composed", reals);
        lambdasMadeInside(a, wide);
        show("made inside", wide);

        Shape[] shapes = new Shape[N];
        Arrays.setAll(shapes, i -> new Circle(i));
        shapes(shapes, reals);
        show("one class", reals);
        Arrays.setAll(shapes, i -> i % 7 == 0 ? null : i % 3 == 0 ? new Box(i, 0.5) : new Circle(i));
        shapes(shapes, reals);
        show("two classes and nulls", reals);
        IntUnaryOperator[] kinds = {x -> x + 1, x -> x * 2, x -> -x, x -> x / 3, x -> x << 2, x -> 7, x -> ~x, x -> x & 5};
        IntUnaryOperator[] ops = new IntUnaryOperator[N];
        Arrays.setAll(ops, i -> kinds[i == 300 ? 6 : i == 450 ? 7 : i % 6]);
        manyClasses(ops, out);
        show("eight classes", out);

        switches(a, out);
        show("switches", out);
        Colour[] colours = new Colour[N];
        Arrays.setAll(colours, i -> Colour.values()[i * i % 7 % 3]);
        byEnum(colours, out);
        show("enum", out);
        Object[] things = new Object[N];
        Arrays.setAll(things, i -> switch (i % 4) {
            case 0 -> new Circle(i);
            case 1 -> new double[] {1, i};
            case 2 -> new int[] {i, 2, 3};
            default -> new Box(i, i);
        });
        typeTests(things, reals);
        show("type tests", reals);
        things[400] = "no shape";
        Arrays.fill(reals, 0);
        try {
            typeTests(things, reals);
        } catch (ClassCastException e) {
            show("failed cast", reals);
        }

        Scaled scaled = new Scaled();
        scaled.fill();
        show("instance", scaled.out);
        System.out.println(whileLoop(new Base(), N) + " " + whileLoop(scaled, N));
        IntUnaryOperator composed = x -> x + 1;
        for (IntUnaryOperator kind : kinds) composed = composed.andThen(kind == kinds[5] ? kinds[0] : kind);
        chain(composed, out);
        show("chain", out);
        Integer[] boxed = new Integer[N];
        Arrays.setAll(boxed, i -> a[i]);
        System.out.println(boxes(boxed, x -> (long) x * x));
        System.out.println(text("the three geese ".repeat(40)) + " " + text("€ here ".repeat(40)));

        rarePrint(a, out);
        int[] divisors = new int[N];
        Arrays.setAll(divisors, i -> i % 211);
        rareCatch(divisors, out);
        show("caught", out);
        rareRecursion(out);
        lockOutside(out);
        lockInside(out);
        show("locks", out);
        excludedCallee(out);
        volatileBound(out);
        show("stayed", out);
        printsAlways(new int[] {1, 2, 3});
    }
}
