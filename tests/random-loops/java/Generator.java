import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import javax.tools.ToolProvider;

/** Usage: Generator SEED KERNELS FOLDER. Writes FOLDER/Loops.java and compiles it against its own class path. */
final class Generator {
    private Generator() {}

    public static void main(String[] args) throws IOException {
        long seed = Long.parseLong(args[0]);
        int kernels = Integer.parseInt(args[1]);
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        List<String> methods = new ArrayList<>();
        for (int i = 0; i < kernels; i++) methods.add(new KernelWriter(random).write("kernel" + i));
        compileLoops(args[2], seed, methods);
    }

    /** The methods are named kernel0, kernel1 and so on, and take the {@link Inputs}. */
    static void compileLoops(String folder, long seed, List<String> methods) throws IOException {
        StringBuilder cases = new StringBuilder();
        String arguments = Inputs.PARAMETERS.replaceAll("[\\w\\[\\]]+ (\\w+)", "in.$1");
        for (int i = 0; i < methods.size(); i++) {
            cases.append("            case %d: return kernel%d(%s);\n".formatted(i, i, arguments));
        }
        compile(Path.of(folder, "Loops.java"), """
                import static craton.gpu.AdmissionHint.*;

                public class Loops extends Driver {
                %s
                    long call(int kernel, Inputs in) {
                        switch (kernel) {
                %s            default: throw new AssertionError(kernel);
                        }
                    }

                    public static void main(String[] args) {
                        new Loops().run(%dL, %d);
                    }
                }
                """.formatted(String.join("", methods), cases, seed, methods.size()));
    }

    /** Ends the process with the compiler's status. */
    static void compile(Path source, String text) throws IOException {
        Files.writeString(source, text);
        System.exit(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-g", "-proc:none", source.toString()));
    }
}
