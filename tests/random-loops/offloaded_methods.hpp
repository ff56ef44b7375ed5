#pragma once

#include <array>
#include <nlohmann/json.hpp>

#include "tests/harness/generated.hpp"
#include "tests/harness/offloaded_run.hpp"

namespace craton::harness {

// The names, with descriptors, of the class's methods that ran on a target. `counter` is its key in the report.
inline Words methods_in_report(const std::string& report_file, const std::string& main, const char* counter) {
  Words offloaded;
  const nlohmann::json report = nlohmann::json::parse(read_file(report_file));
  for (const nlohmann::json& method : report.at("methods")) {
    if (method.at("class") == main && method.at(counter) > 0)
      offloaded.push_back(method.at("name").get<std::string>() + method.at("descriptor").get<std::string>());
  }
  return offloaded;
}

// Forces the program's loops to the device and then to the cores, compares its output, and gives those methods for
// each.
inline std::array<Words, 2> offload_to_both(const GeneratedProgram& program, const std::string& main,
                                            const Words& excluded) {
  const std::string report_file = program.folder / "report.json";
  const std::string counts = program.folder / "simulator.json";
  const auto offload = [&](Words options, const std::string& driver, const char* counter) {
    options.insert(options.end(), {"--gpu", "--gpu-min-work", "0", "--gpu-report", report_file});
    for (const std::string& pattern : excluded) options.insert(options.end(), {"--gpu-exclude", pattern});
    program.compare(std::move(options),
                    {{"CRATONVM_CUDA_DRIVER", driver}, {"CUDA_SIM_PTXAS", "off"}, {"CUDA_SIM_STATS", counts}});
    if (driver == simulator()) {
      EXPECT_EQ(SimulatorCounts::read(counts).violations, 0U);
    }
    return methods_in_report(report_file, main, counter);
  };
  return {offload({"-Xint"}, test_driver(), "gpu_launches"),
          offload({"--cpu-threads", "3"}, "no-such-driver.so", "cpu_parallel_runs")};
}

}  // namespace craton::harness
