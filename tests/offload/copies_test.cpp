// What a kernel's copies cost in memory, and what --gpu-stats says of them and of the loops that stay in place.

#include <gtest/gtest.h>

#include "tests/harness/text.hpp"
#include "tests/offload/execution.hpp"

namespace craton::offload {
namespace {

using harness::contains;

const Setting kOnCores = with_options({"--gpu-admit=auto", "--gpu-stats"}, kNoDriver);

// Both runs load the compiler, so only the copies set them apart.
Execution run_within(size_t more_megabytes, const Words& program) {
  const harness::Outcome plain = run_on({harness::launcher(), "-Xbatch"}, program);
  Execution run(program, kOnCores);
  EXPECT_EQ(run.outcome.out, plain.out);
  EXPECT_LT(run.outcome.peak_resident_bytes, plain.peak_resident_bytes + (more_megabytes << 20));
  return run;
}

TEST(Copies, OfAKernelThatMayFaultAreMadeInBlocks) {
  EXPECT_EQ(run_within(30, {"Copying", "pixels", "25000000"}).runs_on_cores("recolour"), 3);
}

TEST(Copies, LeaveTheWritesBeforeAFaultAndNoneAfter) {
  const Execution run = run_within(30, {"Copying", "fault", "3000000"});
  EXPECT_TRUE(run.outcome.out.starts_with("Index 4 out of bounds")) << run.outcome.out;
  EXPECT_EQ(run.runs_on_cores("recolour"), 3);
}

TEST(Copies, OfRowsAreNotMadeForAKernelThatCannotFault) {
  const Execution run({"Copying", "rows", "3000"},
                      {.options = {"--gpu", "--gpu-admit=auto", "--gpu-rates", "core=10"}, .driver = kNoDriver});
  EXPECT_EQ(run.outcome.out, run_on({harness::launcher()}, {"Copying", "rows", "3000"}).out);
  EXPECT_EQ(run.runs_on_cores("scaleRows"), 2) << "a copy would take longer than the loop";
}

// The rows take 128 MB, and their copies would take twice that.
TEST(Copies, OfRowsTakeLessThanHalfOfTheirMemory) {
  const Execution run = run_within(60, {"Copying", "columns", "4000"});
  EXPECT_EQ(run.runs_on_cores("scaleColumns"), 2);
  for (const char* activity : {"cores ", "inspect ", "copy "}) {
    const Words rows = run.lines(activity);
    EXPECT_EQ(std::ranges::count_if(rows, [](const auto& row) { return contains(row, "Copying.scaleColumns at"); }), 1)
        << run.outcome.err;
  }
}

// The rows take 100 MB.
TEST(Copies, ThatWouldBeTransposedAreDoneWithoutIfTheyAreTooLarge) {
  const Words program = {"Copying", "nearest", "100000"};
  const Execution run(program, {.options = {"--gpu", "--gpu-admit=auto", "--gpu-rates=core=10"}, .driver = kNoDriver});
  const harness::Outcome plain = run_on({harness::launcher(), "-Xbatch"}, program);
  EXPECT_EQ(run.outcome.out, plain.out);
  EXPECT_EQ(run.runs_on_cores("nearest"), 2);
  EXPECT_LT(run.outcome.peak_resident_bytes, plain.peak_resident_bytes + (size_t{50} << 20));
}

TEST(Statistics, NameTheCopiesAsTheCause) {
  const Execution run(
      {"Copying", "columns", "3000"},
      {.options = {"--gpu", "--gpu-admit=auto", "--gpu-stats", "--gpu-rates", "core=10"}, .driver = kNoDriver});
  EXPECT_EQ(run.runs_on_cores("scaleColumns"), 0);
  EXPECT_TRUE(contains(run.outcome.err, "Copying.java:21: copying its rows and objects takes longer than the loop\n"))
      << run.outcome.err;
}

// The program runs for as long as it is told, however fast the machine is.
TEST(Statistics, RankTheLoopsThatStayInPlace) {
  const Execution run({"Copying", "serial", "500"}, kOnCores);
  const size_t heading = run.outcome.err.find(" in place  hot loop: cause; fix\n");
  ASSERT_NE(heading, std::string::npos) << run.outcome.err;
  EXPECT_TRUE(contains(run.outcome.err.substr(heading), "  Copying.runningTotal at Copying.java:16: "))
      << run.outcome.err;
  EXPECT_TRUE(contains(run.outcome.err.substr(heading), " that another writes; read one array and write another\n"))
      << run.outcome.err;
}

}  // namespace
}  // namespace craton::offload
