import java.io.File;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;

/** Does what each of its arguments says, and echoes those that say nothing. */
public final class Probe {
    private Probe() {}

    public static void main(String[] arguments) throws Exception {
        for (String argument : arguments) {
            int colon = argument.indexOf(':');
            System.out.println(obey(colon < 0 ? argument : argument.substring(0, colon), argument.substring(colon + 1)));
        }
    }

    private static Object obey(String command, String operand) throws Exception {
        switch (command) {
            case "property":
                return System.getProperty(operand);
            case "class":
                return Class.forName(operand);
            case "resource":
                try (InputStream stream = Probe.class.getResourceAsStream(operand)) {
                    return new String(stream.readAllBytes());
                }
            case "assertions":
                return Probe.class.desiredAssertionStatus() + " " + lib.Library.hasAssertions();
            case "opened":
                return Object.class.getModule().isOpen(operand, Probe.class.getModule());
            case "options":
                return ManagementFactory.getRuntimeMXBean().getInputArguments();
            case "heap":
                return Math.round(Runtime.getRuntime().maxMemory() / (double) (32 << 20)) * 32;
            case "processors":
                return Runtime.getRuntime().availableProcessors();
            case "kernel-threads":
                return kernelThreads();
            case "exhaust":
                try {
                    return new long[Integer.parseInt(operand)].length;
                } catch (OutOfMemoryError e) {
                    return "caught";
                }
            case "null":
                try {
                    return System.getProperty(operand).length();
                } catch (NullPointerException e) {
                    return e.getMessage();
                }
            case "recurse":
                return depth(Integer.parseInt(operand));
            case "sum":
                return sum(new int[] {1, 2, 3});
            case "gc":
                System.gc();
                return "collected";
            case "hook":
                Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
                return "hooked";
            case "linger":
                Thread main = Thread.currentThread();
                new Thread(() -> outlive(main)).start();
                return main.getName();
            case "signal":
                new ProcessBuilder("sh", "-c", "kill -" + operand + " $PPID").start();
                new CountDownLatch(1).await();
                return "woken";
            case "exit":
                System.exit(Integer.parseInt(operand));
                return "still here";
            case "throw":
                throw new IllegalStateException(operand);
            default:
                return "[" + operand + "] " + operand.length();
        }
    }

    private static int depth(int levels) {
        return levels == 0 ? 0 : 1 + depth(levels - 1);
    }

    private static int sum(int[] values) {
        int sum = 0;
        for (int i = 0; i < values.length; i++) {
            sum += values[i];
        }
        return sum;
    }

    /** The threads that a long loop starts. */
    private static int kernelThreads() {
        File threads = new File("/proc/self/task");
        int before = threads.list().length;
        sum(new int[1 << 20]);
        return threads.list().length - before;
    }

    private static void outlive(Thread main) {
        try {
            main.join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        System.out.println("outlived main");
    }

    static final class NoMain {}

    static final class BrokenInitializer {
        static final int VALUE = Integer.parseInt("seven");

        public static void main(String[] arguments) {}
    }

    static class Base {
        public static void main(String[] arguments) {
            System.out.println("inherited");
        }
    }

    static final class Heir extends Base {}
}
