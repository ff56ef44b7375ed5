// Random loops over memory segments must do on every target what they do in the interpreter.

#include <nlohmann/json.hpp>

#include "tests/harness/compiler_log.hpp"
#include "tests/harness/generated.hpp"
#include "tests/harness/jdks.hpp"
#include "tests/harness/offloaded_run.hpp"

namespace craton::harness {
namespace {

// How many of the class's methods that take a segment ran on the target. `counter` is its key in the report.
int count_in_report(const std::string& report_file, const std::string& main, const char* counter) {
  int offloaded = 0;
  const nlohmann::json report = nlohmann::json::parse(read_file(report_file));
  for (const nlohmann::json& method : report.at("methods")) {
    const bool takes_segment = method.at("descriptor").get<std::string>().find("MemorySegment") != std::string::npos;
    offloaded += method.at("class") == main && takes_segment && method.at(counter) > 0 ? 1 : 0;
  }
  return offloaded;
}

int count_offloaded(const GeneratedProgram& program, const std::string& main, Words options, const std::string& driver,
                    const char* counter) {
  const std::string report_file = program.folder / "report.json";
  const std::string counts = program.folder / "simulator.json";
  options.insert(options.end(), {"--gpu", "--gpu-min-work", "0", "--gpu-report", report_file, "--gpu-exclude",
                                 "NestMemory.*", "--gpu-exclude", "NestInputs.*"});
  program.compare(std::move(options),
                  {{"CRATONVM_CUDA_DRIVER", driver}, {"CUDA_SIM_PTXAS", "off"}, {"CUDA_SIM_STATS", counts}});
  if (driver == simulator()) {
    EXPECT_EQ(SimulatorCounts::read(counts).violations, 0U);
  }
  return count_in_report(report_file, main, counter);
}

void expect_offloaded(const GeneratedProgram& program, const std::string& main, int least) {
  EXPECT_GE(count_offloaded(program, main, {"-Xint"}, test_driver(), "gpu_launches"), least);
  EXPECT_GE(count_offloaded(program, main, {"--cpu-threads", "3"}, "no-such-driver.so", "cpu_parallel_runs"), least);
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
  EXPECT_GE(count_in_report(folder / "report.json", "SegmentErrors", "cpu_parallel_runs"), 12);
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
