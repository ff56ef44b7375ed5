import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/**
 * Usage: TileGenerator SEED KERNELS FOLDER. Writes and compiles FOLDER/Tiles.java, whose loops the GPU runs in tiles.
 * Each line of FOLDER/limits.txt names a kernel, a counter of the simulator, and a count that only tiles stay under.
 */
final class TileGenerator {
    private TileGenerator() {}

    public static void main(String[] args) throws IOException {
        long seed = Long.parseLong(args[0]);
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        StringBuilder methods = new StringBuilder();
        StringBuilder calls = new StringBuilder();
        StringBuilder limits = new StringBuilder();
        TileWriter.Family[] families = TileWriter.Family.values();
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            boolean spoiled = i / families.length % 3 == 2;
            TileWriter writer = new TileWriter(random, "kernel" + i, families[i % families.length], spoiled);
            methods.append(writer.method());
            calls.append(writer.calls());
            limits.append(writer.limit());
        }
        Files.writeString(Path.of(args[2], "limits.txt"), limits);
        Generator.compile(Path.of(args[2], "Tiles.java"), """
                public class Tiles extends TileDriver {
                %s
                    public static void main(String[] args) {
                        seed(%dL);
                %s    }
                }
                """.formatted(methods, seed, calls));
    }
}
