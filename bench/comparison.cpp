#include "bench/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <numeric>
#include <regex>

#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"

namespace craton::bench {
namespace {

using harness::Outcome;
using harness::Program;

struct TwinRun {
  std::string ptx;
  double kernel_ms = 0;
  harness::SimulatorCounts simulated;
};

struct BothRuns {
  harness::OffloadedRun ours;
  TwinRun twin;
};

std::string twin_source(const Program& workload) {
  return harness::source_path(fmt::format("bench/twins/{}.cu", workload.name()));
}

bool has_twin(const Program& workload) { return std::filesystem::exists(twin_source(workload)); }

// For the lowest architecture that we support, which is what our own PTX targets too.
void compile_twin(const Program& workload, const std::string& module) {
  std::optional<std::string> nvcc = harness::toolkit_tool("nvcc");
  if (!nvcc) throw std::runtime_error("the twins need nvcc: run scripts/install-toolkit");
  require_success(
      harness::run({.args = {*nvcc, "-O3", "-fmad=false", "-arch=sm_75", "-ptx", "-o", module, twin_source(workload)}}),
      "nvcc");
}

// `times` are those of something that each round does equally often. The first rounds also compile, allocate and
// upload.
double per_warm_round(const std::vector<double>& times, int rounds) {
  const int warm_rounds = rounds - rounds / 2;
  return std::reduce(times.end() - std::ssize(times) / rounds * warm_rounds, times.end()) / warm_rounds;
}

// A kernel that runs less than once a round only makes the data or the checksum, and so counts for nothing.
double warm_kernel_ms(const std::string& trace_file, int rounds) {
  std::map<std::string, std::vector<double>> times_by_kernel;
  for (const nlohmann::json& event : nlohmann::json::parse(harness::read_file(trace_file))) {
    if (event.value("cat", "") != "kernel") continue;
    times_by_kernel[event.at("name")].push_back(event.at("dur").get<double>() / 1000);
  }
  double total = 0;
  for (const auto& [name, times] : times_by_kernel) total += per_warm_round(times, rounds);
  return total;
}

harness::OffloadedRun run_ours(const Program& workload, const harness::Words& arguments, const std::string& driver,
                               int timeout_seconds, const harness::Words& options) {
  // Or else KMeans would launch a kernel for the few coordinates of each point, and Transformer for each of a head's.
  const int min_work = arguments.at(0) == "gpu" ? 500 : 50;
  harness::OffloadedRun ours = harness::run_offloaded(workload, arguments, driver, timeout_seconds, min_work, options);
  require_success(ours.outcome, "cratonvm");
  for (const std::string& method : workload.words("offloads")) {
    if (!ours.launches.contains(method)) throw std::runtime_error(method + " stayed on the CPU:\n" + ours.outcome.err);
  }
  return ours;
}

BothRuns run_both(const Program& workload, const harness::Words& arguments, const std::string& driver,
                  int timeout_seconds, const harness::Words& options = {}) {
  harness::TempDir scratch;
  compile_twin(workload, scratch / "twin.ptx");
  Outcome twin = harness::run({.args = {harness::build_path("bench/cuda-twin"), workload.name(), scratch / "twin.ptx",
                                        arguments.at(0), arguments.at(1)},
                               .env = harness::driver_environment(driver, scratch / "counts.json"),
                               .timeout_seconds = timeout_seconds});
  require_success(twin, "the twin");

  const int seconds_left = std::max(timeout_seconds - static_cast<int>(twin.seconds), 1);
  harness::OffloadedRun ours = run_ours(workload, arguments, driver, seconds_left, options);
  if (!ours.outcome.out.ends_with(twin.out)) {
    throw std::runtime_error(fmt::format("cratonvm printed\n{}and the twin\n{}", ours.outcome.out, twin.out));
  }

  BothRuns runs{std::move(ours), {harness::read_file(scratch / "twin.ptx"), 0, {}}};
  runs.twin.kernel_ms = warm_kernel_ms_in(twin.err, std::stoi(arguments.at(1)));
  if (driver == harness::simulator()) runs.twin.simulated = harness::SimulatorCounts::read(scratch / "counts.json");
  return runs;
}

KernelCosts costs_of(const std::vector<std::string>& modules, const harness::SimulatorCounts& executed) {
  if (executed.violations != 0) throw std::runtime_error("the simulator found violations");
  KernelCosts costs{executed};
  for (const std::string& ptx : modules) {
    Outcome ptxas = harness::assemble(ptx, "sm_90");
    require_success(ptxas, "ptxas");
    for (double used : numbers_in(ptxas.err, R"((\d+) registers)")) {
      costs.registers = std::max(costs.registers, static_cast<int>(used));
    }
    for (double bytes : numbers_in(ptxas.err, R"((\d+) bytes (stack|spill))")) {
      costs.spill_bytes += static_cast<int>(bytes);
    }
  }
  return costs;
}

}  // namespace

double KernelComparison::instruction_ratio() const {
  return static_cast<double>(ours.executed.instructions) / static_cast<double>(twin.executed.instructions);
}

std::vector<Program> workloads_with_twins() {
  std::vector<Program> workloads = Program::suite("bench/workloads");
  std::erase_if(workloads, std::not_fn(has_twin));
  return workloads;
}

KernelComparison compare_kernels(const Program& workload, const std::string& size) {
  auto [ours, twin] = run_both(workload, {size, "1"}, harness::simulator(), harness::Command{}.timeout_seconds);
  return {costs_of(ours.modules, ours.simulated), costs_of({twin.ptx}, twin.simulated)};
}

DeviceComparison compare_on_device(const Program& workload, const harness::Words& arguments, const std::string& driver,
                                   int timeout_seconds) {
  const harness::TempDir scratch;
  const harness::Words options = {"--gpu-trace", scratch / "trace.json"};
  DeviceComparison comparison;
  if (has_twin(workload)) {
    auto [ours, twin] = run_both(workload, arguments, driver, timeout_seconds, options);
    comparison.ours = std::move(ours);
    comparison.twin_kernel_ms = twin.kernel_ms;
  } else {
    comparison.ours = run_ours(workload, arguments, driver, timeout_seconds, options);
  }
  comparison.kernel_ms = warm_kernel_ms(scratch / "trace.json", std::stoi(arguments.at(1)));
  return comparison;
}

double warm_kernel_ms_in(const std::string& log, int rounds) {
  return per_warm_round(numbers_in(log, R"(kernel_ms (\S+))"), rounds);
}

void require_success(const Outcome& outcome, const std::string& what) {
  if (outcome.timed_out) throw OutOfTime(what + " ran out of time");
  if (!outcome.ok()) throw std::runtime_error(what + ": " + outcome.describe());
}

std::vector<double> numbers_in(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  std::vector<double> numbers;
  for (std::sregex_iterator match(text.begin(), text.end(), expression), end; match != end; ++match) {
    numbers.push_back(std::stod(match->str(1)));
  }
  if (numbers.empty()) throw std::runtime_error(fmt::format("nothing matches {} in:\n{}", pattern, text));
  return numbers;
}

}  // namespace craton::bench
