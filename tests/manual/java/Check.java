import java.util.Arrays;
import java.util.Objects;

/** Assertions that end the program with a stack trace. */
final class Check {
    interface Action {
        void run() throws Exception;
    }

    private Check() {}

    static void equal(Object expected, Object actual) {
        if (Objects.deepEquals(expected, actual)) return;
        String both = Arrays.deepToString(new Object[] {expected, actual});
        throw new AssertionError("expected and got " + both.substring(0, Math.min(both.length(), 500)));
    }

    /** Returns the message. */
    static String fails(Class<? extends Exception> expected, Action action) {
        try {
            action.run();
        } catch (Exception e) {
            if (expected.isInstance(e)) return e.getMessage();
            throw new AssertionError("expected " + expected, e);
        }
        throw new AssertionError("expected " + expected);
    }
}
