import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Writes one random method that the admission rules accept, whether or not its loops are parallel. */
final class KernelWriter {
    /** A variable from outside the loops, and the statement that updates it with the value `@`. */
    private record Carried(String type, String name, String update) {}

    /** A loop with the counter `@` and the extent `#`, and the statement that its body starts with. */
    private record Shape(String head, String position, String first, String tail) {
        Shape(String head, String position) {
            this(head, position, "", "");
        }
    }

    private static final List<Shape> SHAPES = List.of(
            new Shape("for (int @ = 0; @ < #; @++)", "@"),
            new Shape("for (int @ = 0; @ < # && @ + shift < ia.length && @ != n * m; @++)", "@"),
            new Shape("for (int @ = 1; @ <= #; @++)", "@"),
            new Shape("for (int @ = # - 1; @ >= 0; @--)", "@"),
            new Shape("for (int @ = #; 0 < @; @ -= step)", "@"),
            new Shape("for (int @ = 0; @ < #; @ += step)", "@"),
            new Shape("for (int @ = 0; @ + 1 < #; @ += 2)", "@"),
            new Shape("for (int @ = 0; @ != Math.max(#, 0); @++)", "@"),
            new Shape("for (int @ = 0; @ < (long) #; @++)", "@"),
            new Shape("for (int @ = 0, @b = #; @ < #; @++, @b--)", "@b"),
            new Shape("for (int @ = origin; @ < origin + Math.max(#, 0); @++)", "(@ - origin)"),
            new Shape("for (long @ = far; @ < far + #; @++)", "(int) (@ - far)"),
            new Shape("for (int @ = #; @-- > 0;)", "@"),
            new Shape("int @ = 0; do", "@", "", "while (++@ < #);"),
            new Shape("int @ = #; do", "@", "", "while (@-- > 1);"),
            // This one may wrap its counter, and then ends by leaving the array.
            new Shape("for (int @ = origin; @ <= origin + Math.max(#, 0); @ += step)", "(@ - origin)",
                    "int @v = starts[@ - origin];", ""));

    private final Random random;
    private final Expressions expressions;
    private final StringBuilder text = new StringBuilder();
    private final List<Carried> carried = new ArrayList<>();
    private int indent = 1;
    private int names;

    KernelWriter(Random random) {
        this.random = random;
        this.expressions = new Expressions(random);
    }

    String write(String name) {
        line("@craton.gpu.GpuKernel(admit = {ALLOW_DIV_BY_ZERO, ALLOW_INTRINSIC_CALLS})");
        open("static long " + name + "(" + Inputs.PARAMETERS + ")");
        while (chance(35)) declareCarried();
        line("int cursor = shift;");
        boolean catches = chance(15);
        if (catches) open("try");
        do {
            nest(new Scope(List.of(), List.of()), 1 + random.nextInt(5) / 2);
        } while (chance(12));
        if (catches) closeTry("ic[0] += 77;");
        String result = "cursor";
        for (Carried each : carried) result = "(" + result + ") * 31L + (long) " + each.name();
        line("return " + result + ";");
        close();
        return text.append('\n').toString();
    }

    private boolean chance(int percent) {
        return expressions.chance(percent);
    }

    private String pick(String... choices) {
        return expressions.pick(choices);
    }

    private String fresh(String prefix) {
        return prefix + names++;
    }

    private void line(String code) {
        text.append("    ".repeat(indent)).append(code).append('\n');
    }

    private void open(String head) {
        line(head + " {");
        indent++;
    }

    private void close() {
        indent--;
        line("}");
    }

    private void closeTry(String handler) {
        close();
        open("catch (ArrayIndexOutOfBoundsException " + fresh("e") + ")");
        line(handler);
        close();
    }

    private void declareCarried() {
        if (chance(45)) {
            declareSelection();
            return;
        }
        String type = chance(85) ? pick("int", "long") : "float";
        String update = pick("# += @;", "# -= @;", "# = @ + #;", "#++;", "# = Math.max(#, @);", "# = Math.min(@, #);",
                "if (@ > #) # = @;", "if (# >= @) # = @;", "# = @ < # ? @ : #;");
        if (!type.equals("float") && chance(30)) update = pick("# &= @ | 0xfffffef;", "# |= @ & 0x1041;", "# ^= @;");
        if (chance(10)) update = pick("# = @;", "# = # * 3 + @;", "# = @ - #;", "# += # + @;", "if (# < 99) # += @;");
        String name = fresh("r");
        carried.add(new Carried(type, name, update.replace("#", name)));
        line(type + " " + name + " = " + pick("0", "-1", "origin", "17") + ";");
    }

    /** A last value, a flag, or a best value `#` with a companion `#c`. A few of the forms depend on their order. */
    private void declareSelection() {
        String type = expressions.type();
        String take = pick("# = #v; #c = #w;", "#c = #w; # = #v;", "# = #v;", "# = #v; #c = 1;",
                "# = #v; #c = ia[index[#w & 255]];");
        if (chance(10)) take = pick("# = #v; #c++;", "# = #v + 1; #c = #w;", "# = #v; if (#w > 0) #c = #w;");
        String relation = pick(" < ", " <= ", " > ", " >= ");
        String contest = pick("#v" + relation + "#", "#" + relation + "#v");
        String update = switch (random.nextInt(10)) {
            case 0 -> pick("# = #v;", "if (#w > 0) # = #v; else #c = #w;", "if (#w > 0) { #c = #w; # = #v; }");
            case 1 -> pick("if (#w > 9) #c = 1;", "if (#c == 0 && #w > 9) #c = #w;", "#c = #c == 0 && #w > 0 ? 0 : 1;");
            case 2 -> "#w &= 255; if (@a[#w]" + relation + "@a[#c]) #c = #w;";
            case 3 -> "if (!(" + contest + ")) { " + take + " }";
            case 4 -> "if (" + pick("#w > 0 && " + contest, contest + " && #w > 0", contest + " || #w == 1") + ") { "
                    + take + " }";
            default -> "if (" + contest + ") { " + take + " }";
        };
        String name = fresh("r");
        update = "{ " + type + " #v = @; int #w = $; " + update.replace("@a", pick("sa", "fa", "db")) + " }";
        carried.add(new Carried(type, name, update.replace("#", name)));
        carried.add(new Carried("int", name + "c", ""));
        line(type + " " + name + " = (" + type + ") " + pick("0", "-1", "origin", "x") + ";");
        line("int " + name + "c = 0;");
    }

    /** Loops meant for the grid, around a body. */
    private void nest(Scope scope, int loops) {
        int depth = scope.axes().size();
        if (depth == loops) {
            Scope inner = statements(scope, 2);
            if (chance(12)) leave(inner);
            if (chance(20)) indirectStore(inner);
            store(inner);
            for (Carried each : carried) fold(each, inner);
            return;
        }
        String extent = loops == 1 ? "size" : List.of("n", "m", "3").get(depth);
        boolean padded = extent.equals("m") && chance(50);
        countedLoop(extent, position -> {
            Scope inner = scope.with(new Scope.Axis(position, padded ? "pitch" : "(" + extent + " + 1)"));
            if (depth + 1 < loops && chance(40)) inner = declare(inner);
            if (depth + 1 < loops && chance(8)) inner = statements(inner, 0);
            nest(inner, loops);
            if (depth + 1 < loops && chance(8)) statements(inner, 0);
        });
    }

    /** Gives `body` an expression for the loop's position, which is from 0 to `extent` inclusive. */
    private void countedLoop(String extent, Consumer<String> body) {
        String i = fresh("i");
        Shape shape = expressions.pick(chance(25) ? SHAPES.subList(0, 1) : SHAPES);
        UnaryOperator<String> fill = code -> code.replace("@", i).replace("#", extent);
        open(fill.apply(shape.head()));
        if (!shape.first().isEmpty()) line(fill.apply(shape.first()));
        body.accept(fill.apply(shape.position()));
        close();
        if (!shape.tail().isEmpty()) line(fill.apply(shape.tail()));
    }

    private Scope statements(Scope scope, int depth) {
        Scope inner = scope;
        do {
            inner = statement(inner, depth);
        } while (chance(45));
        return inner;
    }

    private Scope statement(Scope scope, int depth) {
        switch (random.nextInt(depth == 0 ? 9 : 16)) {
            case 0, 1, 2 -> {
                return declare(scope);
            }
            case 3, 4 -> store(scope);
            case 5, 6 -> assign(scope);
            case 7 -> {
                if (!carried.isEmpty()) fold(expressions.pick(carried), scope);
            }
            case 8 -> line("if (" + expressions.condition(scope, 1) + ") " + (chance(85) ? "continue;" : "break;"));
            case 9, 10, 11 -> branch(scope, depth);
            case 12 -> {
                open("try");
                statements(scope, depth - 1);
                closeTry(pick("ic[1]++;", "cursor += 2;", "continue;"));
            }
            default -> {
                return innerLoop(scope, depth);
            }
        }
        return scope;
    }

    private Scope declare(Scope scope) {
        Scope.Local local = new Scope.Local(expressions.type(), fresh("v"), true);
        line(local.type() + " " + local.name() + " = " + expressions.value(local.type(), scope, 2) + ";");
        return scope.with(local);
    }

    private void assign(Scope scope) {
        List<Scope.Local> locals = scope.locals().stream().filter(Scope.Local::assignable).toList();
        if (locals.isEmpty()) return;
        Scope.Local local = locals.get(locals.size() - 1);
        line(local.name() + pick(" = ", " += ", " *= ") + expressions.value(local.type(), scope, 2) + ";");
    }

    private void store(Scope scope) {
        Expressions.Array array = expressions.output();
        String element = array.name() + "[" + (chance(4) ? "cursor++" : expressions.ownSubscript(scope)) + "]";
        if (array.type().equals("boolean")) {
            line(element + pick(" = ", " ^= ") + expressions.condition(scope, 1) + ";");
            return;
        }
        String value = expressions.value(array.valueType(), scope, 2);
        for (Scope.Local local : scope.locals()) {
            if (chance(50)) value = "(" + value + " + " + local.name() + ")";
        }
        line(element + pick(" = ", " = ", " += ", " *= ") + "(" + array.type() + ") " + value + ";");
    }

    private void leave(Scope scope) {
        String at = expressions.pick(scope.axes()).position();
        line("if (" + pick("index[" + at + "] < 20", "ba[" + at + "] == shift", at + " * 3 > size") + ") "
                + pick("break;", "return " + at + ";"));
    }

    /** An update of a histogram, or a store whose subscripts mostly differ. */
    private void indirectStore(Scope scope) {
        if (chance(35)) {
            String at = "index[" + expressions.ownSubscript(scope) + "]";
            line("lb[" + pick(at, "(" + expressions.ownSubscript(scope) + ") * 5 % 1381") + "]" + pick(" = ", " *= ")
                    + expressions.value("long", scope, 1) + ";");
            return;
        }
        String type = pick("int", "long");
        String element = (type.equals("int") ? "ib[" : "la[") + expressions.anySubscript(scope) + "]";
        line(pick("#++;", "# += @;", "# -= @;", "# ^= @;", "# |= @;", "# &= @;", "# = Math.max(#, @);",
                "# = Math.min(@, #);", "if (@ > #) # = @;", "if (# >= @) # = @;")
                .replace("#", element).replace("@", expressions.value(type, scope, 1)));
    }

    private void fold(Carried variable, Scope scope) {
        if (variable.update().isEmpty()) return;
        String guard = chance(25) ? "if (" + expressions.condition(scope, 0) + ") " : "";
        String other = chance(50) ? expressions.pick(scope.axes()).position() : expressions.value("int", scope, 0);
        line(guard + variable.update().replace("@", expressions.value(variable.type(), scope, 1)).replace("$", other));
    }

    private void branch(Scope scope, int depth) {
        open("if (" + expressions.condition(scope, 2) + ")");
        statements(scope, depth - 1);
        close();
        if (chance(50)) return;
        open("else");
        statements(scope, depth - 1);
        close();
    }

    /** A short loop that accumulates into a new local, and may do more. */
    private Scope innerLoop(Scope outer, int depth) {
        Scope scope = declare(outer);
        String k = fresh("k");
        String at = "(" + expressions.pick(scope.axes()).position() + ")";
        String head = pick("int @ = 0; @ < 3; @++", "int @ = 0; @ < m; @++", "int @ = 2; @ < shift % 8; @++",
                "int @ = -1; @ <= 1; @++",
                "int @ = n; @ > 0; @ -= step", "int @ = 0; @ < (# & 3); @++", "int @ = # % 5; @ < m; @++",
                "int @ = # * 3; @ < # * 3 + 3; @++", "int @ = # * step; @ < Math.min(# * step + shift % 4, size); @++",
                "int @ = starts[#]; @ < starts[# + 1]; @++", "int @ = index[#] & 63; @ > 0; @ >>= 1",
                "int @ = # + 2; @ >= #; @ -= 2");
        open("for (" + head.replace("@", k).replace("#", at) + ")");
        Scope.Axis axis = new Scope.Axis(head.contains("-1") ? "(" + k + " + 1)" : k, "3");
        Scope inner = scope.with(new Scope.Local("int", k, false));
        Scope.Local sum = scope.locals().get(scope.locals().size() - 1);
        line(sum.name() + " += " + expressions.value(sum.type(), new Scope(List.of(axis), inner.locals()), 1) + ";");
        if (chance(40)) {
            String row = pick("# * pitch", "# * 5 + shift", "(index[#] >> 1)").replace("#", at);
            line(sum.name() + " += " + pick("fa", "db", "ic", "la") + "[" + row + " + " + k + "];");
        }
        if (chance(30)) store(scope);
        if (chance(15)) store(new Scope(List.of(axis), inner.locals()));
        if (chance(35)) statements(chance(30) ? inner.with(axis) : inner, depth - 1);
        close();
        return scope;
    }
}
