package agent;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/** An agent whose options are `OLD:NEW`, two texts of one length. It replaces the first in each class as that is loaded. */
public final class Rewriter implements ClassFileTransformer {
    static Instrumentation instrumentation;

    private final String[] texts;

    private Rewriter(String options) {
        texts = options.split(":");
    }

    public static void premain(String options, Instrumentation given) {
        System.out.println("premain " + options);
        instrumentation = given;
        given.addTransformer(new Rewriter(options));
    }

    /** As a jar's Launcher-Agent-Class. */
    public static void agentmain(String options, Instrumentation given) {
        premain("plain:boxed", given);
    }

    @Override
    public byte[] transform(Module module, ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] file) {
        if (!name.startsWith("agent/Subject$") && !name.equals("java/util/zip/Adler32")) return null;
        System.out.println("transform " + name + " " + module.getName() + " " + (loader != null) + " " + (domain != null));
        if (name.endsWith("Refused")) throw new IllegalStateException("the class is loaded as it is");
        if (name.endsWith("Spoilt")) return new byte[] {1, 2, 3, 4, 5, 6, 7, 8};
        return new String(file, StandardCharsets.ISO_8859_1).replace(texts[0], texts[1]).getBytes(StandardCharsets.ISO_8859_1);
    }
}
