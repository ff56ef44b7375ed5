// Iterations after the one that throws never run in Java, so it must not matter that they would never end.
// needs: strict
// offloads: EndlessIterations.chase EndlessIterations.chaseGrid
import java.util.Arrays;

public class EndlessIterations {
    static void chase(int[] next, int[] first, int[] steps) {
        for (int i = 0; i < steps.length; i++) {
            int count = 0;
            for (int at = first[i]; at != 0; at = next[at]) count++;
            steps[i] += count;
        }
    }

    static void chaseGrid(int[] next, int[] first, int[] steps, int rows, int columns) {
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                int count = 0;
                for (int at = first[column * rows + row]; at != 0; at = next[at]) count++;
                steps[column * rows + row] += count;
            }
        }
    }

    public static void main(String[] args) {
        int n = 40_000;
        int cycle = n - 1;
        int[] next = new int[n];
        for (int i = 1; i < n; i++) next[i] = i - 1;
        next[cycle] = cycle;
        int[] first = new int[120];
        int[] steps = new int[first.length];
        Arrays.fill(first, 5);
        first[3] = n - 2;
        first[40] = -7;
        Arrays.fill(first, 41, first.length, cycle);
        try {
            chase(next, first, steps);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(e.getMessage());
        }
        System.out.println(Arrays.toString(steps));

        for (int i = 0; i < first.length; i++) first[i] = i % 40 < 38 ? 2 : cycle;
        first[38] = 9;
        first[40 + 38] = n;
        try {
            chaseGrid(next, first, steps, 40, 3);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(e.getMessage());
        }
        System.out.println(Arrays.toString(steps));
    }
}
