import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.Set;

/** Prints, for matrices of several widths, how many of a cache's 64 sets hold the first column. */
final class Columns {
    static final int ROWS = 512;
    static final int FIRST_ELEMENT = 16;

    static int setsOf(double[][] matrix) throws ReflectiveOperationException {
        Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Object unsafe = instance.get(null);
        Method getLong = unsafe.getClass().getMethod("getLong", Object.class, long.class);
        Set<Long> sets = new HashSet<>();
        for (long i = 0; i < matrix.length; i++) {
            long address = (Long) getLong.invoke(unsafe, matrix, FIRST_ELEMENT + 8 * i);
            sets.add(address / 64 % 64);
        }
        return sets.size();
    }

    static double[] row(int width) {
        return new double[width];
    }

    /** Only this frame knows of the row while the collector runs and its neighbours are replaced. */
    static void checkSurvival(int width) {
        double[] kept = row(width);
        kept[width - 1] = 7;
        System.gc();
        for (int i = 0; i < ROWS; i++) row(width)[width - 1] = 8;
        if (kept.length != width || kept[width - 1] != 7) throw new AssertionError("lost a row of " + width);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int i = 0; i < 10_000; i++) row(1);
        for (int width : new int[] {250, 420, 500, 512, 1000, 1024, 1500, 2048}) {
            double[][] byRows = new double[ROWS][];
            for (int i = 0; i < ROWS; i++) byRows[i] = row(width);
            System.out.println(width + " " + Math.min(setsOf(byRows), setsOf(new double[ROWS][width])));
            for (int i = 0; i < 4; i++) checkSurvival(width);
        }
    }
}
