// Builds a road network and runs Dijkstra's search over it, with records and a priority queue.
import java.math.BigDecimal;
import java.util.*;

public class ShortestPaths {
    record Road(int to, int length) {}

    record Visit(int town, long distance) {}

    static List<List<Road>> network(int towns) {
        Random random = new Random(11);
        List<List<Road>> roads = new ArrayList<>();
        for (int town = 0; town < towns; town++) roads.add(new ArrayList<>());
        for (int town = 0; town < towns; town++) {
            for (int k = 0; k < 3; k++) {
                int other = (town + 1 + random.nextInt(200)) % towns;
                int length = 1 + random.nextInt(1000);
                roads.get(town).add(new Road(other, length));
                roads.get(other).add(new Road(town, length));
            }
        }
        return roads;
    }

    static long[] distances(List<List<Road>> roads, int origin) {
        long[] best = new long[roads.size()];
        Arrays.fill(best, Long.MAX_VALUE);
        best[origin] = 0;
        Queue<Visit> frontier = new PriorityQueue<>(Comparator.comparingLong(Visit::distance));
        frontier.add(new Visit(origin, 0));
        while (!frontier.isEmpty()) {
            Visit visit = frontier.poll();
            if (visit.distance() > best[visit.town()]) continue;
            for (Road road : roads.get(visit.town())) {
                long distance = visit.distance() + road.length();
                if (distance < best[road.to()]) {
                    best[road.to()] = distance;
                    frontier.add(new Visit(road.to(), distance));
                }
            }
        }
        return best;
    }

    static long round(int towns) {
        List<List<Road>> roads = network(towns);
        long checksum = 0;
        for (int origin = 0; origin < towns; origin += towns / 20) {
            checksum = checksum * 31 + Arrays.hashCode(distances(roads, origin));
        }
        return checksum;
    }

    public static void main(String[] args) {
        int towns = switch (args.length > 0 ? args[0] : "") {
            case "tiny" -> 100;
            case "cpu" -> 15_000;
            default -> throw new IllegalArgumentException("usage: ShortestPaths tiny|cpu [rounds]");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        long checksum = 0;
        for (int k = 1; k <= rounds; k++) {
            long start = System.nanoTime();
            long result = round(towns);
            long elapsed = System.nanoTime() - start;
            if (k > 1 && result != checksum) throw new AssertionError("round " + k + " gave another result");
            checksum = result;
            System.err.println("round " + k + " " + BigDecimal.valueOf(elapsed, 6).toPlainString());
        }
        System.out.println(checksum);
    }
}
