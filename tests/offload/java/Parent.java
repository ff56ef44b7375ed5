import java.io.IOException;

/** Usage: Parent COMMAND... Runs the command, so that the two processes are alive together. */
public class Parent {
    public static void main(String[] args) throws IOException, InterruptedException {
        System.exit(new ProcessBuilder(args).inheritIO().start().waitFor());
    }
}
