#include "tests/harness/offloaded_run.hpp"

#include <nlohmann/json.hpp>

#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"

namespace craton::harness {
namespace {

void read_report(const std::string& path, OffloadedRun& into) {
  const auto report = nlohmann::json::parse(read_file(path));
  report.at("bytes_to_device").get_to(into.bytes_to_device);
  report.at("bytes_to_host").get_to(into.bytes_to_host);
  for (const nlohmann::json& method : report.at("methods")) {
    const std::string name = method.at("class").get<std::string>() + "." + method.at("name").get<std::string>();
    if (const uint64_t runs = method.at("cpu_parallel_runs"); runs > 0) into.runs_on_cores[name] += runs;
    const uint64_t launches = method.at("gpu_launches");
    if (launches == 0) continue;
    into.launches[name] += launches;
    into.total_launches += launches;
    into.kernel_ms += method.at("kernel_ms").get<double>();
  }
}

}  // namespace

SimulatorCounts SimulatorCounts::read(const std::string& path) {
  const auto counts = nlohmann::json::parse(read_file(path));
  return {.launches = counts.at("launches"),
          .instructions = counts.at("instructions"),
          .global_sectors = counts.at("global_sectors"),
          .violations = counts.at("violations")};
}

Environment driver_environment(const std::string& driver, const std::string& counts_file) {
  return {{"CRATONVM_CUDA_DRIVER", driver},
          {"CUDA_SIM_STATS", counts_file},
          {"CUDA_SIM_PTXAS", toolkit_tool("ptxas").value_or("off")}};
}

OffloadedRun run_offloaded(const Program& program, const Words& arguments, const std::string& driver,
                           int timeout_seconds, int min_work, const Words& options) {
  TempDir scratch;
  Command command = program.command({launcher(), "--gpu-min-work", std::to_string(min_work), "--print-gpu-decisions",
                                     "--gpu-report", scratch / "report.json", "--gpu-dump-ptx", scratch / "ptx"},
                                    arguments);
  for (const Words& more : {options, program.gpu_options()})
    command.args.insert(command.args.begin() + 1, more.begin(), more.end());
  command.env = driver_environment(driver, scratch / "counts.json");
  command.timeout_seconds = timeout_seconds;

  OffloadedRun result;
  result.outcome = run(command);
  if (!result.outcome.ok()) return result;
  read_report(scratch / "report.json", result);
  for (const std::string& module : list_files(scratch / "ptx", ".ptx")) result.modules.push_back(read_file(module));
  if (driver == simulator()) result.simulated = SimulatorCounts::read(scratch / "counts.json");
  return result;
}

Outcome assemble(const std::string& ptx, const std::string& architecture) {
  TempDir scratch;
  write_file(scratch / "module.ptx", ptx);
  return run(
      {.args = {toolkit_tool("ptxas").value(), "-v", "-c", "-arch=" + architecture, "-o", "module.cubin", "module.ptx"},
       .directory = scratch.path()});
}

}  // namespace craton::harness
