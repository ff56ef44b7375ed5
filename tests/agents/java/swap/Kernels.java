package swap;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Redefines what offloaded loops call, and then the loops themselves. */
public final class Kernels {
    private Kernels() {}

    static class RuleA {
        static int of(int x) { return 3 * x + 1; }
    }

    static class RuleB {
        static int of(int x) { return x * x - 7; }
    }

    static class PlainA {
        static void fill(int[] out) { for (int i = 0; i < out.length; i++) out[i] = i + 1; }
    }

    static class PlainB {
        static void fill(int[] out) { for (int i = 0; i < out.length; i++) out[i] = 5 * i; }
    }

    static void apply(int[] out) {
        for (int i = 0; i < out.length; i++) out[i] = RuleA.of(i);
    }

    static int stream(int count) {
        return IntStream.range(0, count).parallel().map(RuleA::of).sum();
    }

    public static void main(String[] args) {
        int[] first = new int[4096];
        int[] second = new int[4096];
        for (char letter : "ABAB".toCharArray()) {
            Swapper.swap(RuleA.class, letter);
            Swapper.swap(PlainA.class, letter);
            RuleA.of(0);
            apply(first);
            PlainA.fill(second);
            System.out.println(letter + " " + Arrays.hashCode(first) + " " + Arrays.hashCode(second) + " " + stream(4096));
        }
    }
}
