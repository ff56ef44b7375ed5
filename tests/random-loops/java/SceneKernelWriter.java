import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Writes one loop over a Scene. Its templates name their holes by a letter: I an int, D a double, B a condition, V a
 * Vec, C a Cell, S a Sum, R a row, K an index, and X a statement.
 */
final class SceneKernelWriter {
    private static final String[] INTS = {
        "i", "s.ints[#K]", "#C.count", "#C.score(#I)", "#V.y()", "(#I + #I)", "(#I * 3 ^ #I)", "s.op.applyAsInt(#I)",
        "(#B ? #I : #I)", "(int) #D", "#S.terms", "#R.length", "#C.extra[i % 3]", "#C.small", "s.pick",
        "(#I / (#I | 1))", "Integer.valueOf(#I).hashCode()", "(i == 17 ? s.slow(#I) : 5)"
    };
    private static final String[] DOUBLES = {
        "s.reals[#K]", "#C.weight", "#V.x()", "#R[i % 5]", "#R[2]", "(#D + #D)", "(#D * #I)", "#S.total", "Math.abs(#D)"
    };
    private static final String[] CONDITIONS = {
        "(#I & 1) == 0", "#D < #D", "#C.flag", "#C == #C", "#V != null", "#C instanceof Scene.Doubler", "i % 4 != 1"
    };
    private static final String[] VECS = {
        "s.vecs[#K]", "Scene.UNIT", "new Scene.Vec(#D, #I)", "#V.plus(#V)", "#V.orElse(#V)", "(#B ? #V : #V)", "#C.at"
    };
    private static final String[] CELLS = {
        "own", "s.others[#K]", "s.lone", "s.others[#K].link", "(#B ? #C : #C)", "s.others[s.pick]"
    };
    private static final String[] SUMS = {"new Scene.Sum()", "#S.add(#D)", "(#B ? #S : #S)"};
    private static final String[] ROWS = {
        "s.from[#K]", "s.from[s.pick]", "new double[] {#D, 1, #D, 3, 4}", "new double[20]", "(#B ? #R : #R)"
    };
    private static final String[] INDICES = {"i", "i", "i", "(i * 7 % 40)", "Math.floorMod(#I, 40)"};
    private static final String[] EFFECTS = {
        "s.results[i] += #I;", "own.weight += #D;", "own.count = #I;", "own.small += (short) #I;", "own.flag ^= #B;",
        "s.to[i][i % 5] = #D;", "for (int @ = 0; @ < s.to[i].length; @++) s.to[i][@] += #D + @;", "sum += #I;",
        "s.total += #I;", "Scene.tally ^= #I;", "s.made[i] = #V;", "own.at = #V;", "s.things[i] = #S;",
        "own.extra[1] += #I;", "own.link.count++;", "s.to[i] = #R;", "s.results[#K]++;",
        "{ s.to[i] = new double[5]; s.to[i][i % 5] = #D; }", "{ s.to[i] = new double[18]; s.to[i][i % 18] += #D; }"
    };
    private static final String[] CONTROLS = {
        "if (#B) { #X }", "if (#B) { #X } else { #X }", "for (int @ = 0; @ < (i & 3); @++) { #X #X }",
        "switch (#I & 3) { case 0: #X break; case 2: if (#B) continue; break; default: #X }",
        "try { #X } catch (RuntimeException @) { sum++; }", "if (#I % 97 == 3) throw new IllegalArgumentException();"
    };
    private static final String[] HEADS = {
        "for (int i = 0; i < s.n; i++) {\n Scene.Cell own = s.cells[i];",
        "for (int i = s.cells.length - 1; i >= 0; i--) {\n Scene.Cell own = s.cells[i];",
        "for (int i = 0; i < s.list.size(); i++) {\n Scene.Cell own = s.list.get(i);",
        "int i = -1;\n for (Scene.Cell own : s.list) {\n i++;",
        "int i = -1;\n for (Scene.Cell own : s.cells) {\n i++;"
    };
    private static final String KINDS = "IDVCSR";
    private static final String[] TYPES = {"int", "double", "Scene.Vec", "Scene.Cell", "Scene.Sum", "double[]"};

    private final Random random;
    private final List<String> variables = new ArrayList<>(); // Each starts with the letter of its kind.
    private int names;

    SceneKernelWriter(Random random) {
        this.random = random;
    }

    String write(String name) {
        StringBuilder body = new StringBuilder(pick(HEADS)).append('\n');
        for (int count = random.nextInt(4); count > 0; count--) {
            int kind = random.nextInt(KINDS.length());
            String variable = "" + KINDS.charAt(kind) + names++;
            body.append("%s %s = %s;\n".formatted(TYPES[kind], variable, hole(KINDS.charAt(kind), 2)));
            variables.add(variable);
        }
        for (int count = 1 + random.nextInt(3); count > 0; count--) body.append(statement(2)).append('\n');
        return "static long %s(Scene s) {\nlong sum = 0;\n%s}\nreturn sum;\n}\n\n".formatted(name, body);
    }

    private String statement(int depth) {
        int roll = random.nextInt(10);
        if (depth > 0 && roll < 3) return fill(pick(CONTROLS), 2, () -> statement(depth - 1));
        if (variables.isEmpty() || roll >= 6) return fill(pick(EFFECTS), 2, null);
        String variable = variables.get(random.nextInt(variables.size()));
        boolean mutates = random.nextBoolean();
        if (mutates && variable.charAt(0) == 'S') return fill(variable + ".add(#D);", 2, null);
        if (mutates && variable.charAt(0) == 'R') return fill(variable + "[i % 3] += #D;", 2, null);
        return variable + " = " + hole(variable.charAt(0), 2) + ";";
    }

    private String hole(char kind, int depth) {
        List<String> fitting = variables.stream().filter(variable -> variable.charAt(0) == kind).toList();
        if (!fitting.isEmpty() && random.nextBoolean()) return fitting.get(random.nextInt(fitting.size()));
        String[] choices = new String[][] {INTS, DOUBLES, VECS, CELLS, SUMS, ROWS, CONDITIONS, INDICES}
                [(KINDS + "BK").indexOf(kind)];
        return fill(depth > 0 ? pick(choices) : choices[0], depth - 1, null);
    }

    private String fill(String template, int depth, Supplier<String> statement) {
        String[] parts = template.replace("@", "t" + names++).split("#");
        StringBuilder text = new StringBuilder(parts[0]);
        for (int i = 1; i < parts.length; i++) {
            char kind = parts[i].charAt(0);
            String filling = kind == 'X' ? statement.get() : hole(kind, depth);
            text.append(kind == 'X' || kind == 'K' ? filling : "(" + filling + ")").append(parts[i].substring(1));
        }
        return text.toString();
    }

    private String pick(String[] choices) {
        return choices[random.nextInt(choices.length)];
    }
}
