import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Random;

/** Usage: Mutations SEED COUNT. Runs copies of Subject with one byte damaged, and prints how each ended. */
public final class Mutations {
    private static final int MAJOR_VERSION = 7;
    private static final int HEADER = 8;
    private static final String GOTO_ITSELF = "\u00a7\0\0";

    private static final class Definer extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass("Subject", bytes, 0, bytes.length);
        }
    }

    private Mutations() {}

    private static String outcome(byte[] bytes) {
        try {
            return "result " + new Definer().define(bytes).getField("RESULT").get(null);
        } catch (ExceptionInInitializerError e) {
            return e.getCause().getClass().getSimpleName();
        } catch (ReflectiveOperationException | LinkageError | VirtualMachineError e) {
            return e.getClass().getSimpleName();
        }
    }

    public static void main(String[] args) throws IOException {
        byte[] original;
        try (InputStream in = Mutations.class.getResourceAsStream("Subject.class")) {
            original = in.readAllBytes();
        }
        Random random = new Random(Long.parseLong(args[0]));
        StringBuilder report = new StringBuilder();
        for (int i = Integer.parseInt(args[1]); i > 0; i--) {
            byte[] bytes = original.clone();
            bytes[MAJOR_VERSION] = (byte) (random.nextBoolean() ? 49 : 61);
            int at = HEADER + random.nextInt(bytes.length - HEADER);
            // A small change is the likelier to get past the format checks. A branch backwards needs a byte of 0xFF.
            int value = Math.floorMod(random.nextBoolean() ? (bytes[at] & 0xFF) + random.nextInt(9) - 4 : random.nextInt(), 0xFF);
            bytes[at] = (byte) value;
            if (new String(bytes, StandardCharsets.ISO_8859_1).contains(GOTO_ITSELF)) {
                continue;
            }
            report.append("version ").append(bytes[MAJOR_VERSION]).append(", byte ").append(at).append(" = ");
            report.append(value).append(": ").append(outcome(bytes)).append('\n');
        }
        System.out.print(report);
    }
}
