package greeter;

/** The main class of a named module. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.out.println(Main.class.getModule().getName());
        System.out.println(ModuleLayer.boot().findModule("java.sql").isPresent());
        System.out.println(String.join(",", arguments));
    }
}
