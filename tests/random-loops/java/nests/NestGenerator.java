import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Usage: NestGenerator SEED METHODS FOLDER. Writes and compiles FOLDER/Nests.java, whose first methods are each of
 * {@link NestShapes} as it is. A line of FOLDER/kinds.txt has a method, its kind, and its number of near misses.
 */
final class NestGenerator {
    private static final Pattern CHOICE = Pattern.compile("\\{([^{}]*)}");
    private static final Pattern HOLE = Pattern.compile("#\\((.*?)\\)#");
    private static final List<String> TYPES = List.of("double", "double", "double", "double", "double", "float",
            "float", "float", "int", "int", "long", "long", "short", "char", "byte", "boolean");
    /** The most statements that a call runs, for each set of sizes. The smallest has loops of no trips. */
    private static final int[] WORK = {30_000, 4_000, 4_000, 1_500, 8};
    private static final int LONGEST = 100;

    private final List<NestShapes.Shape> shapes;
    private final boolean hasSegments;
    private final Random random;
    private final StringBuilder methods = new StringBuilder();
    private final StringBuilder runs = new StringBuilder();
    private final List<String> kinds = new ArrayList<>();

    private NestGenerator(List<NestShapes.Shape> shapes, boolean hasSegments, Random random) {
        this.shapes = shapes;
        this.hasSegments = hasSegments;
        this.random = random;
    }

    public static void main(String[] args) throws IOException {
        generate(NestShapes.ALL, args);
    }

    static void generate(List<NestShapes.Shape> shapes, String[] args) throws IOException {
        generate(shapes, false, args);
    }

    /** Keeps most operands in memory segments. */
    static final class OverSegments {
        public static void main(String[] args) throws IOException {
            generate(NestShapes.ALL, true, args);
        }
    }

    private static void generate(List<NestShapes.Shape> shapes, boolean hasSegments, String[] args) throws IOException {
        Random random = new Random(Long.parseLong(args[0]) * 0x9E3779B97F4A7C15L);
        NestGenerator generator = new NestGenerator(shapes, hasSegments, random);
        for (int i = 0; i < Integer.parseInt(args[1]); i++) generator.add(i);
        Files.write(Path.of(args[2], "kinds.txt"), generator.kinds);
        Generator.compile(Path.of(args[2], "Nests.java"), """
                import java.util.List;

                public class Nests {
                %s    public static void main(String[] args) {
                        NestDriver driver = new NestDriver(Nests.class, args);
                %s    }
                }
                """.formatted(generator.methods, generator.runs));
    }

    private void add(int number) {
        boolean isExact = number < shapes.size();
        NestShapes.Shape shape = isExact ? shapes.get(number)
                : random.nextInt(6) == 0 ? new NestShapes.Shape("random", RandomNest.write(random))
                : pick(shapes);
        int misses = isExact || shape.kind().equals("random") ? 0 : random.nextInt(8) == 0 ? 2 : 1;
        List<String> lines = fillHoles(shape.text(), misses).lines().toList();
        List<String> code = lines.subList(1, lines.size());
        List<Nest> nests = Nest.parse(code);
        // Many near misses reach one element further, and would only throw.
        int slack = random.nextInt(8) < (misses > 0 ? 7 : 2) ? 2 : 0;
        List<Operand> operands = operands(lines.get(0), String.join("\n", code), slack);

        String name = "kernel" + number;
        NestWriter writer = new NestWriter(name, operands, random);
        kinds.add("%s %s %d".formatted(name, shape.kind(), misses));
        methods.append(writer.write(nests).indent(4)).append('\n');
        runs.append("        driver.run(\"%s\", %dL, List.of(%s), new int[][] {%s});\n".formatted(name,
                random.nextLong(), writer.parameters().stream().map(Operand::source).collect(Collectors.joining(", ")),
                Arrays.stream(WORK).mapToObj(work -> sizes(nests, operands, work)).collect(Collectors.joining(", "))));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String fillHoles(String shape, int misses) {
        String text = CHOICE.matcher(shape).replaceAll(choice -> {
            String chosen = pick(List.of(choice.group(1).split("\\|", -1)));
            return Matcher.quoteReplacement(chosen.stripLeading());
        });
        List<List<String>> holes = HOLE.matcher(text).results().map(hole -> List.of(hole.group(1).split("@"))).toList();
        int[] chosen = new int[holes.size()];
        for (int i = 0; i < misses; i++) {
            int hole = random.nextInt(chosen.length);
            chosen[hole] = random.nextInt(1, holes.get(hole).size());
        }
        for (int hole = 0; hole < chosen.length; hole++) {
            text = HOLE.matcher(text).replaceFirst(Matcher.quoteReplacement(holes.get(hole).get(chosen[hole]).strip()));
        }
        return text;
    }

    /** Most have one type and one kind of storage, so that they can be aliased. */
    private List<Operand> operands(String declarations, String code, int slack) {
        String usualType = pick(TYPES);
        Operand.Storage usualStorage = storage();
        boolean hasPitch = random.nextInt(3) == 0;
        List<Operand> operands = new ArrayList<>();
        for (String declaration : declarations.split(" ")) {
            String name = declaration.substring(0, 1);
            if (!Pattern.compile("\\b" + name + "\\b").matcher(code).find()) continue;
            List<String> extents = List.of(declaration.substring(2, declaration.length() - 1).split(","));
            String type = random.nextInt(16) == 0 ? pick(TYPES) : usualType;
            Operand.Storage storage = random.nextInt(8) == 0 ? storage() : usualStorage;
            boolean isPossible = switch (storage) {
                case ROWS -> extents.size() > 1;
                case ROW_HOLDERS -> extents.size() == 2;
                case BUFFER -> !type.equals("boolean");
                default -> true;
            };
            if (!isPossible || extents.size() == 1 && random.nextInt(3) > 0) storage = Operand.Storage.FLAT;
            boolean isPlain = storage == Operand.Storage.FLAT || storage == Operand.Storage.BUFFER;
            if (hasSegments && isPlain && !type.equals("boolean")) storage = Operand.Storage.SEGMENT;
            operands.add(new Operand(name.toLowerCase(), type, storage, hasPitch && isPlain, slack, extents));
        }
        return operands;
    }

    private Operand.Storage storage() {
        if (hasSegments && random.nextInt(4) > 0) return Operand.Storage.FLAT;
        int draw = random.nextInt(20);
        return draw < 7 ? Operand.Storage.ROWS : draw < 10 ? Operand.Storage.FLAT : draw < 11 ? Operand.Storage.BUFFER
                : draw < 12 ? Operand.Storage.CELLS : pick(Operand.Storage.ON_ANY_JDK);
    }

    /** One extent stays long for as long as the others can shrink. */
    private String sizes(List<Nest> nests, List<Operand> operands, int work) {
        int[] sizes = {0, 0, 0, random.nextInt(1, 4)};
        for (int i = 0; i < 3; i++) sizes[i] = work < LONGEST ? random.nextInt(4) : random.nextInt(3, LONGEST + 1);
        int favourite = random.nextInt(3);
        while (work >= LONGEST && cost(nests, operands, sizes) > work) {
            int shrunk = random.nextInt(3);
            if (shrunk != favourite || random.nextInt(8) == 0) sizes[shrunk] -= sizes[shrunk] / 4;
        }
        return Arrays.toString(sizes).replace('[', '{').replace(']', '}');
    }

    /** Making and hashing a cell costs as much as several statements. */
    private static long cost(List<Nest> nests, List<Operand> operands, int[] sizes) {
        long cost = nests.stream().mapToLong(nest -> nest.work(sizes)).sum();
        for (Operand operand : operands) {
            long elements = operand.storage() == Operand.Storage.CELLS ? 3 : 1;
            for (int i = 0; i < operand.rank(); i++) elements *= operand.length(i, sizes) - operand.slack();
            cost = Math.max(cost, 2 * elements);
        }
        return cost;
    }
}
