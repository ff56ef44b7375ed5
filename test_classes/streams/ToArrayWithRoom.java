// toArray fills the front of whatever its generator returns, or throws as the JDK does. The generator runs once: before
// any element if the stream's length is known, and after all of them if not.
// needs: stream
// offloads: ToArrayWithRoom.mapped ToArrayWithRoom.filtered ToArrayWithRoom.interrupted
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

public class ToArrayWithRoom {
    static final int N = 3000;

    /** Each stream has its own, since the tasks of one that has thrown may still be running. */
    static int[] latestVisits;

    static Integer visit(int[] visits, int i) {
        visits[i]++;
        return 2 * i;
    }

    static Object[] mapped(IntFunction<Object[]> generator) {
        int[] visits = latestVisits = new int[N];
        return IntStream.range(0, N).parallel().mapToObj(i -> visit(visits, i)).toArray(generator);
    }

    static Object[] filtered(IntFunction<Object[]> generator) {
        int[] visits = latestVisits = new int[N];
        IntStream indices = IntStream.range(0, N).parallel().filter(i -> i % 3 != 0);
        return indices.mapToObj(i -> visit(visits, i)).toArray(generator);
    }

    /** A kernel makes the first elements, and the pool the others. */
    static Object[] interrupted(boolean filters, IntFunction<Object[]> generator) {
        int[] visits = latestVisits = new int[N];
        IntStream indices = IntStream.range(0, N).parallel();
        if (filters) indices = indices.filter(i -> i % 3 != 0);
        return indices.mapToObj(i -> i == 2000 ? Integer.valueOf("7" + i) : visit(visits, i)).toArray(generator);
    }

    static Object[] withRoom(int length) {
        Integer[] array = new Integer[length + 2];
        Arrays.fill(array, -1);
        return array;
    }

    static void show(Supplier<Object[]> stream) {
        try {
            Object[] array = stream.get();
            System.out.println(array.getClass().getSimpleName() + " " + array.length + " " + Arrays.hashCode(array));
        } catch (RuntimeException e) {
            System.out.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) {
        List<IntFunction<Object[]>> generators = List.of(
                Integer[]::new, ToArrayWithRoom::withRoom, n -> new Number[2 * n], n -> new Integer[n - 1],
                n -> new Integer[0], n -> null, String[]::new, n -> new Integer[-n]);
        for (IntFunction<Object[]> generator : generators) {
            IntFunction<Object[]> logged = n -> {
                System.out.println("asked for " + n + " after " + Arrays.stream(latestVisits).sum());
                return generator.apply(n);
            };
            show(() -> mapped(logged));
            show(() -> filtered(logged));
            show(() -> interrupted(false, logged));
            show(() -> interrupted(true, logged));
        }

        Integer[] own = IntStream.range(0, N).boxed().toArray(Integer[]::new);
        show(() -> Arrays.stream(own).parallel().map(x -> x + 1).toArray(n -> own));

        Stream<Integer> failed = Arrays.stream(own).parallel();
        show(() -> failed.toArray(n -> new Integer[-n]));
        show(() -> failed.toArray(Integer[]::new));
    }
}
