// What a stream promises besides its result: single use, close handlers, checks on its list, exceptions and traces.
// needs: stream
// offloads: StreamProtocol.total StreamProtocol.bump StreamProtocol.noisy
// offloads: StreamProtocol.inLambda StreamProtocol.quotients
// stays: StreamProtocol.sorted StreamProtocol.linked StreamProtocol.excluded StreamProtocol.callsExcluded
// stays: StreamProtocol.sequential StreamProtocol.excludedLambda StreamProtocol.collected
// logs: StreamProtocol.sorted([I)I -> Rejected(Unsupported) StreamProtocol.java:
// logs: its stream has the stage sorted
// logs: its stream comes from
// logs: its stream ends in collect
import craton.gpu.GpuExclude;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

public class StreamProtocol {
    static final int N = 6000;

    static int total(IntStream stream) {
        return stream.sum();
    }

    static void bump(int[] counts, int[] divisors) {
        IntStream.range(0, N).parallel().forEach(i -> counts[i] += 1 + 0 / divisors[i]);
    }

    static int[] quotients(int[] divisors) {
        return Arrays.stream(divisors).parallel().map(divisor -> {
            try {
                return 1000 / divisor;
            } catch (ArithmeticException e) {
                return e.getClass().getName().length();  // HotSpot drops the message of a hot throw.
            }
        }).toArray();
    }

    static double noisy(AtomicInteger calls) {
        return IntStream.range(0, N).parallel().mapToDouble(i -> i % 2500 == 0 ? calls.incrementAndGet() : i).sum();
    }

    static int inLambda() {
        IntSupplier supplier = () -> IntStream.range(0, N).parallel().map(i -> i * i).sum();
        return supplier.getAsInt();
    }

    static int sorted(int[] a) {
        return Arrays.stream(a).parallel().sorted().skip(5).limit(100).sum();
    }

    static int linked(List<Integer> list) {
        return list.parallelStream().mapToInt(v -> v).sum();
    }

    static int collected() {
        return IntStream.range(0, N).parallel().boxed().collect(Collectors.toList()).hashCode();
    }

    static int sequential() {
        return IntStream.range(0, N).parallel().map(i -> i + 1).sequential().sum();
    }

    @GpuExclude
    static int excluded(int n) {
        return IntStream.range(0, n).parallel().sum();
    }

    @GpuExclude
    static int excludedLambda() {
        IntSupplier supplier = () -> IntStream.range(0, N).parallel().sum();
        return supplier.getAsInt();
    }

    @GpuExclude
    static int twice(int v) {
        return 2 * v;
    }

    static int callsExcluded() {
        return IntStream.range(0, N).parallel().map(StreamProtocol::twice).sum();
    }

    public static void main(String[] args) {
        try (IntStream stream = IntStream.range(0, N).parallel().onClose(() -> System.out.println("closed"))) {
            System.out.println(total(stream));
            attempt(() -> total(stream));
        }
        IntStream linkedOn = IntStream.range(0, N).parallel();
        System.out.println(total(linkedOn.map(i -> i * 3)));
        attempt(() -> total(linkedOn));
        attempt(() -> total(null));
        attempt(() -> IntStream.range(0, N).parallel().forEach(null));
        attempt(() -> Arrays.parallelSetAll((int[]) null, i -> i));

        List<Integer> list = new ArrayList<>(IntStream.range(0, N).boxed().toList());
        IntStream late = list.parallelStream().mapToInt(v -> v);
        list.add(1_000_000);
        System.out.println(total(late));
        attempt(() -> total(list.parallelStream().mapToInt(v -> {
            if (v == 4321) list.add(v);
            return v;
        })));

        int[] divisors = new int[N];
        Arrays.fill(divisors, 3);
        int[] counts = new int[N];
        bump(counts, divisors);
        divisors[4000] = 0;
        attempt(() -> bump(counts, divisors));
        System.out.println(counts[4000] + " " + Arrays.stream(counts).allMatch(count -> count == 1 || count == 2));
        divisors[0] = divisors[N - 1] = 0;
        System.out.println(Arrays.hashCode(quotients(divisors)));
        IntStream failed = Arrays.stream(divisors).parallel().map(divisor -> 6 / divisor);
        attempt(() -> total(failed));
        attempt(() -> total(failed));
        System.out.println(noisy(new AtomicInteger()));

        System.out.println(inLambda() + " " + sorted(divisors) + " " + linked(new LinkedList<>(list)));
        System.out.println(collected());
        System.out.println(sequential() + " " + excluded(N) + " " + excludedLambda() + " " + callsExcluded());

        total(IntStream.of(1).map(v -> {
            for (StackTraceElement frame : new Throwable().getStackTrace()) System.out.println(frame.getMethodName());
            return v;
        }));
    }

    static void attempt(Runnable action) {
        try {
            action.run();
            System.out.println("no exception");
        } catch (RuntimeException e) {
            Throwable root = e;
            while (root.getCause() != null) root = root.getCause();
            System.out.println(root);
        }
    }
}
