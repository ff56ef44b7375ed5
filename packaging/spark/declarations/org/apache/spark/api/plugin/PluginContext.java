package org.apache.spark.api.plugin;

import java.util.Map;
import org.apache.spark.resource.ResourceInformation;

public interface PluginContext {
    Map<String, ResourceInformation> resources();
}
