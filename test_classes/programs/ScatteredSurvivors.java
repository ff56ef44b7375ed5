// A few survivors in every part of a nearly full heap must leave room for objects of other sizes.
// options: -Xmx64m
public class ScatteredSurvivors {
    static final int PIECE = 1_000;
    static final int PIECES = 36_000;
    static final int KEPT_ONE_IN = 16;

    static long sum(byte[][] arrays) {
        long sum = 0;
        for (byte[] array : arrays) sum += array == null ? 0 : array.length + array[array.length - 1];
        return sum;
    }

    static byte[][] fill(int count, int length) {
        byte[][] arrays = new byte[count][length];
        for (int i = 0; i < count; i++) arrays[i][length - 1] = (byte) i;
        return arrays;
    }

    public static void main(String[] args) {
        byte[][] small = fill(PIECES, PIECE);
        for (int i = 0; i < PIECES; i++) {
            if (i % KEPT_ONE_IN != 0) small[i] = null;
        }
        for (int length : new int[] {200, 70_000, 3_000_000}) {
            System.out.println(sum(fill(30_000_000 / length, length)));
        }
        System.out.println(sum(small));
    }
}
