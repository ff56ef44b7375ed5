// With the hint, a floating-point sum may take its terms in another order, but always in the same one.
// needs: strict
// offloads: FloatSums.sum FloatSums.dot FloatSums.balance
// stays: FloatSums.unhinted
// logs: ALLOW_FP_REASSOCIATION
import static craton.gpu.AdmissionHint.ALLOW_FP_REASSOCIATION;
import static craton.gpu.AdmissionHint.ALLOW_INTRINSIC_CALLS;

import craton.gpu.GpuKernel;
import java.util.Arrays;
import java.util.Random;

public class FloatSums {
    @GpuKernel(admit = ALLOW_FP_REASSOCIATION)
    static float sum(float[] a, float sum) {
        for (float each : a) sum += each;
        return sum;
    }

    @GpuKernel(admit = {ALLOW_FP_REASSOCIATION, ALLOW_INTRINSIC_CALLS})
    static double dot(float[] a) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) sum = Math.fma(a[i], a[a.length - 1 - i], sum);
        return sum;
    }

    @GpuKernel(admit = ALLOW_FP_REASSOCIATION)
    static double balance(float[] a, int rows, int columns) {
        double sum = 0.5;
        int gains = 0;
        for (int y = 0; y < rows; y++) {
            for (int x = 0; x < columns; x++) {
                if (a[y * columns + x] > 0) gains++;
                else sum -= a[y * columns + x];
            }
        }
        return sum + gains * 1e6;
    }

    static float unhinted(float[] a) {
        float sum = 0;
        for (float each : a) sum += each;
        return sum;
    }

    public static void main(String[] args) {
        Random random = new Random(6);
        float[] a = new float[101 * 103];
        // Small whole numbers add up exactly in any order.
        for (int i = 0; i < a.length; i++) a[i] = random.nextInt(200) - 100;
        System.out.println(sum(a, 3) + " " + dot(a) + " " + balance(a, 101, 103));
        a[77] = Float.NEGATIVE_INFINITY;
        System.out.println(sum(a, 3) + " " + sum(a, Float.POSITIVE_INFINITY));
        Arrays.fill(a, -0f);
        System.out.println(sum(a, -0f) + " " + sum(a, 0f));

        for (int i = 0; i < a.length; i++) a[i] = Math.scalb(random.nextFloat(), random.nextInt(20));
        float first = sum(a, 0);
        System.out.println("close " + (Math.abs(first / unhinted(a) - 1) < 1e-4));
        for (int run = 0; run < 5; run++) System.out.println("repeats " + (sum(a, 0) == first));
    }
}
