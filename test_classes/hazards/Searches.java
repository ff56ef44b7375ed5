// A search ends at its first hit. What later iterations would do, even throw or never end, must not show.
// needs: strict
// offloads: Searches.indexOf Searches.scan Searches.sumUntil Searches.inGrid Searches.substring Searches.pastTheEnd
// offloads: Searches.chases Searches.untilFlag Searches.allSmall
import java.util.Arrays;
import java.util.Random;

public class Searches {
    static int indexOf(int[] a, int wanted) {
        for (int i = 0; i < a.length; i++) {
            if (a[i] == wanted) return i;
        }
        return -1;
    }

    static int scan(int[] a, int wanted) {
        int i = a.length - 1;
        while (i >= 0 && a[i] != wanted) i--;
        return i;
    }

    static long sumUntil(int[] a, int[] out, int[] bins, int wanted) {
        long sum = 0;
        int best = Integer.MIN_VALUE;
        int at = -1;
        for (int i = 0; i < a.length; i++) {
            sum += a[i];
            bins[a[i] & 15]++;
            if (a[i] == wanted) break;
            out[i] += a[i];
            if (a[i] > best) {
                best = a[i];
                at = i;
            }
        }
        return sum * 31 + at;
    }

    static int inGrid(int[] a, int side, int wanted) {
        for (int y = 0; y < side; y++) {
            for (int x = 0; x < side; x++) {
                if (a[y * side + x] == wanted) return y * 1000 + x;
            }
        }
        return -1;
    }

    static int substring(int[] text, int[] word) {
        starts:
        for (int i = 0; i <= text.length - word.length; i++) {
            for (int j = 0; j < word.length; j++) {
                if (text[i + j] != word[j]) continue starts;
            }
            return i;
        }
        return -1;
    }

    static int pastTheEnd(int[] a, int wanted) {
        for (int i = 0; i < Integer.MAX_VALUE; i++) {
            if (a[i] == wanted) return i;
        }
        return -1;
    }

    static int chases(int[] next, int[] a, int wanted) {
        for (int i = 0; i < a.length; i++) {
            int at = i;
            while (next[at] >= 0) at = next[at];
            if (a[at] == wanted) return i;
        }
        return -1;
    }

    static int untilFlag(int[] a, int[] out, int wanted) {
        boolean found = false;
        int i = 0;
        for (; i < a.length && !found; i++) {
            if (a[i] == wanted) found = true;
            out[i]++;
        }
        return found ? i : -1;
    }

    static boolean allSmall(int[] a, int limit) {
        boolean small = true;
        for (int i = 0; i < a.length; i++) small = small && a[i] != limit;
        return small;
    }

    public static void main(String[] args) {
        Random random = new Random(4);
        int side = 79;
        int n = side * side;
        int[] a = new int[n];
        for (int i = 0; i < n; i++) a[i] = random.nextInt() | 1;
        a[5000] = a[4099];
        int[] out = new int[n];
        int[] bins = new int[16];
        for (int at : new int[] {0, 1, 1023, 1024, 4099, n - 1, -1}) {
            int wanted = at < 0 ? 0 : a[at];
            System.out.println(indexOf(a, wanted) + " " + scan(a, wanted) + " " + inGrid(a, side, wanted));
            System.out.println(sumUntil(a, out, bins, wanted) + " " + untilFlag(a, out, wanted));
            System.out.println(Arrays.hashCode(out) + " " + Arrays.hashCode(bins) + " " + allSmall(a, wanted));
            System.out.println(substring(a, at < 0 ? new int[2] : Arrays.copyOfRange(a, at, at + 3)));
            try {
                System.out.println(pastTheEnd(a, wanted));
            } catch (ArrayIndexOutOfBoundsException e) {
                System.out.println(e.getMessage());
            }
        }
        int[] next = new int[n];
        for (int i = 0; i < n; i++) next[i] = i > 700 ? i : -1;
        System.out.println(chases(next, a, a[700]));
    }
}
