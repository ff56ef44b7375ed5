import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import javax.tools.ToolProvider;

/**
 * Usage: NearMissGenerator SEED METHODS FOLDER. Writes and compiles FOLDER/NearMisses.java, whose methods tempt the
 * compiler to hoist a check or to keep an object or an array in registers where that is only just wrong.
 */
final class NearMissGenerator {
    private static final String SEEN = "s.observe(p, links[0], links[1]) + observeArrays(links, any, rows, bytes, chars, shorts, flags, floats, longs)";

    private final Random random;

    private NearMissGenerator(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String index() {
        return pick("i", "i", "i + 1", "i - 1", "i + offset", "i * stride", "i * stride + offset", "30 - i", "k", "k - i",
                "(i << 1) + 1", "(int) ((long) i * stride)", "offset", "i + s.offset", "s.a[2] + i", "i * i % 7");
    }

    private String access() {
        String array = pick("a", "a", "s.a", "s.a", "s.rows[offset]", "s.rows[i & 1]", "((int[]) s.any)", "s.next.a");
        return pick("sum += #;", "sum += #;", "# += i;", "sum = sum * 3 + #;").replace("#", array + "[" + index() + "]");
    }

    private String loopStatement() {
        return switch (random.nextInt(8)) {
            case 0, 1 -> access();
            case 2 -> "if (" + pick("(i & 1) == 0", "i < s.limit", "s.next != null", "s.any instanceof int[]") + ") " + access();
            case 3 -> pick("s.a = s.spare;", "s.rows[1] = s.spare;", "a = s.spare;", "s.any = s.other;", "s.offset = offset;",
                    "s.next = s.last;", "s.a[2] = offset;", "s.n = n;", "s.replace();", "FIELD_A.set(s, s.spare);");
            case 4 -> "if (" + pick("i == s.limit", "s.next == null", "i >= s.spare.length") + ") " + pick("break;", "continue;");
            case 5 -> "sum += " + pick("s.shape.area(i)", "s.next.n", "s.shape.getClass().getName().length()", "s.list.get(i)",
                    "100 / stride", "\"0123456789abcdef\".charAt(i)") + ";";
            case 6 -> "for (int j = 0; j < " + pick("2", "s.few") + "; j++) " + access().replace("[i]", "[i + j]");
            default -> "k += " + pick("1", "stride", "2") + ";";
        };
    }

    private String loop() {
        // One access alone leaves no other check to fail first, as where only the counter wraps.
        boolean isBare = random.nextInt(4) == 0;
        StringBuilder body = new StringBuilder(isBare ? "sum += a[i + offset];" : access()).append('\n');
        if (random.nextInt(3) == 0) body.append("if ((i & 1) == 0 && s.last != null) sum += s.last.few;\n");
        for (int i = isBare ? -1 : random.nextInt(4); i >= 0; i--) body.append(loopStatement()).append('\n');
        String mayWrap = pick("int i = low; i <= n; i += 3", "int i = low; i <= n; i++", "int i = low; i < n; i += 3");
        String header = isBare ? mayWrap : pick("int i = low; i < n; i++", "int i = low; i < n; i++", mayWrap,
                "int i = n; i >= low; i--", "int i = n; i > low; i -= 2", "int i = low; i != n; i++",
                "int i = n; i != low; i--", "int i = low; i < s.n; i++", "int i = low; n > i; i++",
                "int i = low; s.next != null && i < s.next.n; i++", "int i = low; i < s.a.length - 30; i++");
        return """
                int low = s.low, n = s.n, offset = s.offset, stride = s.stride, k = 8, fuel = 0;
                int[] a = s.a;
                for (%s) {
                if (++fuel > 90) break;
                s.progress = i;
                %s}
                """.formatted(header, body);
    }

    private String objectStatement(int depth) {
        String one = pick("p", "q", "r");
        String other = pick("p", "q", "r");
        return switch (random.nextInt(depth > 0 ? 10 : 5)) {
            case 0 -> pick("#.value += s.n;", "#.bump(s.a[s.offset]);", "s.progress += #.value;", "sum += #.small += s.stride;")
                    .replace("#", one);
            case 1 -> pick("#.link = @;", "#.link = @;", "#.link = new Link(s.low);", "if (#.link != null) #.link.value++;",
                    "if (#.link == @) sum++;", "# = @;").replace("#", one).replace("@", other);
            case 2 -> pick("sum += count.addAndGet(s.n);", "if (count.compareAndSet(s.low, s.n)) sum++;",
                    "sum += count.getAndSet(#.value);", "latest.set(#);", "if (latest.compareAndSet(#, @)) sum += 2;")
                    .replace("#", one).replace("@", other);
            case 3, 4 -> "if (s.mutation == " + (1 + random.nextInt(Situation.MUTATIONS - 1)) + ") "
                    + pick("sum += s.observe(p, q, r, latest.get()) + count.get();", "throw new Link.Thrown(" + one + ");");
            case 5, 6 -> "synchronized (" + one + ") {\n" + objectStatements(depth - 1) + "}";
            case 7 -> "for (int i# = 0; i# < s.few; i#++) {\n".replace("#", "" + depth) + objectStatements(depth - 1) + "}";
            case 8 -> "if ((s.round & " + depth + ") == 0) {\n" + objectStatements(depth - 1) + "}";
            default -> "try {\n" + objectStatements(depth - 1) + "} catch (RuntimeException e" + depth
                    + ") { sum += s.observe(p, q, r, latest.get()); }";
        };
    }

    private String objectStatements(int depth) {
        StringBuilder body = new StringBuilder();
        for (int i = random.nextInt(3); i >= 0; i--) body.append(objectStatement(depth)).append('\n');
        return body.toString();
    }

    private String objects() {
        return """
                Link p = new Link(1), q = new Link(s.n), r = new Link(3);
                var count = new java.util.concurrent.atomic.AtomicLong(1);
                var latest = new java.util.concurrent.atomic.AtomicReference<Link>();
                %s%s%sif (s.mutation != 0) sum += s.observe(p, q, r, latest.get());
                sum += p.value + q.value + count.get();
                """.formatted(objectStatements(1), objectStatements(2), objectStatements(2));
    }

    private String arrayStatement(int depth) {
        String at = pick("0", "1", "0", "1", "0", "1", "0", "1", "0", "1", "0", "1", "s.offset");
        return switch (random.nextInt(depth > 0 ? 10 : 6)) {
            case 0, 1 -> pick("bytes[#] += 50 * s.n;", "chars[#] -= s.n;", "shorts[#] += 9000 * s.n;", "flags[#] ^= s.low > 0;",
                    "floats[#] += 0.3f * s.n;", "longs[#] -= (long) s.stride << 20;", "sum += bytes[#] + chars[#] + shorts[#];",
                    "sum += flags[#] ? floats[#] : longs[#];", "bytes[#] = (byte) s.a[s.offset];").replace("#", at);
            case 2 -> pick("links[#] = p;", "links[#] = new Link(s.n);", "links[#] = s.next == null ? null : links[0];",
                    "if (links[#] == p) sum++;", "links[#].value += s.n;", "any[#] = links;", "any[#] = any;", "any[#] = bytes;",
                    "any[#] = s.any;", "rows[#] = s.any;", "rows[#] = s.other;", "if (any[#] instanceof Link[] same) sum += same.length;")
                    .replace("#", at);
            case 3 -> "if (s.mutation " + pick("== " + random.nextInt(Situation.MUTATIONS), "% 3 == 1") + ") "
                    + pick("rows[0] = p;", "rows[1] = bytes;", "bytes[2] = 1;", "sum += longs[-1];", "sum += new int[-1].length;",
                            "sum += ((int[]) any[0]).length;", "sum += " + SEEN + ";");
            case 4 -> pick("sum += bytes.clone()[1];", "System.arraycopy(chars, 0, chars, 1, 1);", "s.other = longs;",
                    "sum += (long) LONGS.getAndAdd(longs, 1, 3L);", "sum += links.getClass().getName().length();");
            case 5 -> "{ long[] fresh = {longs[1], s.n}; " + pick("sum += fresh[1];", "longs = fresh;", "any[1] = fresh;") + " }";
            case 6 -> "synchronized (" + pick("links", "bytes") + ") {\n" + arrayStatements(depth - 1) + "}";
            case 7 -> "for (int i# = 0; i# < s.few; i#++) {\n".replace("#", "" + depth) + arrayStatements(depth - 1) + "}";
            case 8 -> "if ((s.round & " + depth + ") == 0) {\n" + arrayStatements(depth - 1) + "}";
            default -> "try {\n" + arrayStatements(depth - 1) + "} catch (RuntimeException e" + depth + ") { sum += " + SEEN + "; }";
        };
    }

    private String arrayStatements(int depth) {
        StringBuilder body = new StringBuilder();
        for (int i = random.nextInt(4); i >= 0; i--) body.append(arrayStatement(depth)).append('\n');
        return body.toString();
    }

    private String arrays() {
        return """
                Link p = new Link(1);
                Link[] links = {p, new Link(s.n)};
                Object[] any = new Object[2], rows = new int[2][];
                byte[] bytes = {1, (byte) s.n};
                char[] chars = new char[2];
                short[] shorts = new short[2];
                boolean[] flags = new boolean[2];
                float[] floats = {-0f, s.n};
                long[] longs = {s.n, -1};
                %s%s%sif (s.mutation != 0) sum += %s;
                sum += bytes[0] + chars[1] + shorts[0] + longs[1];
                """.formatted(arrayStatements(1), arrayStatements(2), arrayStatements(2), SEEN);
    }

    public static void main(String[] args) throws IOException {
        NearMissGenerator generator = new NearMissGenerator(Long.parseLong(args[0]));
        int count = Integer.parseInt(args[1]);
        StringBuilder methods = new StringBuilder();
        StringBuilder cases = new StringBuilder();
        for (int i = 0; i < count; i++) {
            methods.append("static long method%d(Situation s) {\nlong sum = 0;\n%sreturn sum;\n}\n\n"
                    .formatted(i, i % 4 == 3 ? generator.arrays() : i % 4 == 2 ? generator.objects() : generator.loop()));
            cases.append("case %d -> NearMisses::method%d;\n".formatted(i, i));
        }
        Path source = Path.of(args[2], "NearMisses.java");
        Files.writeString(source, """
                public class NearMisses extends Situation {
                %s
                public static void main(String[] args) {
                for (int i = 0; i < %d; i++) {
                exercise("method" + i, switch (i) {
                %sdefault -> throw new AssertionError(i);
                });
                }
                }
                }
                """.formatted(methods, count, cases));
        System.exit(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-g", "-proc:none", source.toString()));
    }
}
