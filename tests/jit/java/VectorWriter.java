import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;

/**
 * Writes methods whose loops use the Vector API. Each element type goes through all its statements in a random order.
 *
 * <p>In a statement, V is the vectors' class, S their species, N its length and E the element. a and b have just been
 * loaded from `data` at `at`, and m is a mask. The statement sets r, which is then stored and digested. `sum` goes
 * round the loop.
 */
final class VectorWriter {
    private static final String[] TYPES = {"byte", "short", "int", "long", "float", "double"};
    private static final int[] BITS = {8, 16, 32, 64, 32, 64};
    private static final int STATEMENTS = 12;
    private static final int JDK = Runtime.version().feature();

    /** JDK 17 does these a lane at a time, on any VM. */
    private static final List<String> MASKED_ACCESSES = List.of("a.intoArray(out, 0, m); r = V.fromArray(S, out, 0);",
            "r = V.fromArray(S, data, data.length - 1, S.indexInRange(data.length - 1, data.length));");

    private final Random random;
    private final Map<String, Deque<String>> decks = new HashMap<>();

    VectorWriter(Random random) {
        this.random = random;
    }

    /** One round of the types in four has statements that need objects. */
    String method(String name, int number) {
        int type = number % TYPES.length;
        boolean allocates = number / TYPES.length % 4 == 3;
        int least = BITS[type] == 64 && !allocates ? 1 : 0;
        int width = 64 << least + random.nextInt(4 - least);
        StringBuilder body = new StringBuilder();
        for (int i = 0; i < STATEMENTS; i++) {
            body.append("            ").append(allocates && i % 3 == 0 ? pick(needingObjects(type)) : draw(type, width));
            body.append("\n            r.intoArray(out, 0); h = h * 31 + digest(out, N);\n");
        }
        return """
                    static long %s(int trips, int start, boolean rare) {%s
                        long h = 0;
                        V sum = %s;
                        for (int i = 0, at = start; i < trips; i++, at += 3) {
                            V a = V.fromArray(S, data, at), b = V.fromArray(S, data, at + 17), r = a;
                            VectorMask<BOX> m = %s;
                %s            sum = %s;
                            if (rare && i == 2) h += a.toString().hashCode() + m.trueCount() + sum.toString().hashCode();
                        }
                        sum.intoArray(out, 0);
                        return h * 31 + digest(out, N);
                    }

                """.formatted(name, allocates ? " // allocates" : "", pick(List.of("V.zero(S)", "V.broadcast(S, (E) start)")),
                        pick(List.of("a.lt(b)", "VectorMask.fromArray(S, flags, at)")), body,
                        pick(List.of("sum.add(r)", "r.sub(sum)", "at % 2 == 0 ? sum.add(a) : r", "sum.blend(r, m)")))
                .replaceAll("\\bS\\b", "V.SPECIES_" + width).replaceAll("\\bN\\b", "" + width / BITS[type])
                .replaceAll("\\bV\\b", vectorOf(type)).replaceAll("\\bE\\b", TYPES[type])
                .replaceAll("\\bBOX\\b", type == 2 ? "Integer" : title(type))
                .replaceAll("\\bdata\\b", TYPES[type] + "s").replaceAll("\\bout\\b", TYPES[type] + "sOut");
    }

    private static String title(int type) {
        return TYPES[type].substring(0, 1).toUpperCase(Locale.ROOT) + TYPES[type].substring(1);
    }

    private static String vectorOf(int type) {
        return title(type) + "Vector";
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String draw(int type, int width) {
        if (random.nextInt(8) == 0) return conversion(type, width);
        Deque<String> deck = decks.computeIfAbsent(TYPES[type], unused -> new ArrayDeque<>());
        if (deck.isEmpty()) {
            List<String> all = statements(type);
            Collections.shuffle(all, random);
            deck.addAll(all);
        }
        return deck.pop().replace("?m", random.nextBoolean() ? ", m" : "");
    }

    private static void addEach(List<String> all, String format, String operators) {
        for (String operator : operators.split(" ")) all.add(format.replace("@", operator));
    }

    private static List<String> statements(int type) {
        boolean isIntegral = type < 4;
        List<String> all = new ArrayList<>(List.of("r = a.blend(b, m.not());", "r = a.withLane(N - 1, b.lane(1));",
                "r = a.add((E) at);", "r = a.withLane(at % N, b.lane(i % N));", "r = b.addIndex(1);", "r = V.fromArray(S, data, at + 5, m);",
                "h += m.trueCount() + 100 * m.firstTrue() + 10000 * m.lastTrue();",
                "h += (m.anyTrue() ? 1 : 0) + (m.or(a.eq(a)).allTrue() ? 2 : 0) + (m.and(m.not()).anyTrue() ? 4 : 0);",
                "r = a.rearrange(S.iotaShuffle(1, 3, true));", "r = a.slice(1, b);"));
        if (JDK >= 21) all.addAll(MASKED_ACCESSES);
        addEach(all, "r = a.lanewise(@?m);", "ABS NEG" + (isIntegral ? " NOT" : " SQRT"));
        addEach(all, "r = a.lanewise(@, b?m);", "ADD SUB MUL MIN MAX FIRST_NONZERO");
        addEach(all, "r = a.blend(b, a.compare(@, b?m));", "EQ NE LT LE GT GE");
        addEach(all, "h += bits(a.reduceLanes(@?m));", "ADD MUL MIN MAX" + (isIntegral ? " AND OR XOR" : ""));
        if (BITS[type] >= 32) {
            all.add("r = V.fromArray(S, data, at, places, at);");
            all.add("a.intoArray(out, 0, places, at); h += digest(out, 64);");
        }
        if (isIntegral) {
            all.add("r = a.div(b.or((E) 1)?m);");
            addEach(all, "r = a.lanewise(@, b?m);", "AND OR XOR AND_NOT LSHL ASHR LSHR ROL ROR");
            addEach(all, "r = a.lanewise(@, (E) at?m);", "LSHL ASHR LSHR");
            addEach(all, "r = a.blend(b, a.compare(@, b));", JDK < 24 ? "UNSIGNED_LT UNSIGNED_GE" : "ULT UGE");
        } else {
            all.addAll(List.of("r = a.div(b?m);", "r = a.fma(b, sum);", "r = a.blend(b, a.test(IS_FINITE));"));
            addEach(all, "r = a.abs().lanewise(@);", "EXP LOG TANH SIN");
            all.add("r = a.abs().lanewise(POW, b.mul((E) 0.1));");
        }
        if (type == 0) all.add("r = V.fromBooleanArray(S, flags, at); a.intoBooleanArray(flagsOut, 0); h += digest(flagsOut, N);");
        if (type == 1) all.add("r = V.fromCharArray(S, chars, at);");
        if (JDK < 19) all.add("r = V.fromByteArray(S, bytes, at, ByteOrder.LITTLE_ENDIAN);");
        if (JDK >= 21) {
            all.addAll(List.of("h += m.toLong();", "r = a.blend(b, VectorMask.fromLong(S, longs[at]));", "r = a.compress(m);",
                    "r = a.expand(m);"));
            if (isIntegral)
                addEach(all, "r = a.lanewise(@?m);", "BIT_COUNT LEADING_ZEROS_COUNT TRAILING_ZEROS_COUNT REVERSE REVERSE_BYTES");
        }
        if (JDK >= 25) {
            all.addAll(List.of("r = V.fromMemorySegment(S, SEGMENT, at, ByteOrder.LITTLE_ENDIAN?m);", "r = a.selectFrom(b);",
                    "r = a.selectFrom(b, sum);", "m.intoArray(flagsOut, 0); h += digest(flagsOut, N);",
                    "h += m.laneIsSet(1) ? 5 : 0;", "r = b.rearrange(a.toShuffle()?m);"));
            if (isIntegral) addEach(all, "r = a.lanewise(@, b);", "UMIN UMAX" + (type < 2 ? " SADD SSUB SUADD SUSUB" : ""));
        }
        return all;
    }

    private String conversion(int type, int width) {
        int to = random.nextInt(TYPES.length);
        int toWidth = 128 << random.nextInt(3);
        String species = vectorOf(to) + ".SPECIES_" + toWidth;
        boolean reinterprets = random.nextInt(4) == 0;
        int parts = (reinterprets ? width : width / BITS[type] * BITS[to]) / toWidth;
        int part = parts > 1 ? random.nextInt(parts) : 0;
        String expression = (reinterprets ? "a.reinterpretShape(%s, %d)" : "a.castShape(%s, %d)").formatted(species, part);
        if (!reinterprets && JDK >= 21 && to > type && to < 4 && random.nextBoolean()) {
            expression = "a.convertShape(ZERO_EXTEND_%s2%s, %s, %d)".formatted(title(type).charAt(0), title(to).charAt(0), species, part);
        }
        return "((%s) %s).intoArray(%3$ssOut, 0); h += digest(%3$ssOut, %4$d);".formatted(vectorOf(to), expression, TYPES[to], toWidth / BITS[to]);
    }

    private static List<String> needingObjects(int type) {
        List<String> all = new ArrayList<>(List.of("kept = sum; r = ((V) kept).add(b);",
                "r = at % 3 == 0 && kept instanceof V v && v.species() == S ? v : b.neg(); kept = r;",
                "{ V v = at % 2 == 0 ? null : a.abs(); r = v != null ? v : b; }", "synchronized (a) { h++; }",
                "{ V[] pair = {a, b.neg()}; r = pair[at & 1]; }", "r = V.fromArray(S, a.toArray(), 0);",
                "{ Object o = at % 2 == 0 ? a : m; h += o instanceof V v ? bits(v.lane(0)) : o.getClass().getName().length(); }",
                "{ Vector<?> v = a; for (int j = 0; j < 3; j++) v = j == 1 ? v.reinterpretAsBytes() : v; h += v.length(); }",
                "r = a.rearrange(VectorShuffle.fromOp(S, j -> N - 1 - j));",
                "try { r = V.fromArray(S, data, at % 50 == 7 ? -1 : at); } catch (IndexOutOfBoundsException e) { r = sum; }"));
        if (JDK < 21) all.addAll(MASKED_ACCESSES);
        if (JDK >= 25 && type < 4) all.add("r = a.lanewise(SADD, b);");
        return all;
    }
}
