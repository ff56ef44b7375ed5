#include "tests/harness/compiler_log.hpp"
#include "tests/harness/generated.hpp"

namespace craton::harness {
namespace {

constexpr int kMethods = 18;

TEST(RandomMethods, DoWhatTheInterpreterDoes) {
  for_each_seed(1, [](int seed) {
    const GeneratedProgram program("random-methods", "MethodGenerator", "Methods", seed, kMethods);
    const std::string log = program.compare({"-Xbatch", "-Xmx16m", "-verbose:jit"}).err;
    expect_no_compiler_error(log);
    EXPECT_NE(log.find(fmt::format("compiled Methods.method{}(", kMethods - 1)), std::string::npos);
    program.compare({"-Xbatch", "--jit-stress-deopt"});
  });
}

TEST(NearMisses, KeepTheirChecksAndTheirObjects) {
  constexpr int kNearMisses = 42;
  for_each_seed(1, [](int seed) {
    const GeneratedProgram program("random-methods", "NearMissGenerator", "NearMisses", seed, kNearMisses);
    const std::string log = program.compare({"-Xbatch", "-verbose:jit"}).err;
    expect_no_compiler_error(log);
    int compiled = 0;
    for (int i = 0; i < kNearMisses; ++i) {
      compiled += log.find(fmt::format("compiled NearMisses.method{}(", i)) != std::string::npos ? 1 : 0;
    }
    EXPECT_GT(compiled, kNearMisses * 3 / 4) << "the rest are small enough to be inlined first";
    program.compare({"-Xbatch", "--jit-stress-deopt"});
  });
}

Outcome run_hot_loops(std::vector<std::string> args) {
  args.insert(args.end(), {"-verbose:jit", "-cp", classes("compiled"), "LoopEntries"});
  const Outcome outcome = run({args});
  EXPECT_TRUE(outcome.ok()) << outcome.describe();
  return outcome;
}

TEST(Compiler, IsOffUnderXint) { EXPECT_EQ(run_hot_loops({launcher(), "-Xbatch", "-Xint"}).err, ""); }

TEST(Compiler, MayBeMissingOrDamaged) {
  const TempDir copy;
  const Outcome copied =
      run({.args = {"cp", "--parents", "bin/cratonvm", "lib/libcratonvm.so", "lib/cratonvm/server/libjvm.so",
                    "share/java/craton-gpu-annotations.jar", copy.path()},
           .directory = build_path("")});
  ASSERT_TRUE(copied.ok()) << copied.describe();
  const std::string expected = run_hot_loops({launcher()}).out;

  const Outcome without = run_hot_loops({copy / "bin/cratonvm", "-Xbatch"});
  EXPECT_EQ(without.out, expected);
  EXPECT_EQ(without.err, "");

  write_file(copy / "lib/cratonvm/libcratonvm-jit.so", "cut short");
  const Outcome damaged = run_hot_loops({copy / "bin/cratonvm", "-Xbatch"});
  EXPECT_EQ(damaged.out, expected);
  EXPECT_NE(damaged.err.find("cannot load the JIT plug-in"), std::string::npos) << damaged.err;
}

// HotSpot is no peer for this: it skips the handlers of a frame whose objects it cannot allocate.
TEST(Deoptimization, RunsHandlersAndReleasesLocksWhenTheHeapIsFull) {
  const Outcome outcome =
      run({{launcher(), "-Xbatch", "-Xmx16m", "-verbose:jit", "-cp", classes("jit-programs"), "DeoptOutOfMemory"}});
  ASSERT_TRUE(outcome.ok()) << outcome.describe();
  EXPECT_EQ(outcome.out, "1 false false\n211 false false\n");
  EXPECT_NE(outcome.err.find("compiled DeoptOutOfMemory.fill"), std::string::npos) << outcome.err;
  EXPECT_NE(outcome.err.find("compiled DeoptOutOfMemory.descend"), std::string::npos) << outcome.err;
}

TEST(Allocation, SpreadsTheRowsOfAMatrixOverTheSetsOfACache) {
  const Outcome outcome = run({{launcher(), "-Xbatch", "-verbose:jit", "-cp", classes("jit-programs"), "Columns"}});
  ASSERT_TRUE(outcome.ok()) << outcome.describe();
  EXPECT_NE(outcome.err.find("compiled Columns.row"), std::string::npos) << outcome.err;
  std::istringstream lines(outcome.out);
  int widths = 0;
  for (int width = 0, sets = 0; lines >> width >> sets; ++widths) EXPECT_GE(sets, 10) << "rows of " << width;
  EXPECT_EQ(widths, 8) << outcome.out;
}

TEST(Compiler, LeavesCodeToTheInterpreterWhenItCannotMapMemory) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer ends the process when it cannot map memory";
#endif
  const Outcome outcome =
      run({{launcher(), "-Xbatch", "-verbose:jit", "-cp", classes("jit-programs"), "NoAddressSpace"}});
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
