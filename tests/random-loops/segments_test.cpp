// Random loops over memory segments must do on every target what they do in the interpreter.

#include "tests/harness/compiler_log.hpp"
#include "tests/harness/jdks.hpp"
#include "tests/harness/text.hpp"
#include "tests/random-loops/offloaded_methods.hpp"

namespace craton::harness {
namespace {

int64_t count_over_segments(const Words& methods) {
  return std::ranges::count_if(methods, [](const std::string& each) { return contains(each, "MemorySegment"); });
}

void expect_offloaded(const GeneratedProgram& program, const std::string& main, int least) {
  for (const Words& methods : offload_to_both(program, main, {"NestMemory.*", "NestInputs.*"}))
    EXPECT_GE(count_over_segments(methods), least);
}

TEST(RandomLoops, OffsetsIntoSegments) {
  CRATON_USE_JDK(25);
  for_each_seed(1, [](int seed) {
    constexpr int kMethods = 36;
    const GeneratedProgram program("random-loops", "OffsetGenerator", "Offsets", seed, kMethods);
    expect_offloaded(program, "Offsets", kMethods * 2 / 3);
    const std::string log = program.compare({"-Xbatch", "--jit-tier=llvm", "-verbose:jit", "-Dwarm=3000"}).err;
    expect_no_compiler_error(log);
    EXPECT_NE(log.find(fmt::format("compiled Offsets.kernel{}(", kMethods - 1)), std::string::npos);
  });
}

// There the classes are a preview, and lay out their fields in their own way.
TEST(Segments, AreOffloadedOnJdk21) {
  CRATON_USE_JDK(21);
  const TempDir folder;
  const Outcome compiled = run({{jdk_tool("javac"), "-J-XX:TieredStopAtLevel=1", "--enable-preview", "--release", "21",
                                 "-d", folder.path(), source_path("test_classes/java25/SegmentErrors.java")}});
  ASSERT_TRUE(compiled.ok()) << compiled.describe();
  const auto run_on = [&](Words vm) {
    vm.insert(vm.end(), {"--enable-preview", "-cp", folder.path(), "SegmentErrors"});
    return run({vm, {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}}});
  };
  const Outcome ours = run_on({launcher(), "--gpu", "--gpu-min-work", "0", "--gpu-report", folder / "report.json"});
  ASSERT_TRUE(ours.ok()) << ours.describe();
  EXPECT_EQ(ours.out, run_on({jdk_tool("java")}).out);
  EXPECT_GE(count_over_segments(methods_in_report(folder / "report.json", "SegmentErrors", "cpu_parallel_runs")), 12);
}

TEST(RandomLoops, NestsOverSegments) {
  CRATON_USE_JDK(25);
  for_each_seed(1, [](int seed) {
    constexpr int kMethods = 24;
    expect_offloaded({"random-loops", "NestGenerator$OverSegments", "Nests", seed, kMethods}, "Nests", kMethods / 2);
  });
}

}  // namespace
}  // namespace craton::harness
