// needs: default

/** An admitted loop that is entered a hundred million times, for three iterations each. */
public class TinyEntries {
    static void add(float[] sum, float[] more) {
        for (int i = 0; i < sum.length; i++) sum[i] += more[i];
    }

    public static void main(String[] args) {
        float[][] points = new float[1000][3];
        float[] drift = {1, -1, 0.5f};
        for (int step = 0; step < 100_000; step++) {
            for (float[] point : points) add(point, drift);
        }
        System.out.println(points[7][2]);
    }
}
