// The kernel targets that need no GPU. The simulator's counts are the same on every run, so they can be a test.

#include <algorithm>

#include "bench/comparison.hpp"
#include "tests/harness/files.hpp"
#include "tests/harness/text.hpp"
#include "tests/harness/toolkit.hpp"

namespace craton::harness {
void PrintTo(const Program& program, std::ostream* out) { *out << program.name(); }
}  // namespace craton::harness

namespace craton::bench {
namespace {

class AgainstItsTwin : public testing::TestWithParam<harness::Program> {};

TEST_P(AgainstItsTwin, KernelIsAsLean) {
  CRATON_REQUIRE_TOOL("nvcc");
  KernelComparison costs = compare_kernels(GetParam());
  EXPECT_EQ(costs.ours.spill_bytes, 0);
  // The others keep checks that their twins go without. They too have printed their twin's checksum.
  if (!GetParam().strict()) return;
  EXPECT_LE(costs.ours.executed.global_sectors, costs.twin.executed.global_sectors);
  EXPECT_LE(costs.instruction_ratio(), kInstructionsTarget)
      << costs.ours.executed.instructions << " instructions against " << costs.twin.executed.instructions;
}

harness::Program workload_named(const std::string& name) {
  const std::vector<harness::Program> workloads = workloads_with_twins();
  return *std::ranges::find(workloads, name, &harness::Program::name);
}

TEST(LineInformation, NamesTheLineOfAnInlinedCallee) {
  const std::string source = harness::read_file(harness::source_path("bench/workloads/NBody.java"));
  const auto line = 1 + std::ranges::count(source.substr(0, source.find("Math.sqrt(r2)")), '\n');
  const harness::OffloadedRun run =
      harness::run_offloaded(workload_named("NBody"), {"tiny", "1"}, harness::simulator());
  EXPECT_TRUE(std::ranges::any_of(run.modules, [&](const std::string& ptx) {
    return harness::contains(ptx, ".file 1 \"NBody.java\"") &&
           harness::contains(ptx, ".loc 1 " + std::to_string(line) + " 0\n  sqrt.rn.f64");
  }));
}

TEST(TiledProduct, TouchesAQuarterOfItsTwinsSectorsAtMost) {
  CRATON_REQUIRE_TOOL("nvcc");
  const auto [ours, twin] = compare_kernels(workload_named("MatMul"), "medium");
  EXPECT_LE(4 * ours.executed.global_sectors, twin.executed.global_sectors);
  EXPECT_EQ(ours.spill_bytes, 0);
}

INSTANTIATE_TEST_SUITE_P(Workloads, AgainstItsTwin, testing::ValuesIn(workloads_with_twins()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace craton::bench
