#include "tests/harness/compiler_log.hpp"
#include "tests/harness/generated.hpp"

namespace craton::harness {
namespace {

using Words = std::vector<std::string>;

int count_lines(const std::string& log, std::string_view start) {
  std::istringstream lines(log);
  int count = 0;
  for (std::string line; std::getline(lines, line);)
    count += line.starts_with(fmt::format("INFO jit: {}", start)) ? 1 : 0;
  return count;
}

// LLVM takes fifty times as long over a method, and so gets fewer.
class Generated : public testing::TestWithParam<std::string> {
 protected:
  // Expects the interpreter's output, with and without forced exits. Returns the log of the run without.
  static std::string check(const std::string& generator, const std::string& main, int seed, int methods) {
    const GeneratedProgram program("random-methods", generator, main, seed, methods);
    std::string log = program.compare({"-Xbatch", "--jit-tier", GetParam(), "-Xmx16m", "-verbose:jit"}).err;
    expect_no_compiler_error(log);
    int compiled = 0;
    for (int i = 0; i < methods; ++i)
      compiled += count_lines(log, fmt::format("compiled {}.method{}(", main, i)) > 0 ? 1 : 0;
    EXPECT_GT(compiled, methods * 3 / 4) << "the rest are small enough to be inlined first";
    program.compare({"-Xbatch", "--jit-tier", GetParam(), "--jit-stress-deopt"});
    return log;
  }
  static int for_tier(int fast, int llvm) { return GetParam() == "fast" ? fast : llvm; }
};

TEST_P(Generated, MethodsDoWhatTheInterpreterDoes) {
  for_each_seed(for_tier(3, 1), [](int seed) { check("MethodGenerator", "Methods", seed, for_tier(80, 18)); });
}

TEST_P(Generated, NearMissesKeepTheirChecksAndTheirObjects) {
  for_each_seed(1, [](int seed) { check("NearMissGenerator", "NearMisses", seed, for_tier(160, 56)); });
}

TEST_P(Generated, ValuesSurviveAWantOfRegisters) {
  for_each_seed(for_tier(2, 1), [](int seed) { check("PressureGenerator", "Pressure", seed, for_tier(150, 12)); });
}

TEST_P(Generated, AssumptionsHoldOrTheCodeGoes) {
  const int methods = for_tier(120, 24);
  for_each_seed(1, [&](int seed) {
    const std::string log = check("AssumptionGenerator", "Assumptions", seed, methods);
    EXPECT_GE(count_lines(log, "invalidated Assumptions.method"), methods / 4);
  });
}

INSTANTIATE_TEST_SUITE_P(Tiers, Generated, testing::Values("fast", "llvm"),
                         [](const auto& tier) { return tier.param; });

TEST(DeadCode, IsFreedOnceNoThreadIsInIt) {
  for (const auto& [tier, loaders] : {std::pair("fast", "150"), std::pair("llvm", "70")}) {
    const Words program = {"-cp", classes("jit-programs"), "DeadCode", loaders};
    const auto run_with = [&](Words vm) {
      vm.insert(vm.end(), program.begin(), program.end());
      return run({vm});
    };
    const Outcome outcome = run_with({launcher(), "-Xbatch", "--jit-tier", tier, "-verbose:jit"});
    ASSERT_TRUE(outcome.ok()) << outcome.describe();
    EXPECT_EQ(outcome.out, run_with({jdk_tool("java")}).out);
    EXPECT_GE(count_lines(outcome.err, "invalidated DeadCode.outlive"), 1) << outcome.err;
    EXPECT_GE(count_lines(outcome.err, "freed "), 1) << outcome.err;
  }
}

Outcome run_hot_loops(std::vector<std::string> args) {
  args.insert(args.end(), {"-verbose:jit", "-cp", classes("compiled"), "LoopEntries"});
  const Outcome outcome = run({args});
  EXPECT_TRUE(outcome.ok()) << outcome.describe();
  return outcome;
}

TEST(Compiler, IsOffUnderXint) { EXPECT_EQ(run_hot_loops({launcher(), "-Xbatch", "-Xint"}).err, ""); }

Outcome run_warm_and_hot(Words args) {
  args.insert(args.end(), {"-Xbatch", "-verbose:jit", "-cp", classes("jit-programs"), "WarmAndHot"});
  const Outcome outcome = run({args});
  EXPECT_TRUE(outcome.ok()) << outcome.describe();
  return outcome;
}

// Those that have compiled a method of WarmAndHot, in order.
Words tiers_of(const std::string& method, const Outcome& outcome) {
  std::istringstream lines(outcome.err);
  Words tiers;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(fmt::format("INFO jit: compiled WarmAndHot.{}(J)J:", method)))
      tiers.emplace_back(line.ends_with("by the fast tier") ? "fast" : "llvm");
  }
  return tiers;
}

TEST(Compiler, GivesLlvmOnlyTheHottestCode) {
  const Outcome outcome = run_warm_and_hot({launcher()});
  EXPECT_EQ(tiers_of("warm", outcome), Words{"fast"});
  EXPECT_EQ(tiers_of("hot", outcome), (Words{"fast", "llvm"}));
}

TEST(Compiler, UsesOnlyTheTierThatIsAskedFor) {
  for (const char* tier : {"fast", "llvm"})
    EXPECT_EQ(tiers_of("hot", run_warm_and_hot({launcher(), "--jit-tier", tier})), Words{tier});
  const Outcome refused = run({{launcher(), "--jit-tier=c2", "-version"}});
  EXPECT_NE(refused.err.find("expected fast, llvm or both"), std::string::npos) << refused.describe();
}

TEST(Compiler, RunsLlvmOnSeveralThreadsWhereThereAreCores) {
  const TempDir folder;
  const std::string log = folder / "log";
  const Outcome outcome = run({{"sh", "-c", R"(exec "$@" "$0" 2>"$0")", log, launcher(), "-XX:ActiveProcessorCount=12",
                                "-verbose:jit", "-cp", classes("jit-programs"), "ManyHot"}});
  ASSERT_TRUE(outcome.ok()) << read_file(log);
  expect_no_compiler_error(read_file(log));
  EXPECT_GE(std::stoi(outcome.out), 2);
  EXPECT_LE(std::stoi(outcome.out), 4);
}

TEST(Compiler, WorksWithoutThePlugInOrWithADamagedOne) {
  const TempDir copy;
  const Outcome copied =
      run({.args = {"cp", "--parents", "bin/cratonvm", "lib/libcratonvm.so", "lib/cratonvm/server/libjvm.so",
                    "share/java/craton-gpu-annotations.jar", copy.path()},
           .directory = build_path("")});
  ASSERT_TRUE(copied.ok()) << copied.describe();
  const std::string expected = run_warm_and_hot({launcher(), "-Xint"}).out;

  const Outcome without = run_warm_and_hot({copy / "bin/cratonvm"});
  EXPECT_EQ(without.out, expected);
  EXPECT_EQ(tiers_of("hot", without), Words{"fast"});
  EXPECT_EQ(without.err.find("plug-in"), std::string::npos) << without.err;

  write_file(copy / "lib/cratonvm/libcratonvm-jit.so", "cut short");
  const Outcome damaged = run_warm_and_hot({copy / "bin/cratonvm"});
  EXPECT_EQ(damaged.out, expected);
  EXPECT_EQ(tiers_of("hot", damaged), Words{"fast"});
  EXPECT_NE(damaged.err.find("cannot load the JIT plug-in"), std::string::npos) << damaged.err;
}

// HotSpot is no peer for this: it skips the handlers of a frame whose objects it cannot allocate.
TEST(Deoptimization, RunsHandlersAndReleasesLocksWhenTheHeapIsFull) {
  for (const char* tier : {"--jit-tier=fast", "--jit-tier=llvm"}) {
    const Outcome outcome = run(
        {{launcher(), "-Xbatch", tier, "-Xmx16m", "-verbose:jit", "-cp", classes("jit-programs"), "DeoptOutOfMemory"}});
    ASSERT_TRUE(outcome.ok()) << outcome.describe();
    EXPECT_EQ(outcome.out, "1 false false\n211 false false\n") << tier;
    EXPECT_NE(outcome.err.find("compiled DeoptOutOfMemory.fill"), std::string::npos) << outcome.err;
    EXPECT_NE(outcome.err.find("compiled DeoptOutOfMemory.descend"), std::string::npos) << outcome.err;
  }
}

TEST(Allocation, SpreadsTheRowsOfAMatrixOverTheSetsOfACache) {
  const Outcome outcome = run({{launcher(), "-Xbatch", "-verbose:jit", "-cp", classes("jit-programs"), "Columns"}});
  ASSERT_TRUE(outcome.ok()) << outcome.describe();
  EXPECT_NE(outcome.err.find("compiled Columns.row"), std::string::npos) << outcome.err;
  std::istringstream lines(outcome.out);
  int widths = 0;
  for (int width = 0, sets = 0; lines >> width >> sets; ++widths) EXPECT_GE(sets, 32) << "rows of " << width;
  EXPECT_EQ(widths, 8) << outcome.out;
}

TEST(Compiler, LeavesCodeToTheInterpreterWhenItCannotMapMemory) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer ends the process when it cannot map memory";
#endif
  const Outcome outcome = run(
      {{launcher(), "-Xbatch", "--jit-tier=llvm", "-verbose:jit", "-cp", classes("jit-programs"), "NoAddressSpace"}});
  ASSERT_TRUE(outcome.ok()) << outcome.describe();
  EXPECT_TRUE(outcome.out.ends_with("\n0\ntrue\n")) << outcome.out;
  EXPECT_NE(outcome.err.find("compiled NoAddressSpace.first"), std::string::npos) << outcome.err;
  EXPECT_EQ(outcome.err.find("compiled NoAddressSpace.second"), std::string::npos) << outcome.err;
}

TEST(Compiler, NamesItsCodeForPerf) {
  // The launcher takes over the shell's process, and so its number.
  const std::string out =
      run_hot_loops({"sh", "-c", R"(echo $$; exec "$0" "$@")", launcher(), "-Xbatch", "--jit-perf-map"}).out;
  const std::string path = fmt::format("/tmp/perf-{}.map", std::stoi(out));
  std::istringstream map(read_file(path));
  std::remove(path.c_str());
  size_t bytes_of_loop = 0;
  size_t address = 0;
  size_t size = 0;
  for (std::string name; std::getline(map >> std::hex >> address >> size >> std::ws, name);) {
    if (name.starts_with("LoopEntries.pastTheEnd([II)V @")) bytes_of_loop += size;
  }
  EXPECT_TRUE(map.eof());
  EXPECT_GT(bytes_of_loop, 0U);
}

}  // namespace
}  // namespace craton::harness
