import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

// An arrow gives the verdict on the stream that ends on its line. No other line may get one.
class Pipelines {
    static long eligible(int[] a, List<String> words, IntStream given) {
        long n = IntStream.range(0, 9).parallel().map(i -> a[i]).sum(); // -> IntStream.range.map.sum
        n += words.parallelStream().filter(String::isEmpty).count(); // -> List.parallelStream.filter.count
        Arrays.parallelSetAll(a, i -> i); // -> Arrays.parallelSetAll
        Stream<Integer> kept = Arrays.stream(a).boxed().onClose(() -> {}).parallel();
        n += kept.reduce(0, Integer::sum); // -> Arrays.stream.boxed.reduce
        return n + given.parallel().sum(); // -> sum
    }

    static long rejected(int[] a, Set<String> words) {
        long n = Arrays.stream(a).parallel().distinct().sum(); // -> its stream has the stage distinct
        n += words.parallelStream().count(); // -> its stream comes from Set.parallelStream
        n += IntStream.iterate(0, i -> i).parallel().limit(3).sum(); // -> its stream comes from IntStream.iterate
        return n + Arrays.stream(a).parallel().findFirst().orElse(0); // -> its stream ends in findFirst
    }

    static long sequential(int[] a, List<String> words) {
        return Arrays.stream(a).sum() + words.parallelStream().sequential().count();
    }

    static IntSupplier nested() {
        return () -> ((IntSupplier) () -> IntStream.of(1).parallel().sum()).getAsInt(); // -> IntStream.of.sum
    }
}
