import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Usage: NearMissGenerator SEED EXTRA FOLDER. Writes and compiles FOLDER/Loops.java: each of {@link Shapes} as it is,
 * with each near miss alone, and EXTRA loops with two at once. FOLDER/exact.txt names the methods that have none.
 */
final class NearMissGenerator {
    private static final Pattern HOLE = Pattern.compile("#\\((.*?)\\)#", Pattern.DOTALL);
    private static final String[] RELATIONS = {"<", "<=", ">", ">="};

    private final Random random;
    private final List<String> methods = new ArrayList<>();

    private NearMissGenerator(Random random) {
        this.random = random;
    }

    public static void main(String[] args) throws IOException {
        generate(Shapes.ALL, args);
    }

    static void generate(List<String> shapes, String[] args) throws IOException {
        long seed = Long.parseLong(args[0]);
        NearMissGenerator generator = new NearMissGenerator(new Random(seed * 0x9E3779B97F4A7C15L));
        List<String> exact = new ArrayList<>();
        for (String shape : shapes) {
            exact.add(generator.add(shape, Map.of()));
            generator.addEachMiss(shape);
        }
        for (int i = Integer.parseInt(args[1]); i > 0; i--) generator.addTwoMisses(shapes);
        Files.write(Path.of(args[2], "exact.txt"), exact);
        Generator.compileLoops(args[2], seed, generator.methods);
    }

    private static List<String[]> holesOf(String shape) {
        return HOLE.matcher(shape).results().map(hole -> hole.group(1).split("@")).toList();
    }

    private void addEachMiss(String shape) {
        List<String[]> holes = holesOf(shape);
        for (int hole = 0; hole < holes.size(); hole++) {
            for (int miss = 1; miss < holes.get(hole).length; miss++) add(shape, Map.of(hole, miss));
        }
    }

    private void addTwoMisses(List<String> shapes) {
        String shape = shapes.get(random.nextInt(shapes.size()));
        List<String[]> holes = holesOf(shape);
        Map<Integer, Integer> misses = new HashMap<>();
        while (misses.size() < 2) {
            int hole = random.nextInt(holes.size());
            misses.put(hole, random.nextInt(1, holes.get(hole).length));
        }
        add(shape, misses);
    }

    /** {@code misses} says which choice some of the holes take. Returns the method's name. */
    private String add(String shape, Map<Integer, Integer> misses) {
        String body = shape;
        List<String[]> holes = holesOf(shape);
        for (int hole = 0; hole < holes.size(); hole++) {
            String choice = holes.get(hole)[misses.getOrDefault(hole, 0)].strip();
            body = HOLE.matcher(body).replaceFirst(Matcher.quoteReplacement(choice));
        }
        body = body.replace("$", RELATIONS[random.nextInt(RELATIONS.length)]);
        String name = "kernel" + methods.size();
        methods.add("    static long %s(%s) {\n%s    }\n\n".formatted(name, Inputs.PARAMETERS, body.indent(8)));
        return name;
    }
}
