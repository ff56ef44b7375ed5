package agent;

import java.lang.instrument.Instrumentation;
import java.util.Arrays;
import java.util.jar.JarFile;
import java.util.zip.Adler32;

/** Prints what Rewriter has done to it. Its argument, if any, is a jar for the boot loader. */
public final class Subject {
    private Subject() {}

    static final class Loop {
        static int hash(int[] out) {
            for (int i = 0; i < out.length; i++) out[i] = i * i;
            return "plain".hashCode() + Arrays.hashCode(out);
        }
    }

    static final class Refused {
        static String word() {
            return "plain";
        }
    }

    static final class Spoilt {}

    public static void main(String[] args) throws Exception {
        System.out.println(Loop.hash(new int[100]) + " " + Refused.word());
        try {
            new Spoilt();
        } catch (ClassFormatError e) {
            System.out.println("spoilt");
        }
        new Adler32();
        System.out.println(Adler32.class.getModule().canRead(Subject.class.getModule()));

        Instrumentation tools = Rewriter.instrumentation;
        System.out.println(Arrays.asList(tools.getAllLoadedClasses()).containsAll(Arrays.asList(Loop.class, int[].class, String.class)));
        System.out.println(Arrays.asList(tools.getInitiatedClasses(Subject.class.getClassLoader())).contains(Adler32.class) + " "
                + Arrays.asList(tools.getInitiatedClasses(null)).contains(Loop.class));
        System.out.println(tools.getObjectSize(new long[101]) - tools.getObjectSize(new long[1]));
        try {
            tools.retransformClasses(Loop.class);
        } catch (UnsupportedOperationException e) {
            System.out.println(e.getMessage());
        }
        if (args.length == 0) return;
        tools.appendToBootstrapClassLoaderSearch(new JarFile(args[0]));
        System.out.println(Class.forName("boot.Appended", false, null).getClassLoader());
    }
}
