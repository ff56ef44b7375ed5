import craton.gpu.GpuDevice;
import craton.gpu.GpuException;
import craton.gpu.GpuExecutor;
import edu.rit.gpu.Gpu;

/** Usage: Assignment STEP... Each is "loop", "executor", "executor:N", "claim", or an address to assign. */
public class Assignment {
    static int squares(int[] x) {
        for (int i = 0; i < x.length; i++) x[i] = i * i;
        return x[x.length - 1];
    }

    static Object deviceOf(GpuExecutor executor) {
        try (executor) {
            return executor.device().isPresent() ? executor.device().get().ordinal() : "cpu";
        }
    }

    static Object take(String step) {
        if (step.startsWith("executor:")) return deviceOf(GpuExecutor.open(Integer.parseInt(step.substring(9))));
        return switch (step) {
            case "loop" -> squares(new int[1000]);
            case "executor" -> deviceOf(GpuExecutor.open());
            case "claim" -> Gpu.gpu().toString().split(",")[0];
            default -> GpuDevice.assign(step).ordinal();
        };
    }

    public static void main(String[] args) {
        for (String step : args) {
            try {
                System.out.println(take(step));
            } catch (GpuException | IllegalStateException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
