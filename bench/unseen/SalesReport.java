// Answers questions about a list of sales with sequential streams and collectors.
import static java.util.stream.Collectors.*;

import java.math.BigDecimal;
import java.util.*;
import java.util.stream.*;

public class SalesReport {
    enum Region { NORTH, EAST, SOUTH, WEST }

    record Sale(String customer, Region region, int month, long cents, List<String> tags) {}

    static final List<String> TAGS = List.of("gift", "bulk", "online", "return", "export", "sample");

    static Sale randomSale(Random random) {
        return new Sale("customer-" + random.nextInt(2000), Region.values()[random.nextInt(4)], 1 + random.nextInt(12),
                random.nextInt(50_000), TAGS.subList(random.nextInt(3), 3 + random.nextInt(4)));
    }

    static String report(List<Sale> sales) {
        Map<Region, Map<Integer, Long>> revenue = sales.stream().collect(groupingBy(Sale::region, TreeMap::new,
                groupingBy(Sale::month, TreeMap::new, summingLong(Sale::cents))));
        String bestCustomers = sales.stream().collect(toMap(Sale::customer, Sale::cents, Long::sum)).entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
                .limit(10).map(Map.Entry::getKey).collect(joining(", "));
        Map<String, Long> tagCounts = sales.stream().flatMap(sale -> sale.tags().stream())
                .collect(groupingBy(tag -> tag.toUpperCase(Locale.ROOT), TreeMap::new, counting()));
        long bigSpenders = sales.stream().filter(sale -> sale.cents() > 49_000).map(Sale::customer).distinct().count();
        long winterCents = sales.stream().filter(sale -> sale.month() % 12 < 3).mapToLong(Sale::cents).sum();
        return revenue + " " + bestCustomers + " " + tagCounts + " " + bigSpenders + " " + winterCents;
    }

    static long round(int salesPerYear) {
        Random random = new Random(13);
        long checksum = 0;
        for (int year = 0; year < 8; year++) {
            List<Sale> sales = Stream.generate(() -> randomSale(random)).limit(salesPerYear).toList();
            checksum = checksum * 31 + report(sales).hashCode();
        }
        return checksum;
    }

    public static void main(String[] args) {
        int salesPerYear = switch (args.length > 0 ? args[0] : "") {
            case "tiny" -> 50;
            case "cpu" -> 25_000;
            default -> throw new IllegalArgumentException("usage: SalesReport tiny|cpu [rounds]");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        long checksum = 0;
        for (int k = 1; k <= rounds; k++) {
            long start = System.nanoTime();
            long result = round(salesPerYear);
            long elapsed = System.nanoTime() - start;
            if (k > 1 && result != checksum) throw new AssertionError("round " + k + " gave another result");
            checksum = result;
            System.err.println("round " + k + " " + BigDecimal.valueOf(elapsed, 6).toPlainString());
        }
        System.out.println(checksum);
    }
}
