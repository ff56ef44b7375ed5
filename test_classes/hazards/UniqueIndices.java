// A store through an index array runs in parallel while no two iterations pick the same element.
// needs: strict
// offloads: UniqueIndices.invert UniqueIndices.scale UniqueIndices.rows UniqueIndices.some
// stays: UniqueIndices.readsOthers UniqueIndices.lowers UniqueIndices.inPlace
import java.util.Arrays;
import java.util.Random;

public class UniqueIndices {
    static void invert(int[] order, int[] out) {
        for (int i = 0; i < order.length; i++) out[order[i]] = i;
    }

    static void scale(int[] order, double[] out) {
        for (int i = 0; i < order.length; i++) out[order[i]] = out[order[i]] * 0.5 + i;
    }

    static void rows(int[] order, int[] out, int count, int width) {
        for (int y = 0; y < count; y++) {
            for (int x = 0; x < width; x++) out[order[y] * width + x] = y - x;
        }
    }

    static int some(int[] order, byte[] low, int[] out) {
        int count = 0;
        for (int i = 0; i < order.length; i++) {
            if (i % 3 == 0) continue;
            low[order[i]] = (byte) i;
            if (i % 3 == 1) out[order[i]] = -i;
            count++;
        }
        return count;
    }

    static void readsOthers(int[] order, int[] out) {
        for (int i = 0; i < order.length; i++) out[order[i]] = out[i] + 1;
    }

    static void lowers(int[] order, double[] out) {
        for (int i = 0; i < order.length; i++) {
            if (out[order[i]] > i) out[order[i]] = i / 2;
        }
    }

    static void inPlace(int[] order, int[] out) {
        for (int i = 0; i < order.length; i++) out[order[i]] = i;
    }

    public static void main(String[] args) {
        Random random = new Random(7);
        int n = 3001;
        int[] order = new int[n];
        for (int i = 0; i < n; i++) {
            int other = random.nextInt(i + 1);
            order[i] = order[other];
            order[other] = i;
        }
        int[] out = new int[3 * n];
        byte[] low = new byte[n];
        double[] wide = new double[n];
        int[] copy = order.clone();
        inPlace(copy, copy);
        System.out.println(Arrays.hashCode(copy));
        for (int spoiler : new int[] {order[2500], order[2501], order[4], 3 * n}) {
            order[2500] = spoiler;
            try {
                invert(order, out);
                System.out.println(Arrays.hashCode(out));
                scale(order, wide);
                rows(order, out, n, 3);
                System.out.println(Arrays.hashCode(out) + " " + some(order, low, out));
                readsOthers(order, out);
                lowers(order, wide);
            } catch (ArrayIndexOutOfBoundsException e) {
                System.out.println(e.getMessage());
            }
            System.out.println(Arrays.hashCode(out) + " " + Arrays.hashCode(low) + " " + Arrays.hashCode(wide));
        }
    }
}
