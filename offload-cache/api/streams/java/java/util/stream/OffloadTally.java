package java.util.stream;

import java.util.OptionalDouble;

/** {@code count}, and with {@link Sum} the {@code sum} and {@code average} of ints and longs. */
class OffloadTally extends OffloadJob.Direct {
    long count;

    private OffloadTally(OffloadPipeline pipeline) {
        super(pipeline);
    }

    /** Without a filter the JDK knows the count, and runs no stage. */
    static long count(OffloadPipeline pipeline) {
        if (pipeline == null || !pipeline.filters) return 0;
        OffloadTally tally = new OffloadTally(pipeline);
        pipeline.run(tally);
        return tally.count;
    }

    @Override
    public void accept(int value) {
        count++;
    }

    @Override
    public void accept(long value) {
        count++;
    }

    @Override
    public void accept(double value) {
        count++;
    }

    @Override
    public void accept(Object value) {
        count++;
    }

    static final class Sum extends OffloadTally {
        long sum;

        private Sum(OffloadPipeline pipeline) {
            super(pipeline);
        }

        /** Null if it has taken no element. */
        static Sum of(OffloadPipeline pipeline) {
            if (pipeline == null) return null;
            Sum job = new Sum(pipeline);
            return pipeline.run(job) ? job : null;
        }

        OptionalDouble averageWith(long moreCount, long moreSum) {
            long all = count + moreCount;
            return all > 0 ? OptionalDouble.of((double) (sum + moreSum) / all) : OptionalDouble.empty();
        }

        @Override
        public void accept(int value) {
            accept((long) value);
        }

        @Override
        public void accept(long value) {
            count++;
            sum += value;
        }
    }
}
