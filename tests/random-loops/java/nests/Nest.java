import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One line of a nest, with the lines indented under it. The notation leaves types, storage and spelling open:
 *
 * <pre>
 * A[n,m] U[m]        the first line gives the operands' extents, of n, m, p, and q, which is small
 * for i = 0 : n      ascends from 0 to n - 1; "down" descends, and "any" may do either or take every other value
 * if CONDITION       has lines under it, or one statement after a colon
 * var x = A[i, j]    a scalar; those outside all loops make the result. K is any constant and ~ any operator
 * swap A i k         swaps two rows, and "exchange A B" two operands, where their storage allows it
 * </pre>
 */
record Nest(String line, List<Nest> body) {
    record Loop(String order, String counter, String from, String to) {}

    private static final Pattern LOOP = Pattern.compile("(for|down|any) (\\w) = (.+) : (.+)");

    /** Returns the outermost lines. */
    static List<Nest> parse(List<String> lines) {
        List<List<Nest>> open = new ArrayList<>(List.of(new ArrayList<>()));
        for (String text : lines) {
            if (text.isBlank()) continue;
            int depth = (text.length() - text.stripLeading().length()) / 2;
            open.subList(depth + 1, open.size()).clear();
            Nest nest = of(text.strip());
            open.get(depth).add(nest);
            open.add(nest.body);
        }
        return open.get(0);
    }

    private static Nest of(String line) {
        if (!line.startsWith("if ") || !line.contains(": ")) return new Nest(line, new ArrayList<>());
        String[] parts = line.split(": ", 2);
        return new Nest(parts[0], List.of(of(parts[1])));
    }

    /** Null if the line is no loop. */
    Loop loop() {
        Matcher parts = LOOP.matcher(line);
        return parts.matches() ? new Loop(parts.group(1), parts.group(2), parts.group(3), parts.group(4)) : null;
    }

    String bodyText() {
        return body.stream().map(inner -> inner.line + "\n" + inner.bodyText()).collect(Collectors.joining());
    }

    /** About how many statements it runs with these extents. A loop up to another's counter is taken to run to n. */
    long work(int[] extents) {
        long work = Math.max(1, body.stream().mapToLong(inner -> inner.work(extents)).sum());
        if (loop() == null) return work;
        Matcher extent = Pattern.compile("\\b[nmpq]\\b").matcher(loop().to);
        return work * extents[extent.find() ? Operand.EXTENTS.indexOf(extent.group()) : 0];
    }
}
