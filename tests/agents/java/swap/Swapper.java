package swap;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.charset.StandardCharsets;

/** An agent that redefines a class NameA with the class file of NameB, NameC and so on. */
public final class Swapper {
    static volatile Instrumentation tools;

    private Swapper() {}

    public static void premain(String options, Instrumentation given) {
        tools = given;
    }

    public static void agentmain(String options, Instrumentation given) {
        tools = given;
    }

    public static byte[] replace(byte[] file, String from, String to) {
        return new String(file, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    public static byte[] edition(String className, char letter) {
        String name = className.replace('.', '/');
        String other = name.substring(0, name.length() - 1) + letter;
        try (InputStream in = ClassLoader.getSystemResourceAsStream(other + ".class")) {
            return replace(in.readAllBytes(), other, name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void swap(Class<?> target, char letter) {
        try {
            tools.redefineClasses(new ClassDefinition(target, edition(target.getName(), letter)));
        } catch (ClassNotFoundException | UnmodifiableClassException e) {
            throw new IllegalStateException(e);
        }
    }
}
