package lib;

/** Lives in a jar of its own in some tests. */
public final class Library {
    private Library() {}

    public static boolean hasAssertions() {
        return Library.class.desiredAssertionStatus();
    }
}
