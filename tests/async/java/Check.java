import craton.gpu.GpuRunnable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

final class Check {
    private Check() {}

    static void that(boolean holds) {
        if (!holds) throw new AssertionError();
    }

    static void equal(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) throw new AssertionError(actual + " is not " + expected);
    }

    static <T extends Throwable> T fails(Class<T> expected, GpuRunnable action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            if (thrown.getClass() == expected) return expected.cast(thrown);
            throw new AssertionError("not a " + expected, thrown);
        }
        throw new AssertionError("no " + expected);
    }

    static long peakResidentBytes() throws IOException {
        String status = Files.readString(Path.of("/proc/self/status"));
        int start = status.indexOf("VmHWM:") + "VmHWM:".length();
        return 1024 * Long.parseLong(status.substring(start, status.indexOf("kB", start)).strip());
    }

    /** The simulator's first counter of that name after `section`, while no driver call is under way. */
    static long counter(String section, String name) throws IOException {
        String counters = Files.readString(Path.of(System.getenv("CUDA_SIM_STATS")));
        that(counters.contains(section));
        int start = counters.indexOf(name + "\": ", counters.indexOf(section)) + name.length() + 3;
        return Long.parseLong(counters.substring(start, counters.indexOf(',', start)));
    }
}
