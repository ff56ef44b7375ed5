import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Writes one random method over the classes of World. On the inputs of the first phase it seldom throws. */
final class MethodWriter {
    static final String PARAMETERS = "int x, long y, double z, Node node, Shape shape, int[] array, Object any";

    private record Local(String type, String name) {}

    private final Random random;
    private final int callable;
    private final StringBuilder out = new StringBuilder();
    private final List<Local> locals = new ArrayList<>();
    private int names;
    private int loops;
    private int callsLeft;

    /** It may call the methods numbered below `callable`. */
    MethodWriter(Random random, int callable) {
        this.random = random;
        this.callable = callable;
        callsLeft = callable > 0 ? 2 : 0;
    }

    String write(String name, int statements) {
        for (String parameter : List.of("int x", "long y", "double z", "Node node")) {
            locals.add(new Local(parameter.split(" ")[0], parameter.split(" ")[1]));
        }
        line("static " + pick("", "", "", "synchronized ") + "long " + name + "(" + PARAMETERS + ") {");
        for (int i = 0; i < statements; i++) statement(3);
        String sum = "0L";
        for (Local local : locals) {
            if (random.nextInt(4) > 0) sum += " + (long) " + local.name() + (local.type().equals("Node") ? ".i" : "");
        }
        line("return " + sum + ";\n}\n");
        return out.toString();
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private void line(String text) {
        out.append(text).append('\n');
    }

    private String local(String type) {
        List<Local> all = locals.stream().filter(local -> local.type().equals(type)).toList();
        return all.get(Math.max(random.nextInt(all.size()), random.nextInt(all.size()))).name();
    }

    /** Fills in each $i, $l, $d, $n and $c of a pattern with an int, a long, a double, a Node or a condition. */
    private String expand(String pattern, int depth) {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < pattern.length(); at++) {
            text.append(pattern.charAt(at) == '$' ? value(pattern.charAt(++at), depth) : pattern.charAt(at));
        }
        return text.toString();
    }

    private String value(char kind, int depth) {
        boolean isLeaf = depth <= 0 || random.nextInt(4) == 0;
        return "(" + expand(switch (kind) {
            case 'i' -> isLeaf ? pick(local("int"), local("int"), local("int"), "3", "-1", "counter", local("Node") + ".i")
                    : pick("$i + $i", "$i - $i", "$i * $i", "$i ^ $i", "$i >> $i", "$i >>> 3", "$i / ($i | 1)", "$i % x",
                            "$i / 7", "(int) $l", "(int) $d", "(int) (byte) $i", "$c ? $i : $i", "$n.i", "+$n.b", "+$n.c",
                            "array[$i & 15]", "array[x % 16]", "array.length", "+bytes[$i & 15]", "shape.area($i | 1)",
                            "shape.area(x)", "$n.area($i)", "$n.bump(x)", "((Node) any).i", "adding($i).applyAsInt($i)",
                            "Math.max($i, $i)", "Math.abs($i)", "Math.addExact(x, $i & 255)", "Long.bitCount($l)",
                            "Integer.valueOf($i).hashCode()", "new Square($i).area($i)", "Long.compare($l, $l)",
                            "(\"#\" + $i).length()", "+\"abcdefgh\".charAt($i & 7)", "(int) NODE_I.getAndAdd($n, $i)",
                            "counter++", "new int[] {$i, $i}[$i & 1]", "new int[x < 99 ? x : 0].length");
            case 'l' -> isLeaf ? pick(local("long"), local("long"), "total", "0x100000001L")
                    : pick("$l + $i", "$l * $l", "$l << $i", "$l % ($l | 1)", "$l / -1", "(long) $d", "$n.l",
                            "shape.label()", "rows[$i & 1][$i & 3]", "Long.rotateLeft($l, $i)", call());
            case 'd' -> isLeaf ? pick(local("double"), local("double"), "0.1", "-0.0")
                    : pick("$d + $d", "$d * $i", "$d / $d", "$d % 3.5", "(double) (float) $l", "$n.d", "Math.sqrt($d)",
                            "Math.min($d, $d)", "Math.floor($d)", "(double) ((float) $d * 1.5f)");
            case 'n' -> isLeaf ? local("Node") : pick(local("Node"), "new Node($i, $n)", "new Node($i, kept)", "kept",
                    "new Branch($i, $n)", "$c ? $n : $n", "$n.next", "x > 11 ? new Leaf($i) : $n");
            default -> pick("$i < $i", "$i == $i", "($i & 1) == 0", "x > 6", "x < 0", "$l >= $l", "$d < $d",
                    "!($d >= $d)", "$n == $n", "$n instanceof Branch", "any instanceof Shape", "any instanceof int[]",
                    "shape instanceof Square", "array != null", isLeaf ? "x == 2" : "$c && $c",
                    isLeaf ? "y < 30" : "$c || $c");
        }, depth - 1) + ")";
    }

    private String call() {
        if (loops > 0 || callsLeft == 0 || random.nextInt(3) > 0) return "$l ^ $l";
        callsLeft--;
        return "method" + random.nextInt(callable) + "(" + pick("x", "x", "($i & 3) + 1") + ", $l, $d, $n, shape, array, any)";
    }

    private void block(String opening, int depth) {
        line(expand(opening, 1) + " {");
        int visible = locals.size();
        for (int i = random.nextInt(3); i >= 0; i--) statement(depth - 1);
        locals.subList(visible, locals.size()).clear();
        line("}");
    }

    private void statement(int depth) {
        switch (random.nextInt(depth > 0 ? 15 : 8)) {
            case 0, 1, 2 -> {
                String type = pick("int", "int", "long", "double", "Node", "Node");
                Local local = new Local(type, "v" + names++);
                String fresh = type.equals("Node") && random.nextBoolean() ? "new Node($i, kept)" : null;
                line(type + " " + local.name() + " = " + expand(fresh != null ? fresh : "$" + type.toLowerCase().charAt(0), 2) + ";");
                locals.add(local);
            }
            case 3, 4 -> line(expand(pick(local("long") + " += $l;", local("long") + " = y * 31 + $i;",
                    local("double") + " = $d;", local("Node") + " = $n;", local("Node") + ".i += $i;",
                    local("Node") + ".l = $l;", local("Node") + ".d = $d;", local("Node") + ".b += (byte) $i;"), 2));
            case 5, 6 -> line(expand(pick("total += $l;", "$n.c = (char) $i;", "$n.next = $n;", "kept = $n;",
                    "array[$i & 15] += $i;", "bytes[$i & 15] = (byte) $i;", "rows[$i & 1][$i & 3] = $l;",
                    "objects[$i & 3] = $c ? $n : any;", "$n.data = array.clone();", "if (x > 12) kept = " + local("Node") + ";",
                    "System.arraycopy(array, $i & 7, array, $i & 7, x & 7);", "NODE_I.compareAndSet($n, x, $i);"), 2));
            case 7 -> line(expand("if (" + pick("x > 8 && $c", "x < 0", "y < 9", "y > 900 && $c") + ") "
                    + pick("throw new Failure($i);", "return $l;", loops > 0 ? "break;" : "y++;",
                            loops > 0 ? "continue;" : "y--;"), 1));
            case 8, 9 -> {
                block("if ($c)", depth);
                if (random.nextBoolean()) block("else", depth);
            }
            case 10, 11 -> loop(depth);
            case 12 -> attempt(depth);
            case 13 -> block("synchronized (" + pick("LOCK", "$n", local("Node")) + ")", depth);
            default -> {
                line(expand("switch (" + pick("x", "$i & 7") + ") {", 1));
                for (String label : pick("1,2,3", "0,3,700", "-5,2,9,10").split(",")) {
                    block("case " + label + ":", depth - 1);
                    line(pick("break;", "break;", ""));
                }
                block("default:", depth - 1);
                line("}");
            }
        }
    }

    private void loop(int depth) {
        if (loops == 2) return;
        String counter = "i" + names++;
        locals.add(new Local("int", counter));
        int visible = locals.size() - 1;
        loops++;
        block(pick("for (int @ = 0; @ < (x & 7); @++)", "for (int @ = 3; @ >= 0; @--)", "for (int @ = 1; @ < 20; @ *= 3)",
                "for (int @ = 0; @ < array.length; @ += 5)").replace("@", counter), depth);
        loops--;
        locals.remove(visible);
    }

    private void attempt(int depth) {
        block("try", depth);
        int clauses = 1 + random.nextInt(3);
        if ((clauses & 1) != 0) {
            block("catch (" + pick("Failure", "NullPointerException", "ArithmeticException | IndexOutOfBoundsException",
                    "RuntimeException") + " e" + names++ + ")", depth);
        }
        if ((clauses & 2) != 0) block("finally", depth - 1);
    }
}
