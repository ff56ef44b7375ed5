import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * An element of an operand, and its Java. The maps of {@code locals} go from a {@link #key} to the local that already
 * holds that row, or that position in flat storage.
 */
record Access(Operand operand, List<String> subscripts) {
    /** No subscript has brackets of its own. */
    static final Pattern PATTERN = Pattern.compile("\\b([A-Z])\\[([^\\[\\]]*)]");

    String key(int count) {
        return operand.name() + subscripts.subList(0, count);
    }

    Access with(String counter, String value) {
        return new Access(operand,
                subscripts.stream().map(text -> text.replaceAll("\\b" + counter + "\\b", group(value))).toList());
    }

    static String group(String expression) {
        return expression.contains(" ") ? "(" + expression + ")" : expression;
    }

    /** The distance between neighbours in one dimension of flat storage. */
    String stride(int dimension) {
        if (dimension == operand.rank() - 1) return "1";
        String extent = operand.extents().get(dimension + 1);
        String length = operand.slack() == 0 ? extent : "(%s + %d)".formatted(extent, operand.slack());
        if (dimension < operand.rank() - 2) return length + " * " + stride(dimension + 1);
        return operand.storage() == Operand.Storage.HOLDER ? operand.name() + ".pitch"
                : operand.hasPitch() ? operand.name() + "Pitch" : length;
    }

    /** What the first subscripts pick: a position in flat storage, and otherwise a row or the like. */
    String prefix(int count, Map<String, String> locals) {
        if (locals.containsKey(key(count))) return locals.get(key(count));
        String name = operand.name();
        if (count == 0) {
            if (!operand.storage().isFlat()) return operand.storage() == Operand.Storage.PLANE ? name + "[1]" : name;
            return operand.storage() == Operand.Storage.HOLDER ? name + ".offset"
                    : operand.hasPitch() ? name + "Offset" : "";
        }
        String before = prefix(count - 1, locals);
        String subscript = subscripts.get(count - 1);
        if (operand.storage().isFlat()) {
            String term = count == operand.rank() ? subscript : group(subscript) + " * " + stride(count - 1);
            return before.isEmpty() ? term : before + " + " + term;
        }
        return "%s[%s]".formatted(count == operand.rank() ? array(locals) : before, subscript);
    }

    /** The array or buffer that holds the element. */
    String array(Map<String, String> locals) {
        String holder = operand.storage().isFlat() ? operand.name() : prefix(operand.rank() - 1, locals);
        boolean isField = operand.javaType(0).startsWith("ArrayHolder");
        return isField ? "%s.%ss".formatted(holder, operand.type()) : holder;
    }

    String index(Map<String, String> locals) {
        return operand.storage().isFlat() ? prefix(operand.rank(), locals) : subscripts.get(operand.rank() - 1);
    }

    boolean isInPrimitiveArray() {
        return !operand.storage().isBuffer() && operand.storage() != Operand.Storage.CELLS;
    }

    /** The call up to its value. One operand goes by index, and the next by offset. */
    private String callOnSegment(String verb, Map<String, String> locals) {
        String layout = "java.lang.foreign.ValueLayout.JAVA_".concat(operand.type().toUpperCase());
        if (!operand.type().equals("byte")) layout += "_UNALIGNED";
        int size = switch (operand.type()) {
            case "byte" -> 1;
            case "short", "char" -> 2;
            case "int", "float" -> 4;
            default -> 8;
        };
        return operand.name().charAt(0) % 2 == 0
                ? "%s.%sAtIndex(%s, %s".formatted(operand.name(), verb, layout, index(locals))
                : "%s.%s(%s, %dL * (%s)".formatted(operand.name(), verb, layout, size, index(locals));
    }

    String load(Map<String, String> locals) {
        return switch (operand.storage()) {
            case BUFFER -> "%s.get(%s)".formatted(operand.name(), index(locals));
            case SEGMENT -> callOnSegment("get", locals) + ")";
            case CELLS -> "%s.%sValue".formatted(prefix(operand.rank(), locals), operand.type());
            default -> "%s[%s]".formatted(array(locals), index(locals));
        };
    }

    String store(String value, Map<String, String> locals) {
        if (operand.storage() == Operand.Storage.SEGMENT) {
            return "%s, %s);".formatted(callOnSegment("set", locals), value);
        }
        return operand.storage() == Operand.Storage.BUFFER
                ? "%s.put(%s, %s);".formatted(operand.name(), index(locals), value)
                : "%s = %s;".formatted(load(locals), value);
    }
}
