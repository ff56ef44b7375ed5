import craton.spark.GpuPlugin;
import java.util.Map;
import org.apache.spark.resource.ResourceInformation;

/** Usage: Executor ADDRESS... Starts the plug-in as an executor with those GPUs would, and runs a loop. */
public class Executor {
    static void fill(int[] x) {
        for (int i = 0; i < x.length; i++) x[i] = i * i;
    }

    public static void main(String[] args) {
        Map<String, ResourceInformation> resources =
                args.length > 0 ? Map.of("gpu", new ResourceInformation("gpu", args)) : Map.of();
        new GpuPlugin().executorPlugin().init(() -> resources, Map.of());
        fill(new int[1000]);
    }
}
