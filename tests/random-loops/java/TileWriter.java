import java.util.Random;

/**
 * Writes one kernel with an access pattern that tiles serve, and calls of it. Its sizes are mostly no multiple of a
 * tile, and large enough for tiles on a device of 40 multiprocessors.
 *
 * <p>A kernel runs over x below w and y below h, with n trips in any inner loop. It reads a and b and writes c, whose
 * rows are p, q and r apart and start at o.
 */
final class TileWriter {
    enum Family {
        PRODUCT, ROWS, BROADCAST, WINDOW, STREAM, REDUCTION, HISTOGRAM, RECORDS, TRIANGLE, TRANSPOSE, CONDITION, CHECK,
        CHECKED_PRODUCT, COLUMNS
    }

    private static final String[] TYPES = {"float", "float", "double", "int", "long", "short", "char", "byte"};

    private final Random random;
    private final String name;
    private final boolean spoiled;
    private final boolean specialized;
    private final StringBuilder calls = new StringBuilder();
    private String type;
    private String counter = "threads";
    private double limit;
    private final String body;

    /** A spoiled kernel is also called with arrays that are the same, or too short. */
    TileWriter(Random random, String name, Family family, boolean spoiled) {
        this.random = random;
        this.name = name;
        this.spoiled = spoiled;
        specialized = random.nextInt(3) == 0;
        type = pick(TYPES);
        body = switch (family) {
            case PRODUCT -> product();
            case ROWS -> rows();
            case BROADCAST -> broadcast();
            case WINDOW -> window();
            case STREAM -> stream();
            case REDUCTION -> reduction();
            case HISTOGRAM -> histogram();
            case RECORDS -> records();
            case TRIANGLE -> triangle();
            case TRANSPOSE -> transpose();
            case CONDITION -> condition();
            case CHECK -> check();
            case CHECKED_PRODUCT -> checkedProduct();
            case COLUMNS -> columns();
        };
    }

    String method() {
        return """
                    @craton.gpu.GpuKernel(admit = craton.gpu.AdmissionHint.ALLOW_DIV_BY_ZERO, specialize = {%s})
                    public static long %s(T[] a, T[] b, T[] c, int w, int h, int n, int p, int q, int r, int o) {
                        long total = 0;
                %s        return total;
                    }

                """.formatted(specialized ? "3, 4, 5, 6, 7, 8, 9" : "", name, body.indent(8))
                .replaceAll("\\bT\\b", type).replaceAll("\\bS\\b", isNarrow() ? "int" : type);
    }

    String calls() {
        return calls.toString();
    }

    String limit() {
        return spoiled || limit == 0 ? "" : "%s %s %d\n".formatted(name, counter, (long) limit);
    }

    private boolean isNarrow() {
        return type.equals("short") || type.equals("char") || type.equals("byte");
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private int between(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    /** At least `least`: a multiple of `tile`, or just beside one, or anything. */
    private int size(int least, int tile) {
        int whole = (least + tile) / tile * tile;
        return switch (random.nextInt(4)) {
            case 0 -> whole;
            case 1 -> whole + (random.nextBoolean() ? 1 : -1);
            default -> least + random.nextInt(tile);
        };
    }

    private void call(int[] lengths, int w, int h, int n, int p, int q, int r) {
        int o = random.nextBoolean() ? 4 * random.nextInt(20) : random.nextInt(70);
        TileDriver.Flaw[] flaws = TileDriver.Flaw.values();
        calls.append("        call(Tiles.class, \"%s\", Flaw.%s, new int[] {%d, %d, %d}, %d, %d, %d, %d, %d, %d, %d);\n"
                .formatted(name, flaws[spoiled ? random.nextInt(flaws.length) : 0], lengths[0] + o, lengths[1] + o,
                        lengths[2] + o, w, h, n, p, q, r, o));
    }

    /** About n trips, with k from 0 to n. */
    private String innerLoop() {
        return pick("for (int k = 0; k < n; k++)", "for (int k = 0; k < n; k++)", "for (int k = n - 1; k >= 0; k--)",
                "for (int k = 1; k <= n; k++)", "for (int k = 0; k != n; k++)");
    }

    private String step(String left, String right) {
        return pick("s += %1$s * %2$s;", "s = s / 2 + (%1$s - %2$s);", "s += %1$s * %2$s + k;",
                "{ S d = %1$s + %2$s; s = d < s ? d : s; }").formatted(left, right);
    }

    private String result(String index) {
        return pick("c[%1$s] = (T) s;", "c[%1$s] = (T) (s * 3 + c[%1$s]);").formatted(index);
    }

    private String product() {
        boolean batched = random.nextInt(4) == 0;
        String left = "a[%s + o]".formatted(pick("y * p + k", "k * p + y") + (batched ? " + z * r" : ""));
        String right = "b[%s]".formatted(pick("k * q + x + o", "x * q + k", "k * q + (w - 1 - x)"));
        String at = batched ? "(z * h + y) * r + x + o" : "y * r + x + o";
        for (int call = 0; call < 2; call++) {
            boolean large = call == 0 && !spoiled;
            int w = size(large ? 520 : 100, 64);
            int h = size(!large ? 100 : batched ? 260 : 580, 64);
            int n = large ? between(8, 19) : between(16, 70);
            int p = Math.max(h, n) + between(1, 3);
            int q = Math.max(w, n) + between(1, 3);
            int r = w + between(0, 2);
            call(new int[] {p * p + r, q * q, 2 * h * r}, w, h, n, p, q, r);
            limit += 0.5 * w * h * (batched ? 2 : 1);
        }
        String nest = random.nextInt(4) == 0 && !batched ? """
                for (int y = 0; y < h; y++) {
                    for (int k = 0; k < n; k++) {
                        for (int x = 0; x < w; x++) c[%s] += %s * %s;
                    }
                }
                """.formatted(at, left, right) : """
                for (int y = 0; y < h; y++) {
                    for (int x = 0; x < w; x++) {
                        S s = (S) y;
                        %s %s
                        %s
                    }
                }
                """.formatted(innerLoop(), step(left, right), result(at));
        return batched ? "for (int z = 0; z < 2; z++)\n" + nest : nest;
    }

    private String rows() {
        counter = "global_sectors";
        for (int call = 0; call < 2; call++) {
            int w = call == 0 ? size(40, 32) : size(260, 128);
            int n = call == 0 ? between(130, 400) : between(17, 63);
            int p = n + between(1, 9);
            call(new int[] {w * p + p, w * p + p, w}, w, 1, n, p, p, 0);
            limit += 0.9 * w * n;
        }
        String step = step(pick("a[x * p + k + o]", "a[at++]"), pick("b[k]", "b[n - k + o]", "(S) x"));
        return """
                for (int x = 0; x < w; x++) {
                    S s = %s;
                    int at = x * p + o;
                    %s %s
                    %s
                }
                """.formatted(pick("0", "b[x]", "c[x + o]"), innerLoop(), step, result("x + o"));
    }

    /** The limit is on the sectors of b, which a tile fetches once for a chunk and a warp once for each trip. */
    private String columns() {
        counter = "global_sectors";
        type = pick("float", "int");
        for (int call = 0; call < 2; call++) {
            int w = spoiled ? size(40, 32) : 32 * between(2, 9);
            int n = between(130, 400);
            int p = w + (spoiled ? between(0, 9) : 8 * between(0, 2));
            call(new int[] {(n + 1) * p, n + 1, w}, w, 1, n, p, 0, 0);
            limit += w / 32 * n * 4.6;
        }
        String step = step(pick("a[k * p + x]", "a[(n - k) * p + x]", "a[k * p + w - 1 - x]"),
                pick("b[k]", "b[n - k + o]"));
        return random.nextInt(3) == 0 ? """
                for (int x = 0; x < w; x++) {
                    %s c[x + o] += a[k * p + x] * b[k];
                }
                """.formatted(innerLoop()) : """
                for (int x = 0; x < w; x++) {
                    S s = 0;
                    %s %s
                    %s
                }
                """.formatted(innerLoop(), step, result("x + o"));
    }

    private String broadcast() {
        counter = "global_sectors";
        for (int call = 0; call < 2; call++) {
            boolean large = call == 0 && !spoiled && random.nextInt(3) == 0;
            int w = large ? size(82_000, 512) : size(130, 64);
            int n = large ? between(64, 70) : between(300, 500);
            call(new int[] {Math.max(w, n + 1), n + 1, w}, w, 1, n, 0, 0, 0);
            limit += w * (n / 40.0 + 0.5);
        }
        String step = step("a[k + o]", "(b[k + o] - a[x])");
        if (random.nextInt(3) == 0) step = "{ S u = a[k + o]; if (k != x) s += u / (S) ((x ^ k) | 1); }";
        return """
                for (int x = 0; x < w; x++) {
                    S s = 0;
                    %s %s
                    %s
                }
                """.formatted(innerLoop(), step, result("x + o"));
    }

    private String window() {
        int w = size(isNarrow() ? 520 : 130, 128);
        int h = size(530, 16);
        int p = w + between(4, 7);
        call(new int[] {(h + 4) * p, 25, h * p}, w, h, 3, p, 0, p);
        limit = 0.5 * w * h;
        String sum = switch (random.nextInt(3)) {
            case 0 -> """
                    int at = (y + 1) * p + x + 1 + o;
                    s = a[at - p] + a[at - 1] * 2 + a[at] + a[at + 1] * 3 + a[at + p];
                    """;
            case 1 -> """
                    for (int i = -1; i <= 1; i++) {
                        int v = y + i < 0 ? 0 : y + i;
                        for (int j = -1; j <= 1; j++) {
                            int u = x + j >= w ? w - 1 : x + j < 0 ? 0 : x + j;
                            s += a[v * p + u + o] * b[i * 3 + j + 4];
                        }
                    }
                    """;
            default -> """
                    for (int i = 0; i < n; i++) {
                        for (int j = 0; j < n; j++) s += a[(y + i) * p + x + j + o] * b[i * n + j];
                    }
                    """;
        };
        return """
                for (int y = 0; y < h; y++) {
                    for (int x = 0; x < w; x++) {
                        S s = 0;
                %s        %s
                    }
                }
                """.formatted(sum.indent(8), result("y * r + x + o"));
    }

    private String stream() {
        boolean hasRows = random.nextInt(3) == 0;
        for (int call = 0; call < 3; call++) {
            int w = size(1600, 512);
            int h = hasRows ? between(2, 5) : 1;
            int r = w + between(0, 5);
            call(new int[] {h * r + 4, h * r + 4, h * r}, w, h, 4 * random.nextInt(2), 0, 0, r);
            limit += 0.7 * w * h;
        }
        String at = hasRows ? "y * r + x" : "x";
        String value = pick("a[@ + o] * b[@ + n]", "a[@ + o] + b[n] + x", "7", "a[@] - a[@ + 1]").replace("@", at);
        return "%sfor (int x = 0; x < w; x++) { S s = (S) (%s); %s }\n"
                .formatted(hasRows ? "for (int y = 0; y < h; y++) " : "", value, result(at + " + o"));
    }

    private String reduction() {
        for (int call = 0; call < 3; call++) {
            int w = size(call == 0 ? 20_000 : 600, 512);
            call(new int[] {w, w + 4, w}, w, 1, 4 * random.nextInt(2), 0, 0, 0);
        }
        return "for (int x = 0; x < w; x++) { long v = (long) (a[x + o] * 99) + (long) b[x + n]; %s %s }\n".formatted(
                pick("total += v;", "total ^= v;", "total = v > total ? v : total;", "total += 3; c[x] = (T) v;"),
                pick("", "c[x] += 1;"));
    }

    private String histogram() {
        type = pick("int", "long");
        counter = "global_sectors";
        for (int call = 0; call < 2; call++) {
            int w = call == 0 ? size(90_000, 256) : between(1, 3000);
            int bins = call == 0 ? 256 : 1 << between(0, 13);
            call(new int[] {w, w, bins}, w, 1, bins - 1, 0, 0, 0);
            limit += w * (call == 0 ? 0.45 : 2);
        }
        String update = pick("c[i] += 1;", "c[i] -= a[x];", "c[i] ^= a[x];", "c[i] &= a[x] | 0x7777;",
                "if (a[x] > c[i]) c[i] = a[x];");
        return "for (int x = 0; x < w; x++) { int i = ((int) (a[x] >> 9) & n) + o; %s }\n".formatted(update);
    }

    /** Not every point runs the loop, or not for as long. What Java does not load may not be on the device. */
    private String triangle() {
        int side = size(spoiled ? 70 : 130, 32);
        int p = side + between(1, 3);
        call(new int[] {p * p, p * p, p * p}, side, side, side, p, p, p);
        limit = 0.5 * side * side;
        String[] loops = {"k = 0; k <= y; k++", "k = 0; k < x; k++", "k = y + 1; k < n; k++", "k = n - 1; k >= y; k--",
            "k = x; k > 0; k--", "k = 0; k < (x < y ? x : y); k++", "k = 0; k < n; k++", "k = 0; k < n; k++"};
        int drawn = random.nextInt(loops.length);
        String guard = drawn < 6 && random.nextBoolean() ? "true" : pick("x < y", "x > y + 3", "(x + y) % 3 != 0");
        return """
                for (int y = 0; y < h; y++) {
                    for (int x = 0; x < w; x++) {
                        if (%s) {
                            S s = %s;
                            for (int %s) %s
                            %s
                        }
                    }
                }
                """.formatted(guard, pick("0", "c[y * r + x + o]"), loops[drawn],
                step(drawn < 6 || random.nextBoolean() ? "a[y * p + k + o]" : "a[k * p + y + o]",
                        pick("b[k * q + x + o]", "b[x * q + k]")), result("y * r + x + o"));
    }

    private String transpose() {
        int w = size(230, 32);
        int h = size(230, 32);
        int p = h + between(0, 3);
        int r = w + between(0, 3);
        call(new int[] {w * p, h * r, h * r}, w, h, 0, p, 0, r);
        limit = 0.5 * w * h;
        String value = pick("a[x * p + y + o]", "a[x * p + (h - 1 - y)] + b[y * r + x]", "a[x * p + y] - a[y]");
        return "for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) { S s = %s; %s }\n"
                .formatted(value, pick("", "if (s > 0) ") + result("y * r + x + o"));
    }

    private String condition() {
        for (int call = 0; call < 2; call++) {
            int w = size(1600, 512);
            call(new int[] {w, w, w}, w, 1, between(0, w), 0, 0, 0);
            limit += 0.7 * w;
        }
        String statement = pick("if (a[x] > 0) c[x + o] = b[x];", "if (c[x] > b[x + o]) c[x] = 0; else c[x] += a[x];",
                "if (x >= n && a[x - n] > 0) { c[x] = a[x - n]; total++; }",
                "if (a[x] > 0) { if (b[x] > 0) c[x] = 1; } else if (x != 7) c[x] = (T) (w / (x - 7));");
        return "for (int x = 0; x < w; x++) %s\n".formatted(statement);
    }

    /** Only the data decide whether the subscript is within bounds. In a spoiled kernel's second call, some are not. */
    private String check() {
        for (int call = 0; call < 2; call++) {
            int w = size(1600, 512);
            call(new int[] {w, spoiled && call == 1 ? 4000 : 4096, w}, w, 1, 0, 0, 0, 0);
            limit += 0.7 * w;
        }
        String statement = pick("c[x] = b[@];", "{ c[x] = 3; c[x] += b[@]; }", "if (a[x] > 0) c[x + o] = b[@];",
                "total += (long) b[@];");
        return "for (int x = 0; x < w; x++) { int i = (int) (a[x] * 1237); %s }\n"
                .formatted(statement.replace("@", "i - (i >> 12 << 12)"));
    }

    /** A product with a check before, in or after its loop. In a spoiled kernel, it fails in a few rows. */
    private String checkedProduct() {
        for (int call = 0; call < (spoiled ? 6 : 2); call++) {
            // From this size on, tiles never overlap too much.
            int least = spoiled ? 100 : 200;
            int w = size(least, 32);
            int h = size(least, 32);
            // Fewer trips would be unrolled, if they are constants.
            int n = between(33, 50);
            int p = Math.max(w, h) + between(1, 3);
            call(new int[] {p * p + n, 4096, h * w}, w, h, n, p, spoiled ? -between(0, 3) : 0, w);
            limit += 0.5 * w * h;
        }
        String left = pick("a[y * p + k + o]", "a[k * p + y + o]", "a[y * y + k + o]");
        String across = "a[x * p + k + o]";
        String lookUp = "{ int i = (int) (%s * 1237); %s s += b[i - (i >> 12 << 12) + q]; }";
        String inside = pick(lookUp.formatted(left, ""), lookUp.formatted("(%s + (x & 1))".formatted(left), ""),
                lookUp.formatted(left, "if (%s > 0)".formatted(across)), "");
        String outside = lookUp.formatted("(a[y * p + o] + (x >> 5))", "");
        boolean isBefore = random.nextBoolean();
        return """
                for (int y = 0; y < h; y++) {
                    for (int x = 0; x < w; x++) {
                        S s = (S) y;
                        %s
                        %s { %s %s }
                        %s
                        %s
                    }
                }
                """.formatted(isBefore ? outside : "", innerLoop(), inside, step(left, across),
                !isBefore && inside.isEmpty() ? outside : "", result("y * r + x + o"));
    }

    /** Each point has a few neighbouring elements, which are aligned or not as the constants fall. */
    private String records() {
        int width = between(2, 8);
        for (int call = 0; call < 2; call++) {
            int w = between(1, 300);
            call(new int[] {w * width + 16, 8, w * width + 16}, w, 1, 0, 0, 0, 0);
        }
        StringBuilder statements = new StringBuilder();
        int from = 2 * random.nextInt(3);
        int to = 2 * random.nextInt(3);
        for (int i = 0; i < width; i++) {
            String other = pick("b[%d]".formatted(i), "c[x * %d + %d]".formatted(width, to + random.nextInt(width)));
            String own = "a[x * %d + %d]".formatted(width, from + i);
            if (isNarrow()) own = pick(own, "(" + own + " & 255)");
            statements.append("    c[x * %d + %d] = (T) (%s + %s);\n".formatted(width, to + i, own, other));
        }
        return "for (int x = 0; x < w; x++) {\n%s}\n".formatted(statements);
    }
}
