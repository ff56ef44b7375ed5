// The best element is the first of its equals for < and >, and the last for <= and >=. A NaN never wins, and is never
// beaten. The two zeros are equal.
// needs: strict
// offloads: Extremes.firstMin Extremes.lastMax Extremes.floatMax Extremes.nearest Extremes.byIndex Extremes.pivot
// offloads: Extremes.inGrid Extremes.skipping Extremes.bothEnds
// stays: Extremes.nanWins Extremes.countsRecords Extremes.runningMax Extremes.outOfStep Extremes.elseIf
import craton.gpu.AdmissionHint;
import craton.gpu.GpuKernel;
import java.util.Arrays;
import java.util.Random;

public class Extremes {
    static long firstMin(int[] a, int best) {
        int at = -1;
        for (int i = 0; i < a.length; i++) {
            if (a[i] < best) {
                best = a[i];
                at = i;
            }
        }
        return (long) best << 32 ^ at;
    }

    static long lastMax(int[] a) {
        long best = Long.MIN_VALUE;
        int at = -1;
        for (int i = a.length - 1; i >= 0; i--) {
            if (best <= -(long) a[i]) {
                at = i;
                best = -(long) a[i];
            }
        }
        return best << 32 ^ at;
    }

    static float floatMax(float[] v, float max) {
        for (float each : v) {
            if (each > max) max = each;
        }
        return max;
    }

    static double nearest(float[] v, int[] ids, double best) {
        int at = -1;
        int id = -1;
        boolean found = false;
        for (int i = 0; i < v.length; i++) {
            double distance = v[i] * 2.0;
            if (i % 3 != 0 && distance <= best && ids[i] != 0) {
                best = distance;
                at = i;
                id = ids[v.length - 1 - i];
                found = true;
            }
        }
        return found ? 1 / best + at * 1000.0 + id : -1;
    }

    static int byIndex(float[] v, int best) {
        for (int i = 0; i < v.length; i++) best = v[i] > v[best] ? i : best;
        return best;
    }

    @GpuKernel(admit = AdmissionHint.ALLOW_INTRINSIC_CALLS)
    static int pivot(int[] a, int n, int k) {
        int row = k;
        for (int i = k + 1; i < n; i++) {
            if (Math.abs(a[i * 2 + k]) >= Math.abs(a[row * 2 + k])) row = i;
        }
        return row;
    }

    static int inGrid(int[] a, int side) {
        int best = Integer.MIN_VALUE;
        int row = -1;
        int column = -1;
        for (int y = 0; y < side; y++) {
            for (int x = 0; x < side; x++) {
                if (a[y * side + x] > best) {
                    best = a[y * side + x];
                    row = y;
                    column = x;
                }
            }
        }
        return row * 1000 + column;
    }

    static int skipping(int[] a, int[] out) {
        int best = Integer.MAX_VALUE;
        int at = -1;
        for (int i = 0; i < a.length; i++) {
            out[i] = a[i] + 1;
            if (a[i] >= best) continue;
            best = a[i];
            at = out[i] + i;
        }
        return at;
    }

    static int bothEnds(float[] v) {
        float low = v[0];
        float high = v[0];
        int lowAt = 0;
        int highAt = 0;
        for (int i = 1; i < v.length; i++) {
            if (v[i] < low) {
                low = v[i];
                lowAt = i;
            }
            if (v[i] >= high) {
                high = v[i];
                highAt = i;
            }
        }
        return lowAt * 10_000 + highAt;
    }

    static float nanWins(float[] v) {
        float best = 0;
        for (float each : v) best = best > each ? best : each;
        return best;
    }

    static int countsRecords(int[] a) {
        int best = 0;
        int records = 0;
        for (int each : a) {
            if (each > best) {
                best = each;
                records++;
            }
        }
        return records;
    }

    static void runningMax(int[] a, int[] out) {
        int best = 0;
        for (int i = 0; i < a.length; i++) {
            if (a[i] > best) {
                best = a[i];
                out[i] = 1;
            }
        }
    }

    static int outOfStep(int[] a) {
        int best = 0;
        int at = -1;
        for (int i = 0; i < a.length; i++) {
            if (a[i] > best) {
                best = a[i];
                if (i % 2 == 0) at = i;
            }
        }
        return at;
    }

    static float elseIf(float[] v) {
        float low = 100;
        float high = -100;
        for (float each : v) {
            if (each < low) low = each;
            else if (each > high) high = each;
        }
        return high - low;
    }

    public static void main(String[] args) {
        Random random = new Random(3);
        int side = 71;
        int n = side * side;
        int[] a = new int[n];
        int[] out = new int[n];
        float[] v = new float[n];
        for (int range : new int[] {1, 700, 1 << 20}) {
            for (int i = 0; i < n; i++) {
                a[i] = random.nextInt(range) - range / 2;
                v[i] = random.nextInt(9) == 0 ? Float.NaN : random.nextBoolean() ? a[i] : -(float) a[i];
            }
            v[0] = range == 700 ? Float.NaN : 0;
            System.out.println(firstMin(a, 5) + " " + firstMin(a, Integer.MIN_VALUE) + " " + lastMax(a));
            for (float start : new float[] {-1, 0, Float.NaN}) {
                System.out.println(floatMax(v, start) + " " + nearest(v, a, -start));
            }
            System.out.println(byIndex(v, 0) + " " + byIndex(v, n - 2) + " " + pivot(a, n / 2, 1));
            System.out.println(inGrid(a, side) + " " + skipping(a, out) + " " + bothEnds(v));
            runningMax(a, out);
            System.out.println(nanWins(v) + " " + countsRecords(a) + " " + outOfStep(a) + " " + elseIf(v));
            System.out.println(Arrays.hashCode(out));
        }
        try {
            byIndex(v, n);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(e.getMessage());
        }
    }
}
