package craton.spark;

import craton.gpu.GpuDevice;
import java.util.Arrays;
import java.util.Map;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.resource.ResourceInformation;

/**
 * For {@code spark.plugins}: gives each executor the GPU that Spark has assigned to it, before its first task. One that
 * cannot have that GPU does not start. The driver may be any JVM.
 */
public final class GpuPlugin implements SparkPlugin {
    @Override
    public DriverPlugin driverPlugin() {
        return null;
    }

    @Override
    public ExecutorPlugin executorPlugin() {
        return new ExecutorPlugin() {
            @Override
            public void init(PluginContext context, Map<String, String> extraConf) {
                ResourceInformation gpus = context.resources().get("gpu");
                if (gpus != null) assign(gpus.addresses());
            }
        };
    }

    private static void assign(String[] addresses) {
        // Where containers are not isolated, every executor discovers all of the machine's, and would take the first.
        if (addresses.length != 1) {
            throw new IllegalStateException("an executor offloads to one GPU, but this one has "
                    + Arrays.toString(addresses) + ": set spark.executor.resource.gpu.amount=1, and have the discovery"
                    + " script list only the container's own");
        }
        try {
            GpuDevice.assign(addresses[0]);
        } catch (NoClassDefFoundError absent) {
            throw new IllegalStateException("this executor's VM is not cratonvm: check its JAVA_HOME", absent);
        }
    }
}
