import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;

/** The objects that a generated loop works on. They start out distinct and whole, and can be spoilt. */
final class Scene {
    static final int SIZE = 40;
    static final int WIDTH = 5;
    static final Vec UNIT = new Vec(1, 1);
    static int tally;

    record Vec(double x, int y) {
        Vec plus(Vec other) {
            return new Vec(x + other.x, y + other.y);
        }

        Vec orElse(Vec other) {
            return y % 3 == 0 ? other : this;
        }
    }

    static class Cell {
        double weight;
        int count;
        short small;
        boolean flag;
        Vec at;
        Cell link;
        int[] extra = {1, 2, 3};

        int score(int x) {
            return count + x;
        }
    }

    static final class Doubler extends Cell {
        @Override
        int score(int x) {
            return 2 * super.score(x);
        }
    }

    static final class Picky extends Cell {
        @Override
        int score(int x) {
            if (x % 61 == 7) throw new IllegalStateException("picky");
            return small;
        }
    }

    static final class Sum {
        double total;
        int terms;

        Sum add(double term) {
            total += term;
            terms++;
            return this;
        }
    }

    int n = SIZE;
    int pick;
    long total;
    int[] ints = new int[SIZE];
    int[] results = new int[SIZE];
    double[] reals = new double[SIZE];
    double[][] from = new double[SIZE][WIDTH];
    double[][] to = new double[SIZE][WIDTH];
    Vec[] vecs = new Vec[SIZE];
    Vec[] made = new Vec[SIZE];
    Object[] things = new Object[SIZE];
    Cell[] cells = new Cell[SIZE];
    Cell[] others = new Cell[SIZE];
    List<Cell> list = new ArrayList<>();
    Cell lone = new Cell();
    IntUnaryOperator op = x -> x * 7 + 1;
    private int calls;

    Scene(Random random) {
        tally = 0;
        pick = random.nextInt(SIZE);
        for (int i = 0; i < SIZE; i++) {
            ints[i] = random.nextInt(1000) - 100;
            reals[i] = random.nextInt(64) / 4.0;
            for (int j = 0; j < WIDTH; j++) from[i][j] = to[i][j] = random.nextInt(100) / 8.0;
            vecs[i] = made[i] = new Vec(random.nextInt(50), random.nextInt(50));
            cells[i] = cell(new Cell(), random);
            others[i] = cell(i % 3 == 0 ? new Doubler() : new Cell(), random);
            list.add(cell(new Cell(), random));
        }
        cell(lone, random);
    }

    private Cell cell(Cell cell, Random random) {
        cell.weight = random.nextInt(40) / 2.0;
        cell.count = random.nextInt(100);
        cell.small = (short) random.nextInt();
        cell.at = new Vec(cell.count, cell.small);
        cell.link = new Cell();
        cell.link.count = random.nextInt(9);
        cell.link.at = UNIT;
        cell.link.link = cell.link;
        return cell;
    }

    /** What no kernel can do, now and then. */
    synchronized int slow(int x) {
        return x + calls++;
    }

    void spoil(Random random) {
        int i = random.nextInt(SIZE);
        int j = random.nextInt(SIZE);
        switch (random.nextInt(24)) {
            case 0 -> cells[i] = cells[j];
            case 1 -> cells[i] = null;
            case 2 -> others[i] = cells[j];
            case 3 -> others = cells;
            case 4 -> lone = cells[i];
            case 5 -> list.set(i, cells[j]);
            case 6 -> list.set(i, list.get(j));
            case 7 -> to[i] = to[j];
            case 8 -> to[i] = from[j];
            case 9 -> to = from;
            case 10 -> from[i] = new double[random.nextInt(2 * WIDTH)];
            case 11 -> to[i] = random.nextBoolean() ? null : new double[random.nextInt(2 * WIDTH)];
            case 12 -> from[i] = reals;
            case 13 -> made = vecs;
            case 14 -> things = random.nextBoolean() ? vecs : cells;
            case 15 -> vecs[i] = null;
            case 16 -> others[i] = cell(new Picky(), random);
            case 17 -> op = x -> 1000 / (x % 50);
            case 18 -> n = SIZE + 1;
            case 19 -> results = ints;
            case 20 -> list.get(i).link = cells[j];
            case 21 -> list.get(i).extra = random.nextBoolean() ? results : list.get(j).extra;
            case 22 -> Arrays.stream(cells).filter(cell -> cell != null).forEach(cell -> cell.link = lone);
            default -> list = Arrays.asList(list.toArray(new Cell[0]));
        }
    }

    /** A hash of all the values, and of which references are to the same object. */
    long digest() {
        Object[] roots = {ints, results, reals, from, to, vecs, made, things, cells, others, list.toArray(), lone};
        return digest(roots, new IdentityHashMap<>()) + total * 31 + tally * 7L + calls;
    }

    private static long digest(Object object, Map<Object, Integer> seen) {
        if (object == null) return -1;
        Integer known = seen.putIfAbsent(object, seen.size());
        if (known != null) return known;
        if (object instanceof int[] values) return Arrays.hashCode(values);
        if (object instanceof double[] values) return Arrays.hashCode(values);
        if (object instanceof Vec vec) return Double.hashCode(vec.x) * 31L + vec.y;
        if (object instanceof Sum sum) return Double.hashCode(sum.total) * 37L + sum.terms;
        if (object instanceof Cell cell) {
            long values = ((Double.hashCode(cell.weight) * 31L + cell.count) * 31 + cell.small) * 2 + (cell.flag ? 1 : 0);
            return values + digest(new Object[] {cell.at, cell.link, cell.extra}, seen);
        }
        long hash = 17;
        for (Object part : (Object[]) object) hash = hash * 1_000_003 + digest(part, seen);
        return hash;
    }

    interface Kernels {
        long call(int kernel, Scene scene);
    }

    static void run(long seed, int kernels, Kernels generated) {
        Random random = new Random(seed);
        StringBuilder out = new StringBuilder();
        for (int kernel = 0; kernel < kernels; kernel++) {
            for (int call = 0; call < 6; call++) {
                Scene scene = new Scene(random);
                for (int spoilt = 0; spoilt < call; spoilt++) scene.spoil(random);
                out.append("kernel").append(kernel).append(" call ").append(call).append(": ");
                try {
                    out.append(generated.call(kernel, scene));
                } catch (RuntimeException e) {
                    out.append(e).append(" at ").append(e.getStackTrace()[0]);
                }
                out.append(' ').append(scene.digest()).append('\n');
            }
        }
        System.out.print(out);
    }
}
