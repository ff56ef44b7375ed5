import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Spells a {@link Nest} in Java, in one of the many ways that people do. The method's helpers follow it. */
final class NestWriter {
    private static final Pattern ASSIGNMENT = Pattern.compile("(.+?) ([-+*/]?)= (.+)");
    private static final Pattern EXTENT = Pattern.compile("\\b[nmpq]\\b");

    /** The types of the variables in scope, and the locals of {@link Access}. */
    private record Names(Map<String, String> types, Map<String, String> locals) {
        Names inner() {
            return new Names(new LinkedHashMap<>(types), new HashMap<>(locals));
        }
    }

    private final String name;
    private final List<Operand> operands;
    private final List<Operand> parameters = new ArrayList<>();
    private final Random random;
    /** The type of all arithmetic. */
    private final String type;
    private final Map<String, String> bounds = new HashMap<>();
    private final Map<String, String> helpers = new LinkedHashMap<>();
    private final boolean declaresCountersFirst, holdsRows, usesCursors, usesAccessors, usesHelpers;
    private int serial;

    NestWriter(String name, List<Operand> operands, Random random) {
        this.name = name;
        this.operands = operands;
        this.random = random;
        String first = operands.get(0).type();
        type = List.of("double", "float", "long").contains(first) ? first : "int";
        declaresCountersFirst = chance(8);
        usesAccessors = chance(10);
        holdsRows = !usesAccessors && chance(45);
        usesCursors = !usesAccessors && chance(30);
        usesHelpers = !declaresCountersFirst && chance(20);
        String usual = pick("@", "@", "@", "@", "length", "length", "length", "bounds.@", "sizes[#]");
        for (String extent : Operand.EXTENTS.split("")) bounds.put(extent, bound(extent, chance(85) ? usual : "@"));
    }

    /** The operands that the method does not make for itself. */
    List<Operand> parameters() {
        return parameters;
    }

    String write(List<Nest> nests) {
        Names names = new Names(new LinkedHashMap<>(), new HashMap<>());
        StringBuilder body = new StringBuilder();
        List<String> declared = new ArrayList<>();
        for (Operand operand : operands) {
            String own = operand.name();
            names.types.put(own, operand.javaType(0));
            boolean isScratch = "st".contains(own) && operand.storage() == Operand.Storage.FLAT && !operand.hasPitch();
            if (isScratch && chance(35)) {
                body.append("%1$s[] %2$s = new %1$s[%3$s + %4$d];\n"
                        .formatted(operand.type(), own, operand.extents().get(0), operand.slack()));
                continue;
            }
            parameters.add(operand);
            declared.add(own);
            if (operand.hasPitch()) declared.addAll(List.of(own + "Offset", own + "Pitch"));
        }
        declared.addAll(List.of("n", "m", "p", "q", "bounds", "sizes"));
        names.types.put("bounds", "NestInputs.Bounds");
        names.types.put("sizes", "int[]");
        for (String parameter : declared) names.types.putIfAbsent(parameter, "int");

        List<String> results = new ArrayList<>();
        if (declaresCountersFirst) {
            body.append("int h = -1, i = -1, j = -1, k = -1;\n");
            results.addAll(List.of("h", "i", "j", "k"));
        }
        for (Nest nest : nests) {
            body.append(statement(nest, names));
            if (nest.line().matches("(var|int) .*") && chance(85)) results.add(nest.line().split(" ")[1]);
        }
        String result = "0L";
        for (String scalar : results) {
            boolean isReal = List.of("double", "float").contains(names.types.getOrDefault(scalar, "int"));
            result = Access.group(result) + " * 31 + " + (isReal ? "Double.doubleToLongBits(" + scalar + ")" : scalar);
        }
        return method("long", name, declare(declared, names), body + "return " + result + ";\n")
                + String.join("", helpers.values());
    }

    private boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static String block(String head, String body) {
        return (head + " {\n").stripLeading() + body.indent(4) + "}\n";
    }

    private static String method(String result, String name, String parameters, String body) {
        return block("static %s %s(%s)".formatted(result, name, parameters), body);
    }

    private static String declare(List<String> variables, Names names) {
        return variables.stream().map(each -> names.types.get(each) + " " + each).collect(Collectors.joining(", "));
    }

    private static boolean mentions(String text, String variable) {
        return Pattern.compile("(?<![\\w.])" + variable + "\\b").matcher(text).find();
    }

    private String bound(String extent, String spelling) {
        if (!spelling.equals("length")) {
            return spelling.replace("@", extent).replace("#", Integer.toString(Operand.EXTENTS.indexOf(extent)));
        }
        List<String> lengths = new ArrayList<>();
        for (Operand operand : operands) {
            int dimension = operand.extents().indexOf(extent);
            if (dimension < 0 || operand.slack() > 0) continue;
            boolean isTable = operand.storage() == Operand.Storage.ROWS || operand.storage() == Operand.Storage.CELLS;
            boolean isVector = operand.storage() == Operand.Storage.FLAT && operand.rank() == 1 && !operand.hasPitch();
            if (isTable || isVector) lengths.add(operand.name() + "[0]".repeat(dimension) + ".length");
        }
        return lengths.isEmpty() ? extent : pick(lengths.toArray(String[]::new));
    }

    private Operand operand(String letter) {
        return operands.stream().filter(each -> each.name().equalsIgnoreCase(letter)).findFirst().orElseThrow();
    }

    private Access access(MatchResult match) {
        return new Access(operand(match.group(1)), List.of(match.group(2).split(", ")));
    }

    /** Null unless the text is just one element. */
    private Access access(String text) {
        Matcher match = Access.PATTERN.matcher(text);
        return match.matches() ? access(match) : null;
    }

    private List<Access> accesses(String text) {
        return Access.PATTERN.matcher(text).results().map(this::access).distinct().toList();
    }

    private String expression(String text, Names names) {
        String suffix = type.equals("float") ? "f" : "";
        boolean isReal = type.equals("float") || type.equals("double");
        String plain = Pattern.compile("\\bK\\b|~").matcher(text).replaceAll(match -> match.group().equals("~")
                ? pick("+", "-", "*") : isReal ? pick("0.25", "0.3", "0.45") + suffix : pick("3", "5", "7"));
        return Access.PATTERN.matcher(plain).replaceAll(match -> load(access(match), names));
    }

    private String load(Access access, Names names) {
        String value = usesAccessors ? callAccessor(access, null, names) : access.load(names.locals);
        String own = access.operand().type();
        if (own.equals("boolean")) return "(%s ? 1 : 0)".formatted(value);
        return own.equals(type) ? value : "(%s) %s".formatted(type, value);
    }

    private String store(Access access, String operator, String value, Names names) {
        String own = access.operand().type();
        if (!operator.isEmpty()) {
            boolean isVariable = !access.operand().storage().isBuffer() && !usesAccessors;
            if (isVariable && !own.equals("boolean") && chance(80)) {
                return "%s %s= %s;".formatted(access.load(names.locals), operator, value);
            }
            value = "%s %s (%s)".formatted(load(access, names), operator, value);
        }
        if (own.equals("boolean")) value = "((int) (%s) & 1) != 0".formatted(value);
        else if (!own.equals(type)) value = "(%s) (%s)".formatted(own, value);
        return usesAccessors ? callAccessor(access, value, names) + ";" : access.store(value, names.locals);
    }

    /** A call of the getter, or with a value of the setter. */
    private String callAccessor(Access access, String value, Names names) {
        Operand operand = access.operand();
        List<String> formals = List.of("i0", "i1", "i2").subList(0, operand.rank());
        Access element = new Access(operand, formals);
        String body = value == null ? "return " + element.load(Map.of()) + ";\n" : element.store("value", Map.of());
        List<String> passed = names.types.keySet().stream().filter(variable -> mentions(body, variable)).toList();
        String helper = name + (value == null ? "_get_" : "_set_") + operand.name();
        String signature = declare(passed, names) + ", int " + String.join(", int ", formals);
        helpers.put(helper, value == null ? method(operand.type(), helper, signature, body)
                : method("void", helper, signature + ", " + operand.type() + " value", body));
        return "%s(%s, %s%s)".formatted(helper, String.join(", ", passed), String.join(", ", access.subscripts()),
                value == null ? "" : ", " + value);
    }

    private String statements(List<Nest> nests, Names names) {
        return nests.stream().map(nest -> statement(nest, names)).collect(Collectors.joining());
    }

    private String statement(Nest nest, Names names) {
        String line = nest.line();
        String[] words = line.split(" ");
        if (nest.loop() != null) {
            String call = libraryCall(nest, names);
            String loop = call != null ? call : loop(nest, names.inner());
            return usesHelpers && chance(40) ? outline(loop, names) : loop;
        }
        switch (words[0]) {
            case "if":
                String body = statements(nest.body(), names.inner());
                return line.equals("if true") ? body : block("if (" + expression(line.substring(3), names) + ")", body);
            case "var", "int":
                names.types.put(words[1], words[0].equals("var") ? type : "int");
                return names.types.get(words[1]) + expression(line.substring(3), names) + ";\n";
            case "break", "continue":
                return line + ";\n";
            case "swap":
                Operand table = operand(words[1]);
                if (table.storage().isFlat()) return "";
                return swap(new Access(table, List.of(words[2])).prefix(1, Map.of()),
                        new Access(table, List.of(words[3])).prefix(1, Map.of()));
            case "exchange":
                Operand left = operand(words[1]);
                Operand right = operand(words[2]);
                boolean areAlike = left.storage() == right.storage() && left.type().equals(right.type());
                return areAlike && !left.hasPitch() ? swap(left.name(), right.name()) : "";
            default:
                return assignment(line, names);
        }
    }

    private String swap(String left, String right) {
        return "var kept%1$d = %2$s;\n%2$s = %3$s;\n%3$s = kept%1$d;\n".formatted(serial++, left, right);
    }

    private String assignment(String line, Names names) {
        Matcher parts = ASSIGNMENT.matcher(line);
        if (!parts.matches()) throw new IllegalArgumentException(line);
        Access target = access(parts.group(1));
        String text = target == null ? expression(line, names) + ";\n"
                : store(target, parts.group(2), expression(parts.group(3), names), names) + "\n";
        return chance(2) ? block(chance(85) ? "synchronized (new Object())" : "synchronized (bounds)", text) : text;
    }

    /** Moves a loop to a method of its own, unless that would have to return two variables. */
    private String outline(String loop, Names names) {
        List<String> passed = names.types.keySet().stream().filter(variable -> mentions(loop, variable)).toList();
        List<String> assigned = passed.stream().filter(each -> mentions(loop, each + "(?= [-+*/]?= )")).toList();
        if (assigned.size() > 1) return loop;
        String helper = name + "_part" + serial++;
        String call = "%s(%s);\n".formatted(helper, String.join(", ", passed));
        if (assigned.isEmpty()) {
            helpers.put(helper, method("void", helper, declare(passed, names), loop));
            return call;
        }
        String result = assigned.get(0);
        helpers.put(helper,
                method(names.types.get(result), helper, declare(passed, names), loop + "return " + result + ";\n"));
        return result + " = " + call;
    }

    private String limit(String text, Names names) {
        return expression(Access.PATTERN.matcher(text).find() ? text
                : EXTENT.matcher(text).replaceAll(extent -> bounds.get(extent.group())), names);
    }

    /** Sometimes Arrays.fill or System.arraycopy, for a loop that does no more; otherwise null. */
    private String libraryCall(Nest nest, Names names) {
        Nest.Loop loop = nest.loop();
        String[] sides = nest.bodyText().strip().split(" = ");
        if (sides.length != 2 || !chance(40)) return null;
        Access to = access(sides[0]);
        Access from = access(sides[1]);
        if (!walksAlongArray(to, loop.counter())) return null;
        String count = limit(loop.to(), names) + " - " + Access.group(loop.from());
        to = to.with(loop.counter(), loop.from());
        if (sides[1].equals("0") && !to.operand().type().equals("boolean")) {
            return "java.util.Arrays.fill(%1$s, %2$s, %2$s + %3$s, (%4$s) 0);\n"
                    .formatted(to.array(names.locals), to.index(names.locals), count, to.operand().type());
        }
        if (!walksAlongArray(from, loop.counter()) || !from.operand().type().equals(to.operand().type())) return null;
        from = from.with(loop.counter(), loop.from());
        return "System.arraycopy(%s, %s, %s, %s, %s);\n".formatted(from.array(names.locals), from.index(names.locals),
                to.array(names.locals), to.index(names.locals), count);
    }

    private static boolean walksAlongArray(Access access, String counter) {
        return access != null && access.isInPrimitiveArray()
                && access.subscripts().indexOf(counter) == access.operand().rank() - 1;
    }

    private String loop(Nest nest, Names names) {
        Nest.Loop loop = nest.loop();
        String counter = loop.counter();
        String from = limit(loop.from(), names);
        String to = limit(loop.to(), names);
        boolean isFree = loop.order().equals("any");
        int step = loop.order().equals("down") || isFree && chance(10) ? -1 : isFree && chance(6) ? 2 : 1;
        String first = step > 0 ? from : to + " - 1";
        names.types.put(counter, "int");

        // A "continue" would skip the steps at the end of a body.
        boolean mayStepInBody = !nest.bodyText().contains("continue");
        Access walked = step == 1 && mayStepInBody && !usesAccessors && chance(25) ? tableWalkedBy(nest) : null;
        String forEach = null;
        if (walked != null) {
            String row = walked.operand().name() + "Row" + serial++;
            forEach = "for (%s %s : %s)".formatted(walked.operand().javaType(1), row, walked.prefix(0, Map.of()));
            names.locals.put(walked.key(1), row);
            names.types.put(row, walked.operand().javaType(1));
        }
        StringBuilder before = new StringBuilder();
        StringBuilder body = new StringBuilder();
        Map<String, String> cursors = new LinkedHashMap<>();
        for (Access access : accesses(nest.bodyText())) {
            int dimension = onlyDimensionOf(access, counter, names);
            if (dimension < 0 || names.locals.containsKey(access.key(dimension + 1))) continue;
            boolean isFlat = access.operand().storage().isFlat();
            boolean isRow = dimension < access.operand().rank() - 1;
            String local = access.operand().name() + (isFlat ? "At" : "Row") + serial++;
            String localType = isFlat || !isRow ? "int" : access.operand().javaType(dimension + 1);
            if (isFlat && usesCursors && chance(85)) {
                before.append("int %s = %s;\n".formatted(local,
                        access.with(counter, first).prefix(dimension + 1, names.locals)));
                cursors.put(local, (step == 2 ? "2 * " : "") + access.stride(dimension));
            } else if (isRow && holdsRows && chance(85)) {
                body.append("%s %s = %s;\n".formatted(localType, local, access.prefix(dimension + 1, names.locals)));
            } else {
                continue;
            }
            names.locals.put(access.key(dimension + 1), local);
            names.types.put(local, localType);
        }
        body.append(statements(nest.body(), names));

        List<String> steps = new ArrayList<>();
        cursors.forEach((cursor, stride) -> steps.add(cursor + (step > 0 ? " += " : " -= ") + stride));
        String leader = cursors.keySet().stream().filter(at -> cursors.get(at).equals("1")).findFirst().orElse(null);
        boolean needsCounter = mentions(body.toString(), counter) || forEach == null && (leader == null || step != 1);
        String start = (declaresCountersFirst ? "" : "int ") + counter + " = " + first;
        String test = step < 0 ? counter + " >= " + from
                : pick("@ < #", "@ < #", "@ < #", "@ < #", "@ <= # - 1", "# > @")
                        .replace("@", counter).replace("#", to);
        if (needsCounter) {
            steps.add(counter + (step == 1 ? "++" : step == 2 ? " += 2" : "--"));
        } else if (forEach == null) {
            String end = "end" + serial++;
            start = "int %s = %s + %s - %s".formatted(end, leader, to, Access.group(from));
            test = leader + " < " + end;
        }
        if (forEach == null && !(mayStepInBody && chance(needsCounter ? 10 : 70))) {
            String text = block("for (%s; %s; %s)".formatted(start, test, String.join(", ", steps)), body.toString());
            return before + text;
        }
        for (String each : steps) body.append(each).append(";\n");
        String text = block(forEach != null ? forEach : "while (" + test + ")", body.toString());
        return forEach != null && !needsCounter ? before + text : block("", before + start + ";\n" + text);
    }

    /** An access to a table all of whose rows the loop visits in turn, or null. */
    private Access tableWalkedBy(Nest nest) {
        Nest.Loop loop = nest.loop();
        for (Access access : accesses(nest.bodyText())) {
            Operand operand = access.operand();
            boolean hasRows = !operand.storage().isFlat()
                    && (operand.rank() > 1 || operand.storage() == Operand.Storage.CELLS);
            if (hasRows && operand.slack() == 0 && loop.from().equals("0") && loop.to().equals(operand.extents().get(0))
                    && access.subscripts().get(0).equals(loop.counter())) {
                return access;
            }
        }
        return null;
    }

    /** The dimension that steps with the counter, if those before it stand still meanwhile; otherwise -1. */
    private static int onlyDimensionOf(Access access, String counter, Names names) {
        for (int dimension = 0; dimension < access.operand().rank(); dimension++) {
            String subscript = access.subscripts().get(dimension);
            for (String word : subscript.split("[^a-z]+")) {
                if (word.length() > 1 || !word.isEmpty() && !names.types.containsKey(word)) return -1;
            }
            if (mentions(subscript, counter)) return subscript.matches(counter + "( [-+] \\w)?") ? dimension : -1;
        }
        return -1;
    }
}
