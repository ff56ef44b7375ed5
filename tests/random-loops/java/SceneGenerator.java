import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;

/** Usage: SceneGenerator SEED KERNELS FOLDER. Writes and compiles FOLDER/SceneLoops.java. */
final class SceneGenerator {
    private SceneGenerator() {}

    public static void main(String[] args) throws IOException {
        long seed = Long.parseLong(args[0]);
        int kernels = Integer.parseInt(args[1]);
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        StringBuilder methods = new StringBuilder();
        StringBuilder cases = new StringBuilder();
        for (int i = 0; i < kernels; i++) {
            methods.append(new SceneKernelWriter(random).write("kernel" + i));
            cases.append("case %d -> kernel%d(scene);\n".formatted(i, i));
        }
        Generator.compile(Path.of(args[2], "SceneLoops.java"), """
                public class SceneLoops {
                %s
                    public static void main(String[] args) {
                        Scene.run(%dL, %d, (kernel, scene) -> switch (kernel) {
                %s            default -> throw new AssertionError(kernel);
                        });
                    }
                }
                """.formatted(methods, seed, kernels, cases));
    }
}
