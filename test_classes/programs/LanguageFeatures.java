// Records, sealed types, enums, switches, nested classes, default methods, varargs, resources and boxing.
import java.util.*;

@SuppressWarnings("try")
public class LanguageFeatures {
    sealed interface Shape permits Circle, Box {}
    record Circle(double radius) implements Shape {
        Circle {
            if (radius < 0) throw new IllegalArgumentException("negative radius");
        }
    }
    record Box(int width, int height) implements Shape {}
    record Pair<A, B>(A first, B second) {}

    enum Op {
        ADD { int apply(int a, int b) { return a + b; } },
        MUL { int apply(int a, int b) { return a * b; } };
        abstract int apply(int a, int b);
    }

    interface Left { default String who() { return "left"; } }
    interface Right { default String who() { return secret(); } private String secret() { return "right"; } }
    static class Both implements Left, Right {
        public String who() { return Left.super.who() + "+" + Right.super.who(); }
    }

    record Resource(String name, List<String> log) implements AutoCloseable {
        public void close() { log.add("close " + name); }
    }

    private int counter = 40;
    class Inner {
        private int bump() { return ++counter; }
    }

    static String pick(long x) { return "long"; }
    static String pick(Integer x) { return "Integer"; }
    static String pick(Object... xs) { return "varargs" + xs.length; }

    static double area(Shape s) {
        if (s instanceof Box b && b.width() > 0) return b.width() * b.height();
        return s instanceof Circle c ? 3 * c.radius() * c.radius() : 0;
    }

    static int word(String s) {
        return switch (s) {
            case "Aa" -> 1;
            case "BB" -> 2; // same hash code as "Aa"
            default -> { int n = s.length(); yield -n; }
        };
    }

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.deepToString(values)); }

    public static void main(String[] args) {
        show("record text", new Pair<>(new Box(2, 3), new Circle(1.5)));
        show("record equality", new Box(1, 2).equals(new Box(1, 2)), new Box(1, 2).equals(new Box(2, 1)),
                new Circle(Double.NaN).equals(new Circle(Double.NaN)), new Box(4, 5).hashCode() == new Box(4, 5).hashCode());
        try {
            new Circle(-1);
        } catch (IllegalArgumentException e) {
            show("compact constructor", e.getMessage());
        }
        show("sealed", Shape.class.isSealed(), Shape.class.getPermittedSubclasses().length, area(new Box(2, 3)), area(new Circle(2)));
        for (Op op : Op.values()) {
            String symbol = switch (op) { case ADD -> "+"; case MUL -> "*"; };
            show("enum", op, op.ordinal(), symbol, op.apply(6, 7), op.getClass() == op.getDeclaringClass());
        }
        show("enum lookup", Op.valueOf("MUL"), Op.values() != Op.values(), EnumSet.complementOf(EnumSet.of(Op.ADD)));
        show("string switch", word("Aa"), word("BB"), word("C#"));
        show("default methods", new Both().who(), new Right() {}.who());
        LanguageFeatures outer = new LanguageFeatures();
        Inner inner = outer.new Inner();
        show("inner", inner.bump(), inner.bump(), outer.counter);
        int captured = 9;
        class Local { int twice() { return captured * 2; } }
        show("local and anonymous", new Local().twice(), new Local() { int twice() { return super.twice() + 1; } }.twice());
        show("overloads", pick(1), pick(Integer.valueOf(1)), pick(), pick(1, "b"), pick((Object[]) new String[3]));

        List<String> log = new ArrayList<>();
        try (Resource a = new Resource("a", log); Resource none = null; Resource b = new Resource("b", log)) {
            log.add("body");
        } finally {
            log.add("finally");
        }
        show("resources", log);
        Integer small = 127, same = 127;
        Character letter = 'x';
        letter++;
        show("boxing", small == same, letter, Long.valueOf(1).equals(1), true ? Integer.valueOf(1) : Double.valueOf(2));
        int visits = 0;
        rows:
        for (int i = 0; i < 5; i++) {
            for (int j = 0; j < 5; j++) {
                if (j > i) continue rows;
                if (i == 4) break rows;
                visits++;
            }
        }
        show("labels", visits);
        show("text block", """
                one \
                line\tend""");
    }
}
