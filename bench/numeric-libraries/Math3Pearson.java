// Commons Math computes Pearson's correlation between every two columns of a table.
// needs: default
// offloads: org.apache.commons.math3.stat.correlation.PearsonsCorrelation.computeCorrelationMatrix
// jars: commons-math3.jar
// packages: libcommons-math3-java
import java.util.Locale;
import java.util.Random;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.stat.correlation.PearsonsCorrelation;

public class Math3Pearson {
    record Size(int observations, int variables) {}

    /** Each value is noise plus a share of its row's common factor, so the columns are correlated. */
    static double[][] randomTable(Random random, int rows, int columns) {
        double[][] table = new double[rows][columns];
        for (double[] row : table) {
            double factor = random.nextDouble() - 0.5;
            for (int j = 0; j < columns; j++) {
                row[j] = random.nextDouble() + factor * (j % 7 - 3) / 3;
            }
        }
        return table;
    }

    static String checksum(double[][] rows) {
        long checksum = 0;
        for (double[] row : rows) {
            for (double value : row) {
                checksum = checksum * 1_000_003 + Double.doubleToRawLongBits(value);
            }
        }
        return Long.toHexString(checksum);
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(83, 23);
            case "cpu" -> new Size(1000, 200);
            default -> throw new IllegalArgumentException("size must be tiny or cpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(105);
        double[][] table = randomTable(random, size.observations(), size.variables());

        RealMatrix correlations = null;
        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            correlations = new PearsonsCorrelation().computeCorrelationMatrix(table);
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        System.out.printf(Locale.ROOT, "probe %.7e%n", correlations.getEntry(0, 1));
        System.out.println("checksum " + checksum(correlations.getData()));
    }
}
