package java.util.stream;

import java.util.DoubleSummaryStatistics;
import java.util.OptionalDouble;

/**
 * {@code sum} and {@code average} of doubles. A unit is a block of rows, and each of its columns gets a compensated sum
 * of its own. So neighbouring lanes take neighbouring elements.
 */
final class OffloadDoubleSum extends OffloadJob {
    private static final int WIDEST_ROW = 64;

    private final Compensated total = new Compensated();
    private final OffloadStages stages;
    private int width;
    private int height;
    // For each column of each block.
    private double[] sums = {};
    private double[] excesses;
    private double[] plainSums;
    private long[] counts;

    private OffloadDoubleSum(OffloadPipeline pipeline) {
        super(pipeline);
        stages = pipeline.stages;
    }

    /** Null if it has taken no element. */
    static Compensated of(OffloadPipeline pipeline) {
        if (pipeline == null) return null;
        OffloadDoubleSum job = new OffloadDoubleSum(pipeline);
        return pipeline.run(job) ? job.total : null;
    }

    @Override
    int partition(int elements) {
        width = Math.min(elements, WIDEST_ROW);
        height = Math.max(elements / pipeline.site.parallelism, 1);
        int blocks = elements / elementsPerUnit();
        if (blocks * width > sums.length) {
            sums = new double[blocks * width];
            excesses = new double[sums.length];
            plainSums = new double[sums.length];
            counts = new long[sums.length];
        }
        return blocks;
    }

    @Override
    int elementsPerUnit() {
        return width * height;
    }

    @Override
    void run(int block) {
        for (int column = 0; column < width; column++) {
            Compensated part = new Compensated();
            Sink<Object> head = stages.wrap(part);
            for (int row = 0; row < height; row++) source.emit((block * height + row) * width + column, head);
            int place = block * width + column;
            sums[place] = part.sum;
            excesses[place] = part.excess;
            plainSums[place] = part.plainSum;
            counts[place] = part.count;
        }
    }

    @Override
    void collect(int blocks) {
        for (int i = 0; i < blocks * width; i++) total.merge(sums[i], excesses[i], plainSums[i], counts[i]);
    }

    /** Kahan's sum. An infinite term turns that into NaN, so a plain sum is kept too. */
    static final class Compensated implements Sink<Object> {
        private double sum;
        private double excess;
        private double plainSum;
        private long count;

        @Override
        public void accept(double value) {
            add(value);
            plainSum += value;
            count++;
        }

        @Override
        public void accept(Object value) {
            accept(((Double) value).doubleValue());
        }

        double sumWith(DoubleSummaryStatistics rest) {
            merge(rest.getSum(), 0, rest.getSum(), rest.getCount());
            double corrected = sum - excess;
            return Double.isNaN(corrected) && Double.isInfinite(plainSum) ? plainSum : corrected;
        }

        OptionalDouble averageWith(DoubleSummaryStatistics rest) {
            double all = sumWith(rest);
            return count > 0 ? OptionalDouble.of(all / count) : OptionalDouble.empty();
        }

        private void add(double value) {
            double term = value - excess;
            double next = sum + term;
            excess = (next - sum) - term;
            sum = next;
        }

        private void merge(double otherSum, double otherExcess, double otherPlainSum, long otherCount) {
            add(otherSum);
            add(-otherExcess);
            plainSum += otherPlainSum;
            count += otherCount;
        }
    }
}
