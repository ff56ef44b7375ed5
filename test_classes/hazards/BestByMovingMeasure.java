// If the measure that compares a candidate with the best so far changes between iterations, the winner depends on the
// order. So does the failure of a check on the best so far against a limit that changes.
// needs: auto
// offloads: BestByMovingMeasure.nearestToFixedTarget BestByMovingMeasure.pivot
// stays: BestByMovingMeasure.nearestToOwnTarget BestByMovingMeasure.weighted BestByMovingMeasure.diagonal
// stays: BestByMovingMeasure.nearestToPosition BestByMovingMeasure.masked BestByMovingMeasure.byInnerCounter
// stays: BestByMovingMeasure.inOwnRow BestByMovingMeasure.underMovingLimit
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;

public class BestByMovingMeasure {
    static final int N = 500;

    static int nearestToFixedTarget(int[] v, int[] target) {
        int at = 0;
        for (int i = 0; i < v.length; i++) {
            if (Math.abs(v[i] - target[3]) < Math.abs(v[at] - target[3])) at = i;
        }
        return at;
    }

    static int pivot(int[][] rows, int column) {
        int at = 0;
        for (int i = 0; i < rows.length; i++) {
            if (Math.abs(rows[i][column]) > Math.abs(rows[at][column])) at = i;
        }
        return at;
    }

    static int nearestToOwnTarget(int[] v, int[] target) {
        int at = 0;
        for (int i = 0; i < v.length; i++) {
            if (Math.abs(v[i] - target[i]) < Math.abs(v[at] - target[i])) at = i;
        }
        return at;
    }

    static int weighted(double[] v, double[] weights) {
        int at = 0;
        for (int i = 0; i < v.length; i++) {
            if (v[i] * weights[i] > v[at] * weights[i]) at = i;
        }
        return at;
    }

    static int diagonal(int[] m, int n) {
        int at = 0;
        for (int i = 0; i < n; i++) {
            if (m[i * n + i] > m[at * n + i]) at = i;
        }
        return at;
    }

    static int nearestToPosition(int[] v) {
        int best = 0;
        for (int i = 0; i < v.length; i++) {
            if (Math.abs(v[i] - i) < Math.abs(best - i)) best = v[i];
        }
        return best;
    }

    static int masked(int[] v, int[] masks) {
        int best = 0;
        for (int i = 0; i < v.length; i++) {
            if ((v[i] & masks[i]) > (best & masks[i])) best = v[i];
        }
        return best;
    }

    static int byInnerCounter(int[] v) {
        int best = 0;
        for (int i = 0; i < v.length; i++) {
            for (int k = 1; k < 4; k++) {
                if ((v[i] << k & 255) > (best << k & 255)) best = v[i];
            }
        }
        return best;
    }

    static int inOwnRow(int[][] rows) {
        int at = 0;
        for (int i = 0; i < rows.length; i++) {
            if (rows[i][i] > rows[i][at]) at = i;
        }
        return at;
    }

    static int underMovingLimit(int[] v, int[] limits) {
        int best = 0;
        for (int i = 0; i < v.length; i++) {
            if (Objects.checkIndex(v[i], limits[i]) > Objects.checkIndex(best, limits[i])) best = v[i];
        }
        return best;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        int[] v = random.ints(N, 0, 1000).toArray();
        int[] other = random.ints(N, 0, 1000).toArray();
        int[][] rows = new int[N][];
        for (int i = 0; i < N; i++) rows[i] = random.ints(N, -1000, 1000).toArray();
        System.out.println(nearestToFixedTarget(v, other) + " " + pivot(rows, 7));
        System.out.println(nearestToOwnTarget(v, other));
        System.out.println(weighted(random.doubles(N).toArray(), random.doubles(N, -1, 1).toArray()));
        System.out.println(diagonal(random.ints(N * N, 0, 1000).toArray(), N));
        System.out.println(nearestToPosition(v) + " " + masked(v, other) + " " + byInnerCounter(v));
        System.out.println(inOwnRow(rows));

        int[] peak = new int[N];
        int[] limits = new int[N];
        Arrays.fill(limits, 1000);
        peak[1] = 900;
        limits[N - 2] = 10;
        try {
            System.out.println(underMovingLimit(peak, limits));
        } catch (IndexOutOfBoundsException e) {
            System.out.println(e.getMessage());
        }
    }
}
