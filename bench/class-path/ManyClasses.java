import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** "ManyClasses COUNT JAR" writes a jar of small classes. "ManyClasses COUNT" times their loading from the class path. */
public final class ManyClasses {
    /** Copied under other names of the same length, a hundred to a package. */
    static final class Template {
        static int count;

        static {
            count++;
        }
    }

    private static final String TEMPLATE = "ManyClasses$Template";

    private ManyClasses() {}

    private static String name(int index) {
        String digits = Long.toString(100_000_000_000_000_000L + index).substring(1);
        return "p" + digits.substring(0, 15) + ".C" + digits.substring(15);
    }

    private static void write(int count, String jar) throws IOException {
        try (InputStream in = ManyClasses.class.getResourceAsStream(TEMPLATE + ".class");
                ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(new FileOutputStream(jar)))) {
            String template = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
            for (int i = 0; i < count; i++) {
                String path = name(i).replace('.', '/');
                out.putNextEntry(new ZipEntry(path + ".class"));
                out.write(template.replace(TEMPLATE, path).getBytes(StandardCharsets.ISO_8859_1));
            }
        }
    }

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        int count = Integer.parseInt(args[0]);
        if (args.length > 1) {
            write(count, args[1]);
            return;
        }
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            Class.forName(name(i));
        }
        System.out.println("nanoseconds per class " + (System.nanoTime() - start) / count);
    }
}
