// Random loops that use the Vector API must do on every target what its Java code does in the interpreter.

#include "tests/harness/jdks.hpp"
#include "tests/random-loops/offloaded_methods.hpp"

namespace craton::harness {
namespace {

class VectorLoops : public testing::TestWithParam<int> {};

TEST_P(VectorLoops, AreOffloaded) {
  CRATON_USE_JDK(GetParam());
  for_each_seed(1, [](int seed) {
    constexpr int kMethods = 16;
    const GeneratedProgram program("random-loops", "VectorLoopGenerator", "VectorLoops", seed, kMethods,
                                   {"--add-modules=jdk.incubator.vector"});
    for (const Words& offloaded : offload_to_both(program, "VectorLoops", {"VectorLoops.try*"})) {
      for (int i = 0; i < kMethods; ++i) {
        const std::string method = fmt::format("kernel{}", i);
        const bool has_near_miss = i % 4 == 3;
        EXPECT_TRUE(
            has_near_miss ||
            std::ranges::any_of(offloaded, [&](const std::string& each) { return each.starts_with(method + "("); }))
            << program.source_of(method);
      }
    }
  });
}

TEST_P(VectorLoops, InStreamsGoToTheDeviceOrStayOnThePool) {
  CRATON_USE_JDK(GetParam());
  const TempDir folder;
  const std::string modules = "--add-modules=jdk.incubator.vector";
  const Outcome compiled = run({{jdk_tool("javac"), "-J-XX:TieredStopAtLevel=1", modules, "-d", folder.path(),
                                 source_path("test_classes/vectors/VectorRows.java")}});
  ASSERT_TRUE(compiled.ok()) << compiled.describe();
  const auto run_on = [&](Words vm, const std::string& driver) {
    // The cores take a loop only once it has done enough work to pay for a kernel.
    const char* const calls = driver == test_driver() ? "2" : "300";
    vm.insert(vm.end(), {modules, "-cp", folder.path(), "VectorRows", "515", calls, "1"});
    return run({vm, {{"CRATONVM_CUDA_DRIVER", driver}, {"CUDA_SIM_PTXAS", "off"}}}).out;
  };
  const std::string expected = run_on({jdk_tool("java")}, "");
  ASSERT_NE(expected, "");
  const auto offloaded = [&](const std::string& option, const std::string& driver, const char* counter) {
    EXPECT_EQ(run_on({launcher(), "--gpu", option, "--cpu-threads=2", "--gpu-report", folder / "report.json"}, driver),
              expected);
    Words methods = methods_in_report(folder / "report.json", "VectorRows", counter);
    std::erase_if(methods, [](const std::string& each) { return !each.starts_with("in"); });
    std::ranges::sort(methods);
    return methods;
  };
  EXPECT_EQ(offloaded("--gpu-min-work=0", test_driver(), "gpu_launches"),
            (Words{"inLoop([F[F[F)V", "inStream([F[F[F)V"}));
  EXPECT_EQ(offloaded("--gpu-rates=core=0.5", "no-such-driver.so", "cpu_parallel_runs"), Words{"inLoop([F[F[F)V"});
}

INSTANTIATE_TEST_SUITE_P(Jdks, VectorLoops, testing::ValuesIn(kJdkFeatures), testing::PrintToStringParamName());

}  // namespace
}  // namespace craton::harness
