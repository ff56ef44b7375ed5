import craton.gpu.AdmissionHint;
import craton.gpu.GpuKernel;
import java.util.Arrays;

/** Usage: Loads SCENARIO POINTS ROUNDS. Loops whose weight can be chosen. */
public class Loads {
    static void ints(int[] x, int rounds) {
        for (int i = 0; i < x.length; i++) {
            int value = i;
            for (int j = 0; j < rounds; j++) value = value * 31 + (value >>> 7);
            x[i] = value;
        }
    }

    static void doubles(double[] x, int rounds) {
        for (int i = 0; i < x.length; i++) {
            double value = i;
            for (int j = 0; j < rounds; j++) value = (value * 0.5 + 1) * 0.75 + 2;
            x[i] = value;
        }
    }

    /** Only the data tell how long it takes. */
    static long walks(int[] lengths, int[] x) {
        long total = 0;
        for (int i = 0; i < x.length; i++) {
            int value = x[i];
            for (int j = 0; j < lengths[i]; j++) value = value * 31 + (value >>> 7);
            x[i] = value;
            total += value;
        }
        return total;
    }

    @GpuKernel(admit = AdmissionHint.ALLOW_FP_REASSOCIATION)
    static double sum(int points, int rounds) {
        double sum = 0;
        for (int i = 0; i < points; i++) {
            int value = i;
            for (int j = 0; j < rounds; j++) value = value * 31 + (value >>> 7);
            sum += value & 7;
        }
        return sum;
    }

    public static void main(String[] args) {
        int points = Integer.parseInt(args[1]);
        int rounds = Integer.parseInt(args[2]);
        int[] x = new int[points];
        int[] lengths = new int[points];
        double[] y = new double[points];
        Arrays.setAll(x, i -> i);
        switch (args[0]) {
            case "ints" -> ints(x, rounds);
            case "doubles" -> doubles(y, rounds);
            case "sum" -> System.out.println(sum(points, rounds));
            case "walks" -> {
                Arrays.fill(lengths, rounds);
                System.out.println(walks(lengths, x));
            }
            case "oneWalk" -> {
                lengths[points / 2] = rounds;
                System.out.println(walks(lengths, x));
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println(Arrays.hashCode(x) + Arrays.hashCode(y));
    }
}
