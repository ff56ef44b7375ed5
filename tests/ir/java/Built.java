/** Built.ir holds these methods as the builder leaves them. */
class Built {
    long total;

    static int sum(int[] a) {
        int sum = 0;
        for (int x : a) sum += x;
        return sum;
    }

    static int nanTakesTheOtherBranch(float x, float y) {
        if (x < y) return 1;
        return x >= y ? 2 : 3;
    }

    static void stackShuffles(long[] a, int i, int j) {
        a[i] = a[j] += 5;
    }

    static void booleansKeepOneBit(boolean[] flags, byte[] bytes, boolean value) {
        flags[0] = value;
        bytes[0] = 3;
    }

    static double arithmetic(int i, long j, float f) {
        return Math.fma((char) i % j, -f, j >>> i) + Math.sqrt(f);
    }

    static int handlerKeepsLocalsAlive(int[] a, int n) {
        int last = -1;
        try {
            for (int i = 0; i < n; i++) {
                a[i] = 0;
                last = i;
            }
        } catch (RuntimeException e) {
            return last;
        }
        return 0;
    }

    Object leftToTheRuntime(int kind, String text) {
        switch (kind) {
            case 1, 2 -> total += text.length();
            default -> throw new IllegalStateException();
        }
        return text == null ? null : new int[kind];
    }
}
