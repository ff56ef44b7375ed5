import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import javax.tools.ToolProvider;

/**
 * Usage: VectorLoopGenerator SEED METHODS FOLDER. Writes and compiles FOLDER/VectorLoops.java, whose loops use the Vector
 * API. Every fourth has a near miss: a statement that Java refuses in some or all iterations. Each is also called with
 * rows that overlap, with one array for two, and with arrays that end within a vector.
 *
 * <p>In a statement, V is the vectors' class, S their species, N its length and E the element. a and b have been loaded,
 * m is a mask, and `outer` was made before the loop. The statement sets r, or adds to h.
 */
final class VectorLoopGenerator {
    private static final String[] TYPES = {"byte", "short", "int", "long", "float", "double"};
    private static final int[] BITS = {8, 16, 32, 64, 32, 64};
    private static final int JDK = Runtime.version().feature();

    private final Random random;

    private VectorLoopGenerator(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L + JDK);
    }

    private static String title(int type) {
        return TYPES[type].substring(0, 1).toUpperCase(Locale.ROOT) + TYPES[type].substring(1);
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String any(String names) {
        return pick(names.split(" "));
    }

    private String conversion(int type, int width) {
        int to = random.nextInt(TYPES.length);
        String name = title(type).charAt(0) + "2" + title(to).charAt(0);
        if (to > type && to < 4 && JDK >= 21 && random.nextBoolean()) name = "ZERO_EXTEND_" + name;
        if (to != type && Math.min(to, type) < 4 && Math.max(to, type) > 3 && BITS[to] == BITS[type] && type < 4) name = "REINTERPRET_" + name;
        boolean keepsShape = to != type && random.nextBoolean();
        int toWidth = keepsShape ? width : 128 << random.nextInt(2);
        int from = width / BITS[type], into = toWidth / BITS[to];
        String part = from >= into ? pick("" + random.nextInt(from / into), "row % " + from / into) : "-" + random.nextInt(into / from);
        String species = title(to) + "Vector.SPECIES_" + toWidth;
        String call = keepsShape ? "convert(%s, %s)".formatted(name, part) : to == type || random.nextBoolean()
                ? "castShape(%s, %s)".formatted(species, part) : "convertShape(%s, %s, %s)".formatted(name, species, part);
        return "{ var c = (%sVector) r.%s; h += (long) c.lane(row %% %d) + (long) c.reduceLanes(MAX); }".formatted(title(to), call, into);
    }

    private String statement(int type, int width) {
        boolean isIntegral = type < 4;
        List<String> all = new ArrayList<>(List.of("r = r.%s(%s?m);".formatted(any("add sub mul"), any("b outer (E)row")),
                "r = r.lanewise(%s, %s?m);".formatted(any("ADD SUB MUL MIN MAX"), any("b outer 3L")),
                "r = r.lanewise(%s?m);".formatted(any("ABS NEG")), "r = r.blend(%s, m);".formatted(any("b outer (E)7")),
                "m = r.compare(%s, %s?m);".formatted(any("EQ NE LT LE GT GE"), any("b outer 2L")),
                "m = m.%s;".formatted(any("not() and(r.lt(b)) or(r.eq(b)) andNot(b.lt(outer)) and(outerMask)")),
                "h += m.trueCount() + (m.anyTrue() ? 100 : 0) + (m.allTrue() ? 200 : 0) + (m.laneIsSet(row % N) ? 400 : 0);",
                "h += (long) r.reduceLanes(%s?m);".formatted(any("ADD MIN MAX" + (isIntegral ? " MUL AND OR XOR" : ""))),
                "r = r.withLane(%s, b.lane(%s));".formatted(any("1 row%N"), any("0 row%N")),
                "{ V sum = %s; for (int j = 0; j < S.loopBound(row); j += S.length()) sum = sum.add(V.fromArray(S, data, j)); r = r.sub(sum); }"
                        .formatted(any("V.zero(S) outer V.broadcast(S,(E)1)")),
                "r = row % 3 == 0 ? outer : r.min(b);", "r = r.add(V.fromArray(S, data, row, S.indexInRange(row, 20)));",
                conversion(type, width), conversion(type, width)));
        if (BITS[type] >= 32) all.add("r = r.add(V.fromArray(S, data, row, PLACES, row));");
        if (JDK >= 22) {
            all.add("r = r.add(V.fromMemorySegment(S, %s, %s, ByteOrder.%s));".formatted(any("SEGMENT SEGMENT.asSlice(8,4000)"),
                    any("row 8L*row"), any("LITTLE_ENDIAN BIG_ENDIAN nativeOrder()")));
        }
        if (isIntegral) {
            all.addAll(List.of("r = r.div(b.or((E) 1)?m);", "r = r.div(b, b.compare(NE, 0L));", "r = r.not().and(b.or(outer));",
                    "r = r.lanewise(%s, %s?m);".formatted(any("XOR AND_NOT LSHL ASHR LSHR ROL ROR"), any("b (E)row")),
                    "m = r.compare(%s%s, b);".formatted(JDK < 24 ? "UNSIGNED_" : "U", any("LT LE GT GE")),
                    "h += r.reinterpretAs%ss().lane(1);".formatted(title(random.nextInt(4)))));
            if (JDK >= 21) all.add("r = r.lanewise(%s);".formatted(any("BIT_COUNT LEADING_ZEROS_COUNT TRAILING_ZEROS_COUNT REVERSE")));
            if (JDK >= 25) all.add("r = r.lanewise(%s, b);".formatted(any(type < 2 ? "SADD SSUB SUADD SUSUB" : "UMIN UMAX")));
        } else {
            all.addAll(List.of("r = r.div(b?m);", "r = r.fma(b, outer);", "r = r.abs().sqrt();", "h += a.viewAsIntegralLanes().lane(1);",
                    "r = r.add(a.abs().lanewise(%s));".formatted(any("EXP LOG TANH"))));
        }
        return pick(all.toArray(String[]::new)).replace("?m", random.nextBoolean() ? ", m" : "");
    }

    private String nearMiss(int type, int width) {
        String rarely = pick("", "if (row == 23) ");
        String other = "V.SPECIES_" + (width == 128 ? 256 : 128);
        return pick(rarely + "r = r.add(V.zero(" + other + "));", rarely + "r = r.blend(b, " + other + ".maskAll(true));",
                rarely + (type < 4 ? "r = r.lanewise(SQRT);" : "r = r.lanewise(XOR, b);"),
                rarely + (type < 4 ? "r = r.lanewise(EXP);" : "h += (long) r.reduceLanes(OR);"),
                type < 4 ? "r = r.div((E) (row - 23));" : "r = r.lanewise(ADD, (1L << 60) + row / 23);",
                "r = r.lanewise(ADD, row < 23 ? 1L : Long.MAX_VALUE - 1);", "h += (long) r.lane(row / 23 * N);",
                "r = r.withLane(-(row / 23), (E) 1);", "h += r.castShape(IntVector.SPECIES_128, row / 23 * 16).length();",
                "r = r.add(row == 23 ? null : b);", "r = V.fromArray(S, data, 22 - row, m);");
    }

    private String method(int number) {
        int type = (number + number / 12) % TYPES.length;
        int width = 128 << random.nextInt(BITS[type] < 32 ? 2 : 3);
        StringBuilder body = new StringBuilder();
        for (int i = 0; i < 4; i++) body.append("            ").append(statement(type, width)).append('\n');
        if (number % 4 == 3) body.append("            ").append(nearMiss(type, width)).append('\n');
        return """
                    static long kernel%1$d(E[] data, E[] out, int stride) {
                        V outer = V.fromArray(S, data, 5);
                        VectorMask<%2$s> outerMask = outer.lt((E) 0);
                        long total = 0;
                        for (int row = 0; row < ROWS; row++) {
                            V a = V.fromArray(S, data, row * N), b = V.fromArray(S, data, row + 3), r = a;
                            VectorMask<%2$s> m = a.lt(b);
                            long h = 0;
                %3$s            r.intoArray(out, row * %4$s%5$s);
                            total += (h + m.trueCount()) * row;
                        }
                        return total;
                    }

                    static void try%1$d() {
                        for (int call = 0; call < 5; call++) {
                            E[] data = new E[LENGTH], out = call == 2 ? data : new E[call == 3 ? 23 * N + 1 : LENGTH];
                            for (int i = 0; i < LENGTH; i++) data[i] = (E) %6$s[i];
                            String result;
                            try {
                                result = "" + kernel%1$d(data, out, call == 4 ? N - 1 : N + call);
                            } catch (RuntimeException e) {
                                result = e.getClass().getName();
                            }
                            System.out.println("kernel%1$d " + result + " " + java.util.Arrays.hashCode(out));
                        }
                    }

                """.formatted(number, type == 2 ? "Integer" : title(type), body, any("N stride"), pick("", "", ", m"), type < 4 ? "INTEGERS" : "REALS")
                .replaceAll("\\bS\\b", "V.SPECIES_" + width).replaceAll("\\bN\\b", "" + width / BITS[type])
                .replaceAll("\\bV\\b", title(type) + "Vector").replaceAll("\\bE\\b", TYPES[type]);
    }

    public static void main(String[] args) throws IOException {
        VectorLoopGenerator generator = new VectorLoopGenerator(Long.parseLong(args[0]));
        StringBuilder methods = new StringBuilder();
        StringBuilder calls = new StringBuilder();
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            methods.append(generator.method(i));
            calls.append("        try%d();\n".formatted(i));
        }
        String segment = JDK < 22 ? "" : """
                    static final java.lang.foreign.MemorySegment SEGMENT = java.lang.foreign.Arena.global()
                            .allocateFrom(java.lang.foreign.ValueLayout.JAVA_LONG, new Random(4).longs(LENGTH).map(x -> x & 0x3f7f3f7f3f3f3f3fL).toArray());
                """;
        Path source = Path.of(args[2], "VectorLoops.java");
        Files.writeString(source, """
                import static jdk.incubator.vector.VectorOperators.*;

                import java.nio.ByteOrder;
                import java.util.Random;
                import jdk.incubator.vector.*;

                public class VectorLoops {
                    static final int ROWS = 40, LENGTH = 1500;
                    static final long[] INTEGERS = new Random(1).longs(LENGTH).map(x -> x >> (x & 63)).toArray();
                    static final double[] REALS = new Random(2).doubles(LENGTH, -9, 9).map(x -> x > 8 ? 0 : x).toArray();
                    static final int[] PLACES = new Random(3).ints(LENGTH, 0, 64).toArray();
                %s
                %s
                    public static void main(String[] args) {
                %s    }
                }
                """.formatted(segment, methods, calls));
        System.exit(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none",
                "--add-modules=jdk.incubator.vector", source.toString()));
    }
}
