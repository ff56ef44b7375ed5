#include "bench/tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/comparison.hpp"
#include "bench/figures.hpp"
#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"

namespace craton::bench {
namespace {

using harness::Outcome;
using harness::Program;
using harness::Words;

struct Samples {
  std::vector<Outcome> ours;
  std::vector<Outcome> hotspot;
};

// The two VMs take turns, so that a change in the machine's load falls on both.
Samples sample(const Program& program, const Words& options, const Words& arguments, int runs) {
  auto run_on = [&](const std::string& launcher) {
    Words vm = {launcher};
    vm.insert(vm.end(), options.begin(), options.end());
    return harness::run(program.command(vm, arguments));
  };
  Samples samples;
  for (int run = 0; run < runs; ++run) {
    samples.ours.push_back(run_on(harness::launcher()));
    samples.hotspot.push_back(run_on(harness::jdk_tool("java")));
    require_same_output(samples.ours.back(), samples.hotspot.back());
  }
  return samples;
}

double median_of(const std::vector<Outcome>& runs, double (*measure)(const Outcome&)) {
  std::vector<double> values(runs.size());
  std::ranges::transform(runs, values.begin(), measure);
  return median(values);
}

}  // namespace

void print_kernel_table() {
  Table table(
      fmt::format(
          "Counts on the simulator, which are not times. Targets for strict workloads: at most {} times the twin's "
          "instructions, no more sectors, no spills.",
          kInstructionsTarget),
      {"workload", "instructions", "the twin's", "ratio", "global sectors", "the twin's", "registers", "the twin's",
       "spill bytes"});
  const auto add_row = [&](const std::string& title, const KernelComparison& costs) {
    const auto& [ours, twin] = costs;
    table.row(title,
              {whole(ours.executed.instructions), whole(twin.executed.instructions), ratio(costs.instruction_ratio()),
               whole(ours.executed.global_sectors), whole(twin.executed.global_sectors), whole(ours.registers),
               whole(twin.registers), whole(ours.spill_bytes)});
  };
  for (const Program& workload : workloads_with_twins()) {
    add_row(workload.name(), compare_kernels(workload));
    if (std::ranges::count(kMediumWorkloads, workload.name()) == 0) continue;
    add_row(workload.name() + " medium", compare_kernels(workload, "medium"));
  }
}

void print_interpreter_table(const std::string& size, int runs) {
  Table table(fmt::format("One round at size {}, median of {} runs. Target: a ratio of at most 1.5.", size, runs),
              {"benchmark", "cratonvm -Xint ms", "java -Xint ms", "ratio"});
  std::vector<double> ratios;
  for (const Program& benchmark : Program::suite("bench/benchmarks")) {
    Samples samples = sample(benchmark, {"-Xint"}, {size, "1"}, runs);
    double ours = median_of(samples.ours, warm_round_ms);
    double hotspot = median_of(samples.hotspot, warm_round_ms);
    ratios.push_back(ours / hotspot);
    table.row(benchmark.name(), {decimal(ours), decimal(hotspot), ratio(ours / hotspot)});
  }
  table.row("geometric mean", {"", "", ratio(geometric_mean(ratios))});
}

void print_startup_table(int runs) {
  Table table(
      fmt::format("The whole process, median of {} runs. Targets: a ratio of at most 2, and under 80 MB.", runs),
      {"program", "cratonvm ms", "HotSpot's", "ratio", "peak resident MB", "HotSpot's"});
  for (const Program& program : Program::suite("bench/startup")) {
    Samples samples = sample(program, {}, {}, runs);
    double ours = median_of(samples.ours, process_ms);
    double hotspot = median_of(samples.hotspot, process_ms);
    table.row(program.name(), {decimal(ours), decimal(hotspot), ratio(ours / hotspot),
                               megabytes(median_of(samples.ours, resident_bytes)),
                               megabytes(median_of(samples.hotspot, resident_bytes))});
  }
}

void print_class_path_table() {
  Table table("Loading, verifying and initializing every class of one jar. Target: no more per class in the larger.",
              {"classes", "cratonvm microseconds each", "HotSpot's", "ratio"});
  const harness::TempDir folder;
  const std::string jar = folder / "many.jar";
  const std::string class_path = harness::classes("class-path") + ":" + jar;
  const std::string java = harness::jdk_tool("java");
  for (const std::string count : {"10000", "100000"}) {
    require_success(harness::run({{java, "-cp", harness::classes("class-path"), "ManyClasses", count, jar}}),
                    "HotSpot");
    auto microseconds_on = [&](const std::string& launcher) {
      Outcome outcome = harness::run({{launcher, "-cp", class_path, "ManyClasses", count}});
      require_success(outcome, launcher);
      return numbers_in(outcome.out, R"(per class (\d+))")[0] / 1000;
    };
    double ours = microseconds_on(harness::launcher());
    double hotspot = microseconds_on(java);
    table.row(count, {decimal(ours), decimal(hotspot), ratio(ours / hotspot)});
  }
}

}  // namespace craton::bench
