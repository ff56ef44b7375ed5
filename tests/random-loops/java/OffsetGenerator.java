import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/**
 * Usage: OffsetGenerator SEED KERNELS FOLDER, on JDK 22 or later. Writes loops over a segment whose offsets are long
 * arithmetic on their parameters. Each is called with small, aligned ones, and then with near misses: one parameter is
 * off by a few bytes, or by a power of two that an int would lose.
 */
final class OffsetGenerator {
    private record Layout(String name, String type, int size) {}

    private static final List<Layout> LAYOUTS = List.of(new Layout("JAVA_INT", "int", 4),
            new Layout("JAVA_LONG_UNALIGNED", "long", 8), new Layout("JAVA_LONG", "long", 8),
            new Layout("JAVA_SHORT", "short", 2), new Layout("JAVA_BYTE", "byte", 1),
            new Layout("JAVA_INT_UNALIGNED", "int", 4), new Layout("JAVA_SHORT.withByteAlignment(8)", "short", 8));
    private static final List<String> LOOPS = List.of("for (int i = 0; i < n; i++)", "for (long i = 0; i < n; i++)",
            "for (int i = 0; i < n + c % 64; i++)", "for (long i = n; i > 0; i--)",
            "for (long i = c; i <= c + 2L * n; i += 2)", "for (int i = n; i >= 0; i -= 3)");
    /** With good parameters each is a multiple of 8. `at` is a cursor, and S the size of an element. */
    private static final List<String> OFFSETS = List.of("a + i * b", "at", "at", "(a + at) - a", "a + (i << 3)",
            "(int) a + (int) i * (int) b", "(int) (i * b) + a", "(c + i) * 8", "a + i * 8L + b",
            "(int) a + (int) i * 8", "a + b * n - i * b + 4096",
            "i * b * 3 / 3 + a", "(a + i * b) % 8192", "(a + i * b) & 0x3FFF", "Math.min(a + i * b, 4000)",
            "a + (i * b >> 1 << 1)", "a + (i * b >>> 1) * 2", "i * (b << c % 2) + a", "-(-a - i * b)",
            "i % 2 == 0 ? a + i * b : at");
    private static final List<String> BODIES = List.of("sum += s.get(L, O) * (i + 1);",
            "s.set(L, O, (T) (i * 77 + 5));", "s.set(L, O, (T) (s.get(L, O) * 3 + i));",
            "if (i % 4 != 1) sum += s.get(L, O) ^ i;",
            "long in = O; for (int k = 0; k < 3; k++, in += b) sum += s.get(L, in) * (k + i);",
            "long from = O; for (long in = from; in < from + 2 * b && in < from + 200; in += S) sum += s.get(L, in);",
            "long from = O; for (long in = from; in < from + 24; in += S) sum += s.get(L, in) + i;",
            "sum += s.asSlice(O, b + 8).getAtIndex(JAVA_INT, 3) + s.asSlice(a).get(L, O);",
            "sum += s.getAtIndex(JAVA_INT, (O) / 4) + s.get(L, a);");

    private OffsetGenerator() {}

    public static void main(String[] args) throws IOException {
        Random random = new Random(Long.parseLong(args[0]) * 0x9E3779B97F4A7C15L);
        StringBuilder methods = new StringBuilder();
        StringBuilder runs = new StringBuilder();
        for (int number = 0; number < Integer.parseInt(args[1]); number++) {
            Layout layout = LAYOUTS.get(random.nextInt(LAYOUTS.size()));
            String body = BODIES.get(random.nextInt(BODIES.size())).replaceAll("\\bL\\b", "LAYOUT" + number)
                    .replaceAll("\\bT\\b", layout.type).replaceAll("\\bS\\b", Integer.toString(layout.size))
                    .replaceAll("\\bO\\b", OFFSETS.get(number % OFFSETS.size()));
            methods.append("""
                        static final Of%s%s LAYOUT%d = %s;
                        static long kernel%d(MemorySegment s, long a, long b, long c, int n) {
                            long sum = 0, at = a;
                            %s {
                                %s
                                at += %s;
                            }
                            return sum + at;
                        }

                    """.formatted(layout.type.substring(0, 1).toUpperCase(), layout.type.substring(1), number,
                    layout.name, number, LOOPS.get(random.nextInt(LOOPS.size())), body,
                    random.nextBoolean() ? "b" : "16"));
            runs.append("        run(\"kernel%d\", Offsets::kernel%d, %dL);\n"
                    .formatted(number, number, random.nextLong()));
        }
        Generator.compile(Path.of(args[2], "Offsets.java"), """
                import static java.lang.foreign.ValueLayout.*;

                import java.lang.foreign.*;
                import java.util.*;

                public class Offsets {
                    interface Kernel {
                        long call(MemorySegment s, long a, long b, long c, int n);
                    }

                    static final MemorySegment MEMORY = Arena.global().allocate(1 << 14, 64);
                    static final byte[] NOISE = new byte[1 << 14];
                    static final long[] ERRORS = {1, 2, 4, -4, -512, 8000, 1L << 29, 1L << 31, 1L << 32, -(1L << 32),
                        1L << 33, 1L << 61, 1L << 62, Long.MIN_VALUE, Long.MAX_VALUE - 4095};

                    static void run(String name, Kernel kernel, long seed) {
                        Random random = new Random(seed);
                        for (int left = Integer.getInteger("warm", 0); left > 0; left--) {
                            kernel.call(MEMORY, 64, 16, 2, 50);
                        }
                        for (int call = 0; call < 14; call++) {
                            long[] in = {8 * random.nextInt(40), 8 * random.nextInt(1, 4), random.nextInt(9)};
                            if (call > 1) in[random.nextInt(5) / 2] += ERRORS[random.nextInt(ERRORS.length)];
                            MEMORY.copyFrom(MemorySegment.ofArray(NOISE));
                            int trips = random.nextInt(30, 90);
                            String outcome;
                            try {
                                outcome = Long.toString(kernel.call(MEMORY, in[0], in[1], in[2], trips));
                            } catch (RuntimeException e) {
                                outcome = e.getClass().getSimpleName();
                            }
                            System.out.println(String.join(" ", name, Arrays.toString(in), outcome,
                                    Integer.toString(Arrays.hashCode(MEMORY.toArray(JAVA_INT)))));
                        }
                    }

                %s    public static void main(String[] args) {
                        new Random(1).nextBytes(NOISE);
                %s    }
                }
                """.formatted(methods, runs));
    }
}
