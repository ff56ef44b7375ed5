// A compact source file: an instance main without arguments, a module import, unnamed variables, early construction
// and gatherers.
// needs: stream
// offloads: CompactSource.squares
import module java.base;

static class Base {
    Base() { IO.println("base sees " + size()); }
    int size() { return -1; }
}

static final class Sized extends Base {
    final int size;
    Sized(int size) {
        if (size < 0) throw new IllegalArgumentException("negative");
        this.size = size;
        super();
    }
    @Override int size() { return size; }
}

record Pair(Object first, Object second) {}

int[] values = new int[1000];

void squares() {
    IntStream.range(0, values.length).parallel().forEach(i -> values[i] = i * i);
}

void main() {
    new Sized(3);
    Object pair = new Pair("a", 1);
    if (pair instanceof Pair(String first, _)) IO.println(first);
    IO.println(Stream.of(1, 2, 3, 4, 5).gather(Gatherers.windowSliding(3)).toList());
    IO.println(Stream.of(1, 2, 3).gather(Gatherers.mapConcurrent(2, x -> x * 10)).toList());
    squares();
    IO.println(Arrays.hashCode(values));
    IO.println(IntStream.range(0, 100).boxed().parallel().gather(Gatherers.scan(() -> 0, Integer::sum))
            .mapToInt(x -> x + 1).sum());
}
