// The kernel targets that need no GPU. The simulator's counts are the same on every run, so they can be a test.

#include "bench/comparison.hpp"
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

INSTANTIATE_TEST_SUITE_P(Workloads, AgainstItsTwin, testing::ValuesIn(workloads_with_twins()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace craton::bench
