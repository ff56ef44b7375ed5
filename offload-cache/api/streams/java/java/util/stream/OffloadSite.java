package java.util.stream;

/** One call of a terminal operation in the program's code. The VM makes it, and sets the first five fields. */
final class OffloadSite {
    /** Verdicts on a job. An undecided one lacks classes that running an element may load or initialise. */
    static final int REJECTED = 0;
    static final int ADMITTED = 1;
    static final int UNDECIDED = 2;

    /** Kinds of stage, as analyzer::StreamStage has them. */
    static final int UNSUPPORTED = 0;
    static final int MAPS = 1;
    static final int FILTERS = 2;

    private long handle;
    /** A shorter stream is judged, but never launched. */
    long fewestElements;
    /** Whether that number is the user's. */
    boolean isForced;
    /** Whether kernels only make a dry run, and then ask the CPU to make each of their units. */
    boolean verifies;
    /** How many iterations it takes to keep the best target busy. */
    int parallelism;

    private OffloadSite() {}

    /** Null unless the stream is parallel, and a kernel might take it. */
    OffloadPipeline open(BaseStream<?, ?> stream) {
        if (!(stream instanceof AbstractPipeline<?, ?, ?> last) || !last.isParallel()) return null;
        return OffloadPipeline.of(last, this);
    }

    /** The same, but also null if the JDK is to throw for a missing argument. */
    OffloadPipeline open(BaseStream<?, ?> stream, Object argument) {
        return argument != null ? open(stream) : null;
    }

    /** A site that keeps being refused asks less and less often, unless its stream grows. */
    native boolean skips(long size);

    /** A stream has gained if kernels have done most of its work. */
    native void note(long size, boolean hasGained);

    /** Whether {@link OffloadJob#loop} has a kernel for this job. */
    native int judge(OffloadJob job);

    /**
     * Runs that loop from {@code unit}, and returns the first unit that it has not made. The complement of that says
     * that this unit needs the CPU. A slice that {@code continues} a stream is not counted again.
     */
    native int launch(OffloadJob job, int unit, int end, boolean continues);

    /** Also gives the verdict on a stream with an unsupported stage. */
    native int kindOfStage(Class<?> stage);

    native void rejectSource(Class<?> spliterator);
}
