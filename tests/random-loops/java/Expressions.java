import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The random expressions of one kernel. Most keep its iterations independent, and a few do not. */
final class Expressions {
    record Array(String name, String type) {
        /** The type of a loaded element in arithmetic. */
        String valueType() {
            return List.of("long", "float", "double").contains(type) ? type : "int";
        }
    }

    private static final List<Array> ARRAYS = List.of(
            new Array("ia", "int"), new Array("ib", "int"), new Array("ic", "int"), new Array("la", "long"),
            new Array("lb", "long"), new Array("fa", "float"), new Array("fb", "float"), new Array("da", "double"),
            new Array("db", "double"), new Array("ba", "byte"), new Array("bb", "byte"), new Array("sa", "short"),
            new Array("ca", "char"), new Array("za", "boolean"));

    private final Random random;
    private final List<Array> outputs;
    private final List<Array> inputs;
    private final boolean columnMajor;
    private final String layout;

    Expressions(Random random) {
        this.random = random;
        List<Array> arrays = new ArrayList<>(ARRAYS);
        Collections.shuffle(arrays, random);
        outputs = arrays.subList(0, 1 + random.nextInt(3));
        inputs = arrays.subList(outputs.size(), arrays.size());
        columnMajor = chance(20);
        layout = pick("@", "@", "@", "@ + shift", "@ + 4", "2 * (@) + 1", "(@) * one", "(@) * one * 4", "1300 - (@)",
                "(@) * step", "((@) << 1) + shift", "((@) << (step & 1))", "(int) ((long) (@) * 2 + far - far)");
    }

    boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    String pick(String... choices) {
        return pick(List.of(choices));
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String type() {
        return pick("int", "int", "long", "float", "double");
    }

    Array output() {
        return pick(outputs);
    }

    /** A different number for each iteration of the enclosing loops. */
    private String point(Scope scope) {
        List<Scope.Axis> axes = new ArrayList<>(scope.axes());
        if (columnMajor) Collections.reverse(axes);
        String point = axes.get(0).position();
        for (Scope.Axis axis : axes.subList(1, axes.size())) {
            point = "(" + point + ") * " + axis.extent() + " + " + axis.position();
        }
        return point;
    }

    /** The subscript of this iteration's own element of an output, or now and then of another's. */
    String ownSubscript(Scope scope) {
        String own = layout.replace("@", point(scope));
        if (chance(88)) return own;
        return pick(own + " + 1", own + " - 1", own + " + shift", own + " + size", own + " + pitch",
                "size - 1 - (" + own + ")",
                "(" + own + ") * 2 + (" + value("int", scope, 1) + " & 1)", anySubscript(scope));
    }

    String anySubscript(Scope scope) {
        String at = chance(50) ? point(scope) : pick(scope.axes()).position();
        return switch (random.nextInt(14)) {
            case 0 -> "index[" + at + "]";
            case 1 -> "index[" + at + "] >> 1";
            case 2 -> value("int", scope, 1) + " & " + pick("7", "255", "1023");
            case 3 -> "(" + at + ")" + pick(" / 2", " % 7", " >> 1", " % step", " ^ 5", " | 2");
            case 4 -> "Math.min(Math.max(" + at + " - shift, 0), n)";
            case 5 -> "(@ < 2 ? 0 : @ > size ? size : @ - 2)".replace("@", "(" + at + ")");
            case 6 -> pick("shift", "3", "n - m + 6");
            case 7 -> at + pick(" + 1", " + shift", " + pitch", " + 2 - step");
            case 8 -> "Math.abs(" + at + " - m)";
            case 9 -> value("int", scope, 1) + " >>> " + pick("22", "24", "29");
            default -> at;
        };
    }

    private String load(String type, Scope scope) {
        boolean own = chance(20);
        Array array = pick(own ? outputs : inputs);
        String element = array.name() + "[" + (own ? ownSubscript(scope) : anySubscript(scope)) + "]";
        if (!own && chance(15)) {
            String at = "(" + point(scope) + ")";
            String test = pick("@ > 0", "@ != 0", "@ >= 1 && @ <= size", "@ >= shift", "0 < @ && # != null",
                    "@ - 1 < #.length");
            String zero = array.type().equals("boolean") ? "false" : "0";
            element = ("(" + test + " ? #[@ - 1] : " + zero + ")").replace("@", at).replace("#", array.name());
        }
        if (array.type().equals("boolean")) element = "(" + element + " ? 1 : 0)";
        return array.valueType().equals(type) ? element : "(" + type + ") " + element;
    }

    private String leaf(String type, Scope scope) {
        List<Scope.Local> locals = scope.locals().stream().filter(local -> local.type().equals(type)).toList();
        if (!locals.isEmpty() && chance(35)) return pick(locals).name();
        if (chance(50)) return load(type, scope);
        if (chance(40)) return "(" + type + ") (" + pick(scope.axes()).position() + ")";
        return switch (type) {
            case "int" -> pick("0", "1", "(-1)", "3", "31", "32", "255", "0x80000000", "0x7fffffff", "shift", "origin",
                    "n");
            case "long" -> pick("0L", "1L", "(-1L)", "64L", "0x8000000000000000L", "0x100000001L", "far");
            case "float" -> pick("0f", "(-0f)", "1f", "0.1f", "2f", "1e-40f", "3e38f", "Float.NaN", "x");
            default -> pick("0d", "(-0d)", "1d", "0.1", "4.9e-324", "1e300", "(double) x");
        };
    }

    /** An expression that needs no further parentheses. */
    String value(String type, Scope scope, int depth) {
        if (depth == 0 || chance(15)) return leaf(type, scope);
        String left = value(type, scope, depth - 1);
        return switch (random.nextInt(10)) {
            case 0 -> "(" + condition(scope, depth - 1) + " ? " + left + " : " + value(type, scope, depth - 1) + ")";
            case 1 -> "(" + type + ") " + pick("", "", "(byte) ", "(short) ", "(char) ")
                    + value(type(), scope, depth - 1);
            case 2 -> pick("Math.min(", "Math.max(") + left + ", " + value(type, scope, depth - 1) + ")";
            case 3 -> pick("Math.abs(", "(- ") + left + ")";
            case 4, 5, 6 -> type.equals("int") || type.equals("long")
                    ? integerOperation(left, value(type, scope, depth - 1))
                    : floatingOperation(type, left, value(type, scope, depth - 1));
            default -> "(" + left + pick(" + ", " - ", " * ") + value(type, scope, depth - 1) + ")";
        };
    }

    /** A divisor that varies is never zero, because the hint makes that case unspecified. */
    private String integerOperation(String left, String right) {
        return "(" + left + switch (random.nextInt(5)) {
            case 0 -> pick(" / ", " % ") + pick("2", "3", "-7", "-1", "1000", "0x80000000", "step");
            case 1 -> pick(" / ", " % ") + "(" + right + " | 1)";
            case 2 -> pick(" << ", " >> ", " >>> ") + right;
            default -> pick(" & ", " | ", " ^ ") + right;
        } + ")";
    }

    private String floatingOperation(String type, String left, String right) {
        return switch (random.nextInt(5)) {
            case 0 -> "(" + type + ") Math.sqrt(" + left + ")";
            case 1 -> "Math.fma(" + left + ", " + right + ", (" + type + ") x)";
            case 2 -> "(" + left + " % " + right + ")";
            default -> "(" + left + " / " + right + ")";
        };
    }

    String condition(Scope scope, int depth) {
        if (depth > 0 && chance(30)) {
            return pick("(", "!(") + condition(scope, depth - 1)
                    + pick(" && ", " || ") + condition(scope, depth - 1) + ")";
        }
        String relation = pick(" < ", " <= ", " > ", " >= ", " == ", " != ");
        if (chance(30)) return pick(scope.axes()).position() + relation + pick("0", "1", "m", "shift", "n - 1");
        String type = type();
        return value(type, scope, depth) + relation + value(type, scope, 0);
    }
}
