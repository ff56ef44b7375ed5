// cratonvm-bench jdks: the same build on each class library.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>

#include "bench/figures.hpp"
#include "bench/tables.hpp"
#include "tests/harness/paths.hpp"

namespace craton::bench {
namespace {

using harness::Outcome;
using harness::Program;
using harness::Words;

Outcome run_on_cores(const Program& program, int feature) {
  const std::optional<std::string> home = harness::installed_jdk(feature);
  if (!home) throw std::runtime_error(fmt::format("there is no JDK {}; run scripts/install-jdks", feature));
  Words vm = program.gpu_options();
  vm.insert(vm.begin(), {harness::launcher(), "--java-home", *home});
  harness::Command command = program.command(vm, {"cpu", "6"});
  command.env = {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}};
  return harness::run(command);
}

// The JDKs take turns, so that a change in the machine's load falls on all.
std::array<double, 3> least_warm_ms(const Program& program, int runs) {
  std::array<double, 3> least{};
  least.fill(std::numeric_limits<double>::infinity());
  for (int run = 0; run < runs; ++run) {
    const std::array outcomes{run_on_cores(program, 17), run_on_cores(program, 21), run_on_cores(program, 25)};
    for (size_t i = 0; i < outcomes.size(); ++i) {
      require_same_output(outcomes[i], outcomes[0]);
      least[i] = std::min(least[i], warm_round_ms(outcomes[i]));
    }
  }
  return least;
}

}  // namespace

void print_jdk_table(int runs) {
  const Table table(fmt::format("Workloads on CPU cores, the least of {} runs. Target: ratios of at most 1.1.", runs),
                    {"program", "warm ms on 17", "on 21", "ratio", "on 25", "ratio"});
  std::vector<double> ratios_21;
  std::vector<double> ratios_25;
  for (const Program& program : Program::suite("bench/workloads")) {
    const auto [on_17, on_21, on_25] = least_warm_ms(program, runs);
    ratios_21.push_back(on_21 / on_17);
    ratios_25.push_back(on_25 / on_17);
    table.row(program.name(),
              {decimal(on_17), decimal(on_21), ratio(ratios_21.back()), decimal(on_25), ratio(ratios_25.back())});
  }
  table.row("geometric mean", {"", "", ratio(geometric_mean(ratios_21)), "", ratio(geometric_mean(ratios_25))});
}

}  // namespace craton::bench
