// Switches over types, records, enums and constants, with guards, null and accessors that throw.
import java.util.*;

public class PatternSwitches {
    sealed interface Term permits Literal, Sum, Product, Sign {}
    record Literal(long value) implements Term {}
    record Sum(Term left, Term right) implements Term {}
    record Product(Term left, Term right) implements Term {}
    enum Sign implements Term { PLUS, MINUS }
    record Box<T>(T content) {}
    record Fragile(int value) {
        @Override public int value() { throw new IllegalStateException("no " + value); }
    }

    static long evaluate(Term term) {
        return switch (term) {
            case Literal(long value) -> value;
            case Product(Literal(var zero), var ignored) when zero == 0 -> 0;
            case Sum(var left, var right) -> evaluate(left) + evaluate(right);
            case Product product -> evaluate(product.left()) * evaluate(product.right());
            case Sign.PLUS -> 1;
            case Sign.MINUS -> -1;
        };
    }

    static String describe(Object value) {
        return switch (value) {
            case null -> "nothing";
            case Integer i when i < 0 -> "negative " + i;
            case Integer i -> "int " + i;
            case String s when s.isEmpty() -> "empty";
            case CharSequence s -> "text " + s.length();
            case int[] ints -> "ints " + ints.length;
            case Box(Box(String inner)) -> "boxed twice " + inner;
            case Box<?>(var any) -> "boxed " + any;
            case Fragile(int never) -> "fragile " + never;
            default -> value.getClass().getSimpleName();
        };
    }

    static String constants(String text, Sign sign) {
        return switch (text) {
            case "a", "b" -> "early";
            case String s when s.length() > 3 -> "long";
            case null, default -> "other";
        } + switch (sign) {
            case PLUS -> "+";
            case Sign s -> s.name();
        };
    }

    static Term tree(Random random, int depth) {
        if (depth == 0) return random.nextInt(4) == 0 ? Sign.values()[random.nextInt(2)] : new Literal(random.nextInt(9));
        Term left = tree(random, depth - 1), right = tree(random, depth - 1);
        return random.nextBoolean() ? new Sum(left, right) : new Product(left, right);
    }

    public static void main(String[] args) {
        for (Object value : Arrays.asList(null, -1, 2, "", new StringBuilder("abc"), new int[2], new Box<>(new Box<>("x")),
                new Box<>(null), 1.5, new Fragile(3))) {
            try {
                System.out.println(describe(value));
            } catch (MatchException e) {
                System.out.println(e + " from " + e.getCause());
            }
        }
        System.out.println(constants("a", Sign.PLUS) + constants("abcd", Sign.MINUS) + constants(null, Sign.PLUS));
        Term term = tree(new Random(1), 10);
        long total = 0;
        for (int round = 0; round < 50; round++) total = 31 * total + evaluate(term);
        System.out.println(total);
        try {
            evaluate(null);
        } catch (NullPointerException e) {
            System.out.println("null has no case");
        }
        SequencedMap<String, Integer> map = new LinkedHashMap<>();
        map.putLast("b", 2);
        map.putFirst("a", 1);
        System.out.println(map.reversed() + " " + List.of(1, 2, 3).getLast() + " " + Math.clamp(7L, 1, 5));
    }
}
