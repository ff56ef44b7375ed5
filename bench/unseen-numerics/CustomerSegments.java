// Groups customers by their features with k-means.
// needs: default
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

public class CustomerSegments {
    record Size(int customers, int features, int segments, int iterations) {}

    static class Customer {
        final double[] features;
        int segment = -1;

        Customer(double[] features) {
            this.features = features;
        }
    }

    static double squaredDistance(double[] a, double[] b) {
        double sum = 0;
        for (int d = 0; d < a.length; d++) {
            double difference = a[d] - b[d];
            sum += difference * difference;
        }
        return sum;
    }

    /** Returns whether any customer has changed segment. */
    static boolean assign(List<Customer> customers, double[][] centres) {
        boolean changed = false;
        for (Customer customer : customers) {
            int nearest = 0;
            double least = Double.POSITIVE_INFINITY;
            for (int c = 0; c < centres.length; c++) {
                double distance = squaredDistance(customer.features, centres[c]);
                if (distance < least) {
                    least = distance;
                    nearest = c;
                }
            }
            if (customer.segment != nearest) {
                customer.segment = nearest;
                changed = true;
            }
        }
        return changed;
    }

    static void recentre(List<Customer> customers, double[][] centres) {
        int dimensions = centres[0].length;
        double[][] sums = new double[centres.length][dimensions];
        int[] counts = new int[centres.length];
        for (Customer customer : customers) {
            counts[customer.segment]++;
            for (int d = 0; d < dimensions; d++) {
                sums[customer.segment][d] += customer.features[d];
            }
        }
        for (int c = 0; c < centres.length; c++) {
            if (counts[c] > 0) {
                for (int d = 0; d < dimensions; d++) {
                    centres[c][d] = sums[c][d] / counts[c];
                }
            }
        }
    }

    static double[][] randomMatrix(Random random, int rows, int columns) {
        double[][] matrix = new double[rows][columns];
        for (double[] row : matrix) {
            for (int j = 0; j < columns; j++) {
                row[j] = random.nextDouble();
            }
        }
        return matrix;
    }

    static long mix(long checksum, double... values) {
        for (double value : values) {
            checksum = (checksum ^ checksum >>> 32) * 1_000_003 + Double.doubleToRawLongBits(value);
        }
        return checksum;
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(157, 5, 4, 3);
            case "cpu" -> new Size(30_000, 16, 24, 18);
            case "gpu" -> new Size(2_000_000, 32, 64, 18);
            default -> throw new IllegalArgumentException("size must be tiny, cpu or gpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(205);
        List<Customer> customers = new ArrayList<>();
        for (double[] features : randomMatrix(random, size.customers(), size.features())) {
            customers.add(new Customer(features));
        }
        double[][] centres = new double[size.segments()][];

        for (int round = 1; round <= rounds; round++) {
            for (int c = 0; c < centres.length; c++) {
                centres[c] = customers.get(c).features.clone();
            }
            long start = System.nanoTime();
            for (int iteration = 0; iteration < size.iterations() && assign(customers, centres); iteration++) {
                recentre(customers, centres);
            }
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        long checksum = 0;
        for (double[] row : centres) {
            checksum = mix(checksum, row);
        }
        double probe = centres[0][0];
        System.out.println("probe " + Long.toHexString(Double.doubleToRawLongBits(probe)));
        System.out.println("checksum " + Long.toHexString(checksum));
    }
}
