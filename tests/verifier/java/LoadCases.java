import java.io.File;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;

/** Initializes the class T in each of the folders 0, 1, 2... under a root, and prints a line on how that went. */
public final class LoadCases {
    private static final StringBuilder reported = new StringBuilder();

    /** Prefers its own folder to its parent, so that one name can mean two classes. */
    private static final class FolderLoader extends ClassLoader {
        private final File folder;

        FolderLoader(File folder, ClassLoader parent) {
            super(parent);
            this.folder = folder;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            File file = new File(folder, name.replace('.', '/') + ".class");
            if (findLoadedClass(name) != null || !file.isFile()) {
                return super.loadClass(name, resolve);
            }
            try {
                byte[] bytes = Files.readAllBytes(file.toPath());
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    private LoadCases() {}

    /** How a case shows a value. */
    public static void report(int value) {
        reported.append(' ').append(value);
    }

    /** How a case defines and initializes one of its classes as a hidden class. */
    public static void defineHidden(MethodHandles.Lookup lookup, String name) throws IOException, IllegalAccessException {
        File folder = ((FolderLoader) lookup.lookupClass().getClassLoader()).folder;
        lookup.defineHiddenClass(Files.readAllBytes(new File(folder, name + ".class").toPath()), true);
    }

    public static void main(String[] args) throws ClassNotFoundException {
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            File folder = new File(args[0], Integer.toString(i));
            ClassLoader parent = new FolderLoader(new File(folder, "parent"), LoadCases.class.getClassLoader());
            reported.setLength(0);
            try {
                Class.forName("T", true, new FolderLoader(folder, parent));
                System.out.println("ok" + reported);
            } catch (LinkageError e) {
                System.out.println(e.getClass().getSimpleName());
            }
        }
    }
}
