import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import javax.tools.ToolProvider;

/** Usage: VectorGenerator SEED METHODS FOLDER. Writes and compiles FOLDER/Vectors.java, for the JDK that runs it. */
final class VectorGenerator {
    private VectorGenerator() {}

    public static void main(String[] args) throws IOException {
        long seed = Long.parseLong(args[0]);
        Random random = new Random(seed * 0x9E3779B97F4A7C15L + Runtime.version().feature());
        VectorWriter writer = new VectorWriter(random);
        StringBuilder methods = new StringBuilder();
        StringBuilder calls = new StringBuilder();
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            methods.append(writer.method("method" + i, i));
            calls.append("        run(\"method%1$d\", Vectors::method%1$d);\n".formatted(i));
        }
        String segment = Runtime.version().feature() < 22 ? "" : """
                    static final java.lang.foreign.MemorySegment SEGMENT = java.lang.foreign.Arena.global()
                            .allocateFrom(java.lang.foreign.ValueLayout.JAVA_BYTE, bytes);
                """;
        Path source = Path.of(args[2], "Vectors.java");
        Files.writeString(source, """
                import static jdk.incubator.vector.VectorOperators.*;

                import java.nio.ByteOrder;
                import jdk.incubator.vector.*;

                public class Vectors extends VectorDriver {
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
