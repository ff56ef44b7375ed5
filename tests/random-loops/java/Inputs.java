import java.util.Arrays;
import java.util.Random;

/** The arguments of one call of a generated kernel. They suit it, until {@link #spoil} has been at them. */
final class Inputs {
    static final String PARAMETERS = "int[] ia, int[] ib, int[] ic, long[] la, long[] lb, float[] fa, float[] fb, "
            + "double[] da, double[] db, byte[] ba, byte[] bb, short[] sa, char[] ca, boolean[] za, int[] index, "
            + "int[] starts, int size, int n, int m, int pitch, int shift, int step, int one, int origin, long far, "
            + "float x";

    private static final int LENGTH = 1400;
    private static final double[] CORNERS = {
        0.0, -0.0, 1, -1, 0.5, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE,
        Float.MIN_VALUE, -Float.MIN_NORMAL, Float.MAX_VALUE, Double.MAX_VALUE, 0x1p31, -0x1p31, 0x1p63, -0x1p63, 255,
    };

    int[] ia, ib, ic;
    long[] la, lb;
    float[] fa, fb;
    double[] da, db;
    byte[] ba, bb;
    short[] sa;
    char[] ca;
    boolean[] za;
    /** Valid subscripts, and ascending ones. Kernels only read these two. */
    int[] index, starts;
    /** The extents of a long loop and of two short ones, and the distance between rows of m. */
    int size, n, m, pitch;
    int shift, step, one;
    /** Where loops start that subtract it again in their subscripts. */
    int origin;
    long far;
    float x;

    /** Makes arrays for others to copy. */
    Inputs(Random random) {
        ia = new int[LENGTH];
        la = new long[LENGTH];
        fa = new float[LENGTH];
        da = new double[LENGTH];
        ba = new byte[LENGTH];
        sa = new short[LENGTH];
        ca = new char[LENGTH];
        za = new boolean[LENGTH];
        index = new int[LENGTH];
        starts = new int[LENGTH];
        for (int i = 0; i < LENGTH; i++) {
            ia[i] = random.nextInt(6) == 0 ? (int) corner(random) : random.nextInt() >> random.nextInt(32);
            la[i] = random.nextInt(6) == 0 ? (long) corner(random) : random.nextLong() >> random.nextInt(64);
            da[i] = random.nextInt(6) == 0 ? corner(random) : Math.scalb(random.nextDouble() - 0.5, random.nextInt(70));
            fa[i] = (float) (random.nextInt(6) == 0 ? corner(random) : (random.nextDouble() - 0.5) * 1000);
            ba[i] = (byte) random.nextInt();
            sa[i] = (short) random.nextInt();
            ca[i] = (char) random.nextInt();
            za[i] = random.nextBoolean();
            index[i] = random.nextInt(LENGTH);
            starts[i] = i == 0 ? 0 : Math.min(starts[i - 1] + random.nextInt(4), LENGTH);
        }
    }

    Inputs(Inputs pattern, Random random) {
        ia = pattern.ia.clone();
        ib = Arrays.copyOfRange(pattern.ia, 7, LENGTH);
        ic = Arrays.copyOfRange(pattern.ia, 19, LENGTH);
        la = pattern.la.clone();
        lb = Arrays.copyOfRange(pattern.la, 5, LENGTH);
        fa = pattern.fa.clone();
        fb = Arrays.copyOfRange(pattern.fa, 3, LENGTH);
        da = pattern.da.clone();
        db = Arrays.copyOfRange(pattern.da, 11, LENGTH);
        ba = pattern.ba.clone();
        bb = Arrays.copyOfRange(pattern.ba, 1, LENGTH);
        sa = pattern.sa.clone();
        ca = pattern.ca.clone();
        za = pattern.za.clone();
        index = pattern.index.clone();
        starts = pattern.starts.clone();
        size = 2 + random.nextInt(random.nextBoolean() ? 40 : 280);
        n = 2 + random.nextInt(11);
        m = 2 + random.nextInt(6);
        pitch = m + 1 + random.nextInt(2);
        shift = 1 + random.nextInt(5);
        step = 1 + random.nextInt(3);
        one = 1;
        origin = random.nextInt(200) - 100;
        far = random.nextLong() >> random.nextInt(1, 64);
        x = (float) corner(random) + random.nextInt(2);
    }

    private static double corner(Random random) {
        return CORNERS[random.nextInt(CORNERS.length)];
    }

    /** Brings in one hazard. None lets a generated loop run for long. */
    void spoil(Random random) {
        int cut = random.nextInt(size);
        switch (random.nextInt(17)) {
            case 0, 1, 2 -> {
                ib = ia;
                if (random.nextBoolean()) ic = ia;
                lb = la;
                fb = fa;
                db = da;
                bb = ba;
            }
            case 3 -> {
                ia = Arrays.copyOf(ia, cut);
                lb = Arrays.copyOf(lb, cut);
                sa = Arrays.copyOf(sa, cut);
            }
            case 4 -> {
                ic = Arrays.copyOf(ic, cut);
                fa = Arrays.copyOf(fa, cut);
                ba = Arrays.copyOf(ba, cut);
                za = Arrays.copyOf(za, cut);
            }
            case 5 -> {
                db = Arrays.copyOf(db, 0);
                ca = Arrays.copyOf(ca, 200);
            }
            case 6, 7, 8 -> {
                for (int i = 0; i < 3; i++) index[random.nextInt(size)] = random.nextBoolean() ? -1 - i : LENGTH << i;
                starts[cut] = random.nextBoolean() ? -3 : starts[cut] + 5;
            }
            case 9 -> pitch = random.nextInt(m + 1) - 1;
            case 10 -> shift = random.nextInt(5) - 3;
            case 11 -> one = 1 + (random.nextInt(1, 4) << 30) - random.nextInt(2);
            case 12 -> origin = random.nextBoolean() ? Integer.MIN_VALUE + 1
                    : Integer.MAX_VALUE - size - random.nextInt(2);
            case 13 -> far = random.nextBoolean() ? Long.MAX_VALUE - size : (1L << 32) - cut;
            case 14 -> m = random.nextInt(3) - 1;
            case 15 -> size = n = random.nextInt(3) - 1;
            default -> shift = size;
        }
    }

    /** The last hazard of a call, if any, since the others need their arrays. */
    void forgetAnArray(Random random) {
        switch (random.nextInt(3)) {
            case 0 -> ib = index = null;
            case 1 -> fb = null;
            default -> la = null;
        }
    }

    /** A hash of each array that a kernel may write. Every NaN hashes alike. */
    String digest() {
        return Arrays.toString(new int[] {
            Arrays.hashCode(ia), Arrays.hashCode(ib), Arrays.hashCode(ic), Arrays.hashCode(la), Arrays.hashCode(lb),
            Arrays.hashCode(fa), Arrays.hashCode(fb), Arrays.hashCode(da), Arrays.hashCode(db), Arrays.hashCode(ba),
            Arrays.hashCode(bb), Arrays.hashCode(sa), Arrays.hashCode(ca), Arrays.hashCode(za),
        });
    }
}
