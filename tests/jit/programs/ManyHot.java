import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Usage: ManyHot LOG, which is where -verbose:jit goes. Makes eight methods hot at once, checks their results until LLVM
 * has compiled all but the two that may be inlined, and prints how many threads LLVM has.
 */
final class ManyHot {
    interface Step {
        long apply(long x, int i);
    }

    private static final List<Step> STEPS = List.of(
            (x, i) -> x * 31 + i,
            (x, i) -> x ^ x << 7 ^ i,
            (x, i) -> Long.rotateLeft(x, i) + 1,
            (x, i) -> x / (i + 1) + x * 3,
            (x, i) -> x % 1009 + x * i,
            (x, i) -> Math.max(x * 5, i) - 7,
            (x, i) -> x + Long.bitCount(x + i),
            (x, i) -> x + new long[i].length);

    static long repeat(Step step, int times) {
        long x = 12345;
        for (int i = 0; i < times; i++) x = step.apply(x, i);
        return x;
    }

    static boolean areCompiled(Path log) throws IOException {
        List<String> byLlvm = Files.readAllLines(log).stream().filter(line -> line.endsWith(" ms")).toList();
        return STEPS.stream()
                .map(step -> "compiled " + step.getClass().getName() + ".apply")
                .filter(start -> byLlvm.stream().anyMatch(line -> line.contains(start)))
                .count() >= STEPS.size() - 2;
    }

    public static void main(String[] args) throws IOException {
        long[] interpreted = STEPS.stream().mapToLong(step -> repeat(step, 3)).toArray();
        for (boolean isLast = false; !isLast; ) {
            isLast = areCompiled(Path.of(args[0]));
            for (int call = 0; call < 800_000; call++) {
                int which = call % STEPS.size();
                if (repeat(STEPS.get(which), 3) != interpreted[which]) throw new AssertionError(which);
            }
        }
        int threads = 0;
        try (DirectoryStream<Path> tasks = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
            for (Path task : tasks) threads += Files.readString(task.resolve("comm")).equals("cratonvm-jit\n") ? 1 : 0;
        }
        System.out.println(threads);
    }
}
