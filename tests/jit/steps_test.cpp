#include <stdexcept>

#include "tests/harness/process.hpp"
#include "tests/harness/step_goldens.hpp"

namespace craton::harness {
namespace {

// What --dump-ir prints for a method of Steps: the IR after each step.
std::vector<std::string> steps_of(const std::string& method,
                                  std::vector<std::string> options = {"-Xbatch", "--jit-tier=llvm"}) {
  options.insert(options.begin(), launcher());
  options.insert(options.end(), {"--dump-ir", "Steps." + method, "-cp", classes("jit-programs"), "Steps"});
  const Outcome outcome = run({options});
  EXPECT_TRUE(outcome.ok()) << outcome.describe();
  std::vector<std::string> printed = printed_steps(outcome.err);
  if (printed.empty()) throw std::runtime_error("nothing is printed for " + method);
  return printed;
}

int count(const std::string& code, const std::string& op) {
  int found = 0;
  for (size_t at = 0; (at = code.find(" " + op, at)) != std::string::npos; ++at) ++found;
  return found;
}

TEST(Steps, WriteTheGoldenIr) {
  expect_step_golden(steps_of("nested"), "Steps.nested", "inline", "tests/jit/golden");
  const std::vector<std::string> printed = steps_of("differences");
  for (const char* step : {"predicate_loops", "place_polls"}) {
    expect_step_golden(printed, "Steps.differences", step, "tests/jit/golden");
  }
}

TEST(Steps, RemoveTheObjectsLocksAndAtomicsThatNothingElseSees) {
  for (const char* method : {"nested", "atomic", "iterates", "varargs"}) {
    const std::string code = steps_of(method).back();
    for (const char* op : {"allocate", "lock", "fetch_add", "compare_exchange", "read_ordered", "call"}) {
      EXPECT_EQ(count(code, op), 0) << op << " in " << code;
    }
  }
  const std::string escaping = steps_of("escapes").back();
  EXPECT_EQ(count(escaping, "allocate"), 2) << escaping;
  EXPECT_EQ(count(escaping, "lock"), 1) << escaping;
  EXPECT_EQ(count(steps_of("indexes").back(), "allocate"), 1);
}

TEST(Steps, PruneWhatOnlyTheFirstCallsDo) {
  EXPECT_EQ(count(steps_of("initialises").back(), "allocate"), 0);
  EXPECT_EQ(count(steps_of("recurs").back(), "allocate"), 1);
}

TEST(Steps, LockAnObjectOnceHoweverOftenItIsReentered) {
  const std::string code = steps_of("reenters").back();
  EXPECT_EQ(count(code, "lock"), 1) << code;
  EXPECT_EQ(count(code, "unlock"), 1) << code;
}

TEST(Steps, FoldAMutableCallSiteAndAMethodWithoutOverrides) {
  const std::string code = steps_of("relies").back();
  for (const char* op : {"call", "class_of", "require"}) EXPECT_EQ(count(code, op), 0) << op << " in " << code;
}

TEST(Steps, BranchToAHandlerThatIgnoresItsFault) {
  const auto is_first = [](const std::string& step) { return step.starts_with("Steps.ignores after build:"); };
  EXPECT_EQ(std::ranges::count_if(steps_of("ignores"), is_first), 1)
      << "code that left at each fault would be replaced";
}

TEST(Steps, CountTheLoopOfAnIterator) {
  const std::string code = steps_of("iterates").back();
  EXPECT_EQ(count(code, "poll"), 0) << code;
  EXPECT_EQ(count(code, "check_bounds"), 0) << code;
}

TEST(Steps, PredicateWhatBothArmsOfABranchCheck) {
  const std::string code = steps_of("branches").back();
  const std::string loop = code.substr(code.find(" = phi "));
  EXPECT_EQ(count(loop, "check_null"), 0) << code;
  EXPECT_EQ(count(loop, "load.ref"), 0) << code;
  EXPECT_EQ(count(loop, "check_bounds"), 1) << code;
}

TEST(Steps, TellLlvmThatPrunedCasesAreRare) {
  const Outcome outcome = run({{"env", "CRATONVM_LOG=jit=trace", launcher(), "-Xbatch", "--jit-tier=llvm", "-cp",
                                classes("jit-programs"), "Steps"}});
  const size_t start = outcome.err.find("switch i32", outcome.err.find("Steps.choose"));
  ASSERT_NE(start, std::string::npos) << outcome.describe();
  const std::string line = outcome.err.substr(start, outcome.err.find('\n', start) - start);
  EXPECT_TRUE(line.ends_with(R"("branch_weights", i32 1, i32 1, i32 1048576})")) << line;
}

TEST(Steps, CompileATriangularNestOnce) {
  const auto is_first = [](const std::string& step) { return step.starts_with("Steps.triangle after build:"); };
  EXPECT_EQ(std::ranges::count_if(steps_of("triangle"), is_first), 1);
}

TEST(Steps, FlattenALoopThroughTheSameInliner) {
  const std::vector<std::string> printed = steps_of("scale", {"-Xint", "--gpu", "--print-gpu-decisions"});
  expect_step_golden(printed, "Steps.scale", "flatten", "tests/jit/golden");
}

}  // namespace
}  // namespace craton::harness
