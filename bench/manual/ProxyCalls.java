import edu.rit.gpu.*;
import java.util.Arrays;

/** Times calls of a kernel that does nothing, through its proxy. It needs nothing.ptx on the class path. */
public class ProxyCalls {
    static final int ROUNDS = 15;
    static final int CALLS = 50_000;

    interface Variables extends Kernel {
        void nothing(int n, float a, GpuFloatArray x, GpuFloatArray y);
    }

    interface PlainArrays extends Kernel {
        void nothing(int n, float a, @ReadOnly float[] x, float[] y);
    }

    public static void main(String[] args) throws Exception {
        Gpu gpu = Gpu.gpu();
        edu.rit.gpu.Module module = gpu.getModule("nothing.ptx");
        Variables variables = module.getKernel(Variables.class);
        GpuFloatArray x = gpu.getFloatArray(64);
        GpuFloatArray y = gpu.getFloatArray(64);
        report("two scalars and two variables", () -> variables.nothing(1000, 2, x, y));
        PlainArrays arrays = module.getKernel(PlainArrays.class);
        report("two scalars and two short arrays", () -> arrays.nothing(1000, 2, x.item, y.item));
    }

    static void report(String arguments, Runnable call) {
        double[] micros = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            long start = System.nanoTime();
            for (int i = 0; i < CALLS; i++) call.run();
            micros[round] = (System.nanoTime() - start) / 1e3 / CALLS;
        }
        Arrays.sort(micros);
        System.out.printf("%-34s %.2f us a call%n", arguments, micros[ROUNDS / 2]);
    }
}
