// cratonvm-bench costs: programs that offload could slow down, with --gpu beside without it.

#include "bench/figures.hpp"
#include "bench/tables.hpp"
#include "tests/harness/paths.hpp"

namespace craton::bench {

void print_cost_table(int runs) {
  const Table table("Under --gpu with no driver, beside the same run without it:",
                    {"program", "process ms", "without", "ratio", "peak MB", "without", "ratio"});
  for (const harness::Program& program : harness::Program::suite("bench/costs")) {
    harness::Command offloading = program.command({harness::launcher(), "--gpu"}, program.words("args"));
    offloading.env = {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}};
    std::vector<harness::Outcome> with;
    std::vector<harness::Outcome> without;
    for (int run = 0; run < runs; ++run) {
      with.push_back(harness::run(offloading));
      without.push_back(harness::run(program.command({harness::launcher()}, program.words("args"))));
      require_same_output(with.back(), without.back());
    }
    const double ms[] = {least(with, process_ms), least(without, process_ms)};
    const double bytes[] = {least(with, resident_bytes), least(without, resident_bytes)};
    table.row(program.name(), {decimal(ms[0]), decimal(ms[1]), ratio(ms[0] / ms[1]), megabytes(bytes[0]),
                               megabytes(bytes[1]), ratio(bytes[0] / bytes[1])});
  }
}

}  // namespace craton::bench
