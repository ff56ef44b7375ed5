// Grids of any shape, longer than CUDA's y and z axes too, must cover each point once, and reduce them all.
// needs: strict
// offloads: GridShapes.box GridShapes.narrowBlocks GridShapes.transpose GridShapes.summary GridShapes.wideSummary
import craton.gpu.AdmissionHint;
import craton.gpu.GpuKernel;
import java.util.Arrays;

public class GridShapes {
    static void box(int[] a, int planes, int rows, int columns) {
        for (int z = 0; z < planes; z++) {
            for (int y = 0; y < rows; y++) {
                for (int x = 0; x < columns; x++) a[(z * rows + y) * columns + x] += z * 1_000_003 + y * 1009 + x;
            }
        }
    }

    @GpuKernel(blockX = 1, blockY = 1, blockZ = 1)
    static void narrowBlocks(int[] a, int planes, int rows, int columns) {
        for (int z = 0; z < planes; z++) {
            for (int y = 0; y < rows; y++) {
                for (int x = 0; x < columns; x++) a[(z * rows + y) * columns + x] += z * 7 + y * 5 + x;
            }
        }
    }

    static void transpose(int[] from, int[] to, int rows, int columns) {
        for (int y = 1; y < rows; y += 2) {
            for (int x = columns - 1; x > 0; x--) to[x * rows + y] = from[y * columns + x];
        }
    }

    @GpuKernel(admit = AdmissionHint.ALLOW_INTRINSIC_CALLS)
    static long summary(int[] a, int planes, int rows, int columns) {
        int sum = 1;
        int least = Integer.MAX_VALUE;
        int most = -5;
        int parity = 0;
        for (int z = 0; z < planes; z++) {
            for (int y = 0; y < rows; y++) {
                for (int x = 0; x < columns; x++) {
                    int value = a[(z * rows + y) * columns + x] * -1_640_531_535;
                    sum += value;
                    least = Math.min(least, -value);
                    most = Math.max(most, value);
                    parity ^= value;
                }
            }
        }
        return ((sum * 31L + least) * 31 + most) * 31 + parity;
    }

    @GpuKernel(admit = AdmissionHint.ALLOW_INTRINSIC_CALLS)
    static long wideSummary(int[] a, int n) {
        long least = 0;
        long most = Long.MIN_VALUE;
        long all = -1;
        long any = 0;
        for (int i = 0; i < n; i++) {
            long value = a[i] * 0x9E3779B97F4A7C15L;
            least = Math.min(least, value);
            most = Math.max(most, value | Long.MIN_VALUE);
            all &= value | 0x0F0000000000F000L;
            any |= value & 1L << i % 61;
        }
        return ((least * 31 + most) * 31 + all) * 31 + any;
    }

    public static void main(String[] args) {
        int[] a = new int[66_000];
        for (int[] s : new int[][] {{1, 1, 1}, {5, 7, 37}, {300, 2, 3}, {2, 300, 1}, {3, 1, 1000}, {4, 0, 9}}) {
            box(a, s[0], s[1], s[2]);
            System.out.println(Arrays.hashCode(a) + " " + summary(a, s[0], s[1], s[2]) + " " + wideSummary(a, s[2]));
        }
        narrowBlocks(a, a.length, 1, 1);
        narrowBlocks(a, 1, a.length, 1);
        System.out.println("long axes " + Arrays.hashCode(a));
        int[] to = new int[50 * 41];
        Arrays.fill(to, -1);
        transpose(a, to, 50, 41);
        System.out.println("transposed " + Arrays.hashCode(to));
    }
}
