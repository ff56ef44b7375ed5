import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Usage: PricingJob BATCHES PATHS. Runs each batch of paths as a task, and prints the results. */
public class PricingJob {
    public static void main(String[] args) {
        List<Integer> batches = IntStream.range(0, Integer.parseInt(args[0])).boxed().toList();
        int paths = Integer.parseInt(args[1]);
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("Pricing"))) {
            long start = System.nanoTime();
            List<Long> payoffs = spark.parallelize(batches, batches.size())
                    .map(batch -> Pricing.payoffOfBatch(batch, paths))
                    .collect();
            System.err.println("The tasks took " + (System.nanoTime() - start) / 1_000_000 + " ms");

            long total = payoffs.stream().mapToLong(Long::longValue).sum();
            System.out.println("payoffs " + payoffs);
            System.out.println("price " + total / 1e6 / batches.size() / paths);
        }
    }
}
