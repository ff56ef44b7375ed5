// A variable that a loop only assigns ends with the value of the last iteration that did, or with its own.
// needs: strict
// offloads: LastValues.always LastValues.sometimes LastValues.trailing LastValues.flags LastValues.inRows
// offloads: LastValues.beforeThrow LastValues.bounds
// stays: LastValues.previous LastValues.handsOver
import craton.gpu.AdmissionHint;
import craton.gpu.GpuKernel;
import java.util.Arrays;
import java.util.Random;

public class LastValues {
    static double always(int[] a, int[] out, int n) {
        byte low = 1;
        double half = 2;
        for (int i = 0; i < n; i++) {
            low = (byte) a[i];
            half = a[i] / 2.0;
            a[i] = out[i] += low;
        }
        return low + half;
    }

    static double sometimes(int[] a, int mask) {
        int at = -1;
        float value = 0.5f;
        long other = 7;
        for (int i = a.length - 1; i >= 0; i--) {
            if ((a[i] & mask) == 0) {
                at = i;
                value = a[i];
            } else if ((a[i] & mask) == 1) {
                other = 3L * a[i];
            }
        }
        return at + 1e4 * value + other;
    }

    static long trailing(int[] a, int size) {
        int cursor = 0;
        int returned = -1;
        long square = -1;
        while (cursor != size) {
            returned = cursor++;
            square = (long) returned * cursor;
            a[returned] ^= 5;
        }
        return square * 31 + returned;
    }

    static int flags(int[] a, int side, int wanted) {
        boolean found = false;
        boolean none = true;
        boolean small = true;
        for (int y = 0; y < side; y++) {
            for (int x = 0; x < side; x++) {
                if (a[y * side + x] == wanted) found = true;
                if (a[y * side + x] == wanted + 1) none = false;
                small &= a[y * side + x] <= wanted;
            }
        }
        return (found ? 4 : 0) + (none ? 2 : 0) + (small ? 1 : 0);
    }

    static int inRows(int[] a, int side, int mask) {
        int at = -1;
        for (int y = 0; y < side; y++) {
            for (int x = 0; x < side; x++) {
                if ((a[y * side + x] & mask) == 0) at = y * 1000 + x;
            }
        }
        return at;
    }

    static int beforeThrow(int[] a, int[] table) {
        int last = 0;
        try {
            for (int i = 0; i < a.length; i++) last = table[a[i]];
        } catch (ArrayIndexOutOfBoundsException e) {
            return -last;
        }
        return last;
    }

    @GpuKernel(admit = AdmissionHint.ALLOW_INTRINSIC_CALLS)
    static void bounds(float[] a, double[] out) {
        float least = Float.POSITIVE_INFINITY;
        double most = -1;
        for (float value : a) {
            least = Math.min(least, value);
            most = Math.max(-value, most);
        }
        out[0] = least;
        out[1] = most;
    }

    static int previous(int[] a) {
        int last = 0;
        int before = 0;
        for (int i = 0; i < a.length; i++) {
            if (a[i] > 0) {
                before = last;
                last = a[i];
            }
        }
        return before;
    }

    static int handsOver(int[] a) {
        int first = 1;
        int second = 2;
        for (int i = 0; i < a.length; i++) {
            first = a[i] < 0 ? second : first;
            if ((a[i] & 15) == 0) second = i;
        }
        return first * 31 + second;
    }

    public static void main(String[] args) {
        Random random = new Random(2);
        int side = 71;
        int n = side * side;
        int[] a = new int[n];
        for (int i = 0; i < n; i++) a[i] = random.nextInt();
        int[] copy = a.clone();
        System.out.println(always(copy, new int[n], n) + " " + always(copy, new int[n], 0));
        for (int mask : new int[] {0, 3, 1023, -1}) {
            System.out.println(sometimes(a, mask) + " " + inRows(a, side, mask));
        }
        System.out.println(trailing(copy, n) + " " + trailing(copy, 0) + " " + Arrays.hashCode(copy));
        for (int wanted : new int[] {a[0], a[n - 1] - 1, Integer.MAX_VALUE}) System.out.println(flags(a, side, wanted));
        for (int i = 0; i < n; i++) copy[i] = random.nextInt(n);
        System.out.println(beforeThrow(copy, a));
        copy[3000] = -1;
        System.out.println(beforeThrow(copy, a) + " " + previous(a) + " " + handsOver(a));

        float[] floats = new float[n];
        for (int i = 0; i < n; i++) floats[i] = 1 + random.nextFloat();
        double[] ends = new double[2];
        for (float corner : new float[] {1.5f, 0f, -0f, 0f, Float.NaN}) {
            floats[random.nextInt(n)] = corner;
            bounds(floats, ends);
            System.out.println(Arrays.toString(ends));
        }
    }
}
