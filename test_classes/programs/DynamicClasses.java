// Classes made at run time: module layers, hidden nest mates, proxies, and loaders that race or misbehave.
import java.io.*;
import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.module.*;
import java.lang.reflect.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Supplier;
import java.util.stream.*;

public class DynamicClasses {
    private static String secret() { return "secret"; }

    public static class Mate implements Supplier<Object> {
        public Object get() { return secret() + " " + new Throwable().getStackTrace()[0].getClassName(); }
    }
    public static class Data implements Callable<Object> {
        final int fixed = 1;
        public Object call() throws Exception { return MethodHandles.classData(MethodHandles.lookup(), "_", String.class) + " " + (new Data().getClass() == getClass()); }
    }
    public static class Api { public static String hello() { return new Throwable().getStackTrace()[0].toString(); } }
    public static class App implements Supplier<Object> { public Object get() { return Api.hello(); } }
    interface Internal { long sum(int a, long b, double c); }

    static void show(String label, Callable<Object> call) {
        try {
            System.out.println(label + ": " + call.call());
        } catch (Exception | LinkageError e) {
            System.out.println(label + ": " + e.toString().replaceAll("[@/](0x)?\\p{XDigit}{5,}", "@"));
        }
    }

    static byte[] bytesOf(String simpleName) {
        try (InputStream in = DynamicClasses.class.getResourceAsStream("DynamicClasses$" + simpleName + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    // Api and App move into packages of their own; the new names are as long as the old.
    static ModuleReference module(ModuleDescriptor descriptor, String simpleName) {
        byte[] moved = new String(bytesOf(simpleName), StandardCharsets.ISO_8859_1).replace("DynamicClasses$Api", "librarypackage/Api")
                .replace("DynamicClasses$App", "programpackage/App").getBytes(StandardCharsets.ISO_8859_1);
        return new ModuleReference(descriptor, null) {
            @Override public ModuleReader open() {
                return new ModuleReader() {
                    public Optional<URI> find(String name) { return Optional.empty(); }
                    @Override public Optional<InputStream> open(String name) { return Optional.of(new ByteArrayInputStream(moved)); }
                    public Stream<String> list() { return Stream.empty(); }
                    public void close() {}
                };
            }
        };
    }

    static ModuleLayer.Controller layer() {
        Map<String, ModuleReference> modules = Map.of(
                "library", module(ModuleDescriptor.newModule("library").version("1.2").packages(Set.of("librarypackage")).build(), "Api"),
                "program", module(ModuleDescriptor.newModule("program").exports("programpackage").build(), "App"));
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return Optional.ofNullable(modules.get(name)); }
            public Set<ModuleReference> findAll() { return Set.copyOf(modules.values()); }
        };
        Configuration configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), modules.keySet());
        return ModuleLayer.defineModulesWithOneLoader(configuration, List.of(ModuleLayer.boot()), null);
    }

    static Object runProgram(boolean reads, boolean exports) throws Exception {
        ModuleLayer.Controller controller = layer();
        Module library = controller.layer().findModule("library").get(), program = controller.layer().findModule("program").get();
        if (reads) controller.addReads(program, library);
        if (exports) controller.addExports(library, "librarypackage", program);
        return ((Supplier<?>) Class.forName(program, "programpackage.App").getConstructor().newInstance()).get();
    }

    static class Racing extends ClassLoader {
        static { registerAsParallelCapable(); }
        Racing() { super(null); }
        @Override protected Class<?> findClass(String name) { byte[] bytes = bytesOf("Api"); return defineClass(name, bytes, 0, bytes.length); }
    }

    static ClassLoader answering(Callable<Class<?>> answer) {
        return new ClassLoader() {
            @Override public Class<?> loadClass(String name) {
                try { return answer.call(); } catch (Exception e) { throw new IllegalStateException(e.getMessage()); }
            }
        };
    }

    public static void main(String[] args) throws Exception {
        show("unread module", () -> runProgram(false, true));
        show("unexported package", () -> runProgram(true, false));
        show("readable and exported", () -> runProgram(true, true));

        MethodHandles.Lookup lookup = MethodHandles.lookup();
        show("nest mate", () -> ((Supplier<?>) lookup.defineHiddenClass(bytesOf("Mate"), true, ClassOption.NESTMATE).lookupClass().getConstructor().newInstance()).get());
        show("no nest mate", () -> ((Supplier<?>) lookup.defineHiddenClass(bytesOf("Mate"), false).lookupClass().getConstructor().newInstance()).get());
        Class<?> data = lookup.defineHiddenClassWithClassData(bytesOf("Data"), "payload", true, ClassOption.STRONG).lookupClass();
        show("class data", () -> ((Callable<?>) data.getConstructor().newInstance()).call());
        show("hidden descriptor", () -> data.arrayType().descriptorString().replaceAll("0x\\p{XDigit}+", "N") + " " + data.arrayType().getName().replaceAll("0x\\p{XDigit}+", "N"));
        show("hidden final", () -> { Field f = data.getDeclaredField("fixed"); f.setAccessible(true); f.set(data.getConstructor().newInstance(), 2); return "written"; });
        show("define beside", () -> lookup.defineClass(bytesOf("App")).getClassLoader().getName());
        show("define twice", () -> lookup.defineClass(bytesOf("App")));

        Internal proxy = (Internal) Proxy.newProxyInstance(Internal.class.getClassLoader(), new Class<?>[] {Internal.class},
                (self, method, given) -> (int) given[0] == 0 ? null : (int) given[0] == 1 ? (Object) "text" : (Object) ((long) given[1] + 1));
        for (int first : new int[] {0, 1, 2}) show("proxy result", () -> proxy.sum(first, 1L << 40, 0.5));
        Class<?> boot = Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (self, method, given) -> null).getClass();
        show("boot proxy", () -> boot.getClassLoader() + " " + boot.getModule().isNamed() + " " + boot.getModifiers());

        show("loader returns null", () -> Class.forName("any.Name", false, answering(() -> null)));
        show("loader returns another", () -> Class.forName("any.Name", false, answering(() -> String.class)));
        show("loader throws", () -> Class.forName("any.Name", false, answering(() -> { throw new Exception("broken"); })));
        ExecutorService pool = Executors.newFixedThreadPool(8);
        int distinct = 0;
        for (int round = 0; round < 30; round++) {
            Racing loader = new Racing();
            Callable<Class<?>> load = () -> Class.forName("DynamicClasses$Api", true, loader);
            Set<Class<?>> seen = new HashSet<>();
            for (Future<Class<?>> result : pool.invokeAll(Collections.nCopies(8, load))) seen.add(result.get());
            distinct += seen.size();
        }
        pool.shutdown();
        System.out.println("racing loads: " + distinct);
    }
}
