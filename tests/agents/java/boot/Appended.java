package boot;

/** A class for an agent to add to the boot class path. */
public final class Appended {
    private Appended() {}
}
