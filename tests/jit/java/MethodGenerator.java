import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import javax.tools.ToolProvider;

/** Usage: MethodGenerator SEED METHODS FOLDER. Writes FOLDER/Methods.java and compiles it against its own class path. */
final class MethodGenerator {
    /** The first methods are small and call no other, so the rest can inline them. */
    private static final int LEAVES = 6;

    private MethodGenerator() {}

    public static void main(String[] args) throws IOException {
        long seed = Long.parseLong(args[0]);
        int count = Integer.parseInt(args[1]);
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        StringBuilder methods = new StringBuilder();
        StringBuilder cases = new StringBuilder();
        for (int i = 0; i < count; i++) {
            int statements = i < LEAVES ? 1 + i / 2 : 3 + random.nextInt(4);
            methods.append(new MethodWriter(random, i < LEAVES ? 0 : Math.min(i, 2 * LEAVES)).write("method" + i, statements));
            cases.append("case %d: return method%d(x, y, z, node, shape, array, any);\n".formatted(i, i));
        }
        Path source = Path.of(args[2], "Methods.java");
        Files.writeString(source, """
                public class Methods extends World {
                %s
                long call(int method, %s) {
                switch (method) {
                %sdefault: throw new AssertionError(method);
                }
                }

                public static void main(String[] args) {
                new Methods().run(%dL, %d);
                }
                }
                """.formatted(methods, MethodWriter.PARAMETERS, cases, seed, count));
        System.exit(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-g", "-proc:none", source.toString()));
    }
}
