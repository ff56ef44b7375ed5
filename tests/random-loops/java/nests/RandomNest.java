import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A {@link Nest} of no particular shape, whose dependences are whatever its shifted subscripts make them. */
final class RandomNest {
    private static final List<String> COUNTERS = List.of("i", "j", "k", "h");

    private final Random random;
    private final StringBuilder text = new StringBuilder("A[n,n] B[n,n] C[n,n] U[n] V[n] S[n]\nvar total = K\n");
    private int scalars;

    private RandomNest(Random random) {
        this.random = random;
    }

    static String write(Random random) {
        RandomNest nest = new RandomNest(random);
        nest.loop(0, random.nextInt(2, 5), List.of());
        return nest.text.toString();
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private void loop(int depth, int deepest, List<String> outerScalars) {
        String outer = COUNTERS.get(Math.max(0, depth - 1));
        String range = depth == 3 ? "1 : Math.min(q, n)"
                : depth > 0 && random.nextInt(4) == 0 ? pick("1 : " + outer, outer + " : n - 1", "1 : n - 2")
                : "1 : n - 1";
        line(depth, "%s %s = %s".formatted(pick("for", "for", "any"), COUNTERS.get(depth), range));
        List<String> visible = new ArrayList<>(outerScalars);
        boolean innermost = depth + 1 == deepest;
        for (int count = random.nextInt(2) + (innermost ? 1 : 0); count > 0; count--) statement(depth + 1, visible);
        if (innermost) return;
        loop(depth + 1, deepest, visible);
        if (random.nextInt(3) == 0) statement(depth + 1, visible);
        if (random.nextInt(3) == 0) loop(depth + 1, depth + 2, visible);
    }

    private void statement(int depth, List<String> visible) {
        String scalar = visible.isEmpty() ? "K" : visible.get(random.nextInt(visible.size()));
        String value = "%s ~ %s".formatted(element(depth, "ABCUVS"), pick(scalar, element(depth, "CV")));
        int form = random.nextInt(8);
        if (form == 0) {
            visible.add("x" + scalars++);
            line(depth, "var %s = %s".formatted(visible.get(visible.size() - 1), value));
        } else if (form == 1) {
            line(depth, "%s += %s".formatted(visible.isEmpty() ? "total" : scalar, value));
        } else {
            String guard = form == 2 ? "if %s > 0: ".formatted(element(depth, "ACV")) : "";
            line(depth, "%s%s %s K * (%s)".formatted(guard, element(depth, "AABBUS"), pick("=", "+="), value));
        }
    }

    private String element(int depth, String operands) {
        char operand = operands.charAt(random.nextInt(operands.length()));
        int last = random.nextInt(4) == 0 ? random.nextInt(depth) : depth - 1;
        if (operand > 'C') return "%c[%s]".formatted(operand, subscript(last));
        return "%c[%s, %s]".formatted(operand, subscript(random.nextInt(Math.max(1, depth - 1))), subscript(last));
    }

    private String subscript(int depth) {
        return COUNTERS.get(depth) + (random.nextInt(6) == 0 ? pick(" - 1", " + 1") : "");
    }

    private void line(int depth, String line) {
        text.append("  ".repeat(depth)).append(line).append('\n');
    }
}
