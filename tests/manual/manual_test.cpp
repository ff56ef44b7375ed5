// edu.rit.gpu, through the programs in java/, which check their own results.

#include <fmt/core.h>

#include "tests/harness/files.hpp"
#include "tests/harness/offloaded_run.hpp"
#include "tests/harness/text.hpp"
#include "tests/harness/toolkit.hpp"

namespace craton {
namespace {

using harness::contains;
using harness::Words;

std::string module_path(std::string_view name) { return harness::classes("manual-modules/").append(name); }

class Manual : public testing::Test {
 protected:
  void SetUp() override { CRATON_REQUIRE_TOOL("nvcc"); }

  // Returns what it printed, and expects it to end well.
  harness::Outcome run(Words command) {
    command.insert(command.begin(),
                   {harness::launcher(), "-cp",
                    fmt::format("{}:{}:{}", harness::classes("manual"), harness::classes("heat"), modules)});
    env.insert(
        {{"CRATONVM_CUDA_DRIVER", driver}, {"CUDA_SIM_STATS", scratch / "counts.json"}, {"CUDA_SIM_PTXAS", "off"}});
    const harness::Outcome outcome = harness::run({command, env});
    EXPECT_TRUE(outcome.ok()) << outcome.describe();
    if (!harness::list_files(scratch.path(), "counts.json").empty()) {
      EXPECT_EQ(harness::SimulatorCounts::read(scratch / "counts.json").violations, violations) << outcome.err;
    }
    return outcome;
  }

  // Puts kernels.cubin in the scratch folder. With line information it keeps its PTX, which the simulator runs.
  void assemble() {
    const std::string devices = run({"--gpu-info"}).out;
    const size_t start = devices.find(", sm_") + 2;
    const harness::Outcome assembled =
        harness::run({{*harness::toolkit_tool("ptxas"), "-lineinfo", "-O1",
                       "-arch=" + devices.substr(start, devices.find(',', start) - start), module_path("kernels.ptx"),
                       "-o", scratch / "kernels.cubin"}});
    ASSERT_TRUE(assembled.ok()) << assembled.describe();
    modules += ":" + scratch.path();
  }

  const harness::TempDir scratch;
  std::string modules = module_path("");
  std::string driver = harness::simulator();
  harness::Environment env;
  uint64_t violations = 0;
};

class ManualOnDevice : public Manual {
 protected:
  ManualOnDevice() { driver = harness::test_driver(); }
};

const Words kResident = {"--gpu", "--gpu-min-work", "1000", "--gpu-resident-min", "4k", "--gpu-stats"};

Words with(Words options, const Words& program) {
  options.insert(options.end(), program.begin(), program.end());
  return options;
}

// The words of the row of --gpu-stats that ends so.
Words row_of(const std::string& table, const std::string& name) {
  const size_t end = table.find("  " + name + "\n");
  if (end == std::string::npos) return {};
  Words words;
  for (size_t at = table.rfind('\n', end) + 1; at < end; at = table.find_first_not_of(' ', at)) {
    words.push_back(table.substr(at, table.find(' ', at) - at));
    at += words.back().size();
  }
  return words;
}

// The calls, the bytes to the device and the bytes to the host.
std::string traffic_of(const std::string& table, const std::string& name) {
  const Words row = row_of(table, name);
  return row.size() == 8 ? fmt::format("{}, {} {}, {} {}", row[1], row[4], row[5], row[6], row[7]) : table;
}

TEST_F(ManualOnDevice, EveryTypeMakesARoundTripThroughPtxInAJar) {
  modules = module_path("kernels.jar");
  EXPECT_EQ(run({"RoundTrips", "kernels.ptx"}).err, "");
}

TEST_F(ManualOnDevice, EveryTypeMakesARoundTripThroughAFatbin) { run({"RoundTrips", "kernels.fatbin"}); }

TEST_F(ManualOnDevice, EveryTypeMakesARoundTripThroughACubin) {
  assemble();
  run({"RoundTrips", "kernels.cubin"});
  EXPECT_TRUE(contains(run({"Mismatches", "kernels.cubin"}).out,
                       "Mismatches$TooFew.add(int[], int[]) does not match the kernel add(8 bytes, 8 bytes, 4 bytes) "
                       "in kernels.cubin: the number of parameters differs\n"));
}

TEST_F(ManualOnDevice, AMismatchNamesBothSignatures) {
  EXPECT_EQ(run({"Mismatches", "kernels.ptx"}).out,
            "Mismatches$TooFew.add(int[], int[]) does not match the kernel add(u64, u64, u32) in kernels.ptx: the "
            "number of parameters differs\n"
            "Mismatches$TooWide.add(int[], GpuIntArray, long) does not match the kernel add(u64, u64, u32) in "
            "kernels.ptx: parameter 3 differs\n"
            "Mismatches$ByValue.byValue(GpuStructVbl, int[]) does not match the kernel byValue(b8[24], u64) in "
            "kernels.ptx: parameter 1 differs\n"
            "Mismatches$Floating.add(int[], int[], float) does not match the kernel add(u64, u64, u32) in kernels.ptx: "
            "parameter 3 differs\n");
}

TEST_F(ManualOnDevice, MisuseGetsTheDocumentedException) {
  const std::string fatbin = harness::read_file(module_path("kernels.fatbin"));
  harness::write_file(scratch / "short.fatbin", fatbin.substr(0, fatbin.size() / 2));
  harness::write_file(scratch / "bad.ptx", "This is no PTX.");
  modules += ":" + scratch.path();
  violations = 3;  // That PTX, a block and shared memory that are too large.
  run({"Misuse"});
}

TEST_F(ManualOnDevice, PlainArraysShareResidencyWithOffloadedLoops) {
  const std::string table = run(with(kResident, {"PlainArrays", "shared"})).err;
  // It finds both arrays on the device, and only the one that it writes comes back.
  EXPECT_EQ(traffic_of(table, "add at kernels.ptx"), "3, 0 B, 98.3 kB");
  EXPECT_EQ(traffic_of(table, "PlainArrays.triple at PlainArrays.java:27"), "3, 0 B, 32.8 kB");
}

TEST_F(ManualOnDevice, PlainArraysStayResidentWithoutTheGpuOption) {
  const std::string table =
      run({"--gpu-resident-min", "4k", "--gpu-stats", "--gpu-trace", scratch / "trace.json", "PlainArrays", "repeated"})
          .err;
  EXPECT_EQ(traffic_of(table, "add at kernels.ptx"), "5, 65.5 kB, 164 kB");
  EXPECT_TRUE(contains(harness::read_file(scratch / "trace.json"), R"("kernel add at kernels.ptx")"));
}

TEST_F(ManualOnDevice, ThreadsShareAModuleAndArrays) { run(with(kResident, {"PlainArrays", "threads"})); }

TEST_F(ManualOnDevice, ACrashLosesNoArray) {
  violations = 1;
  env["CRATONVM_LOG"] = "gpu.offload=debug";
  EXPECT_TRUE(contains(run(with(kResident, {"PlainArrays", "crash"})).err, "the CPU repeats the launches"));
}

TEST_F(ManualOnDevice, TheExampleDrawsItsPicture) {
  const harness::Outcome heat = run(with(kResident, {"Heat", scratch / "heat.png", "48", "6"}));
  EXPECT_TRUE(contains(heat.out, "The kernel and Java agree on every cell.")) << heat.out;
  EXPECT_EQ(traffic_of(heat.err, "diffuse at heat.ptx"), "6, 9.2 kB, 55.3 kB");
  EXPECT_EQ(traffic_of(heat.err, "Heat.warm at Heat.java:22"), "6, 9.2 kB, 0 B");
  EXPECT_TRUE(harness::read_file(scratch / "heat.png").starts_with("\x89PNG"));
}

// Whichever call fails, a launch changes all its arrays or none.
TEST_F(Manual, AFailureAtAnyStepOfALaunchLosesNoArray) {
  for (const char* failure : {"cuLaunchKernel:3:701", "cuLaunchKernel:3:719", "cuMemcpyDtoHAsync:1:700",
                              "cuMemcpyDtoHAsync:2:1", "cuStreamSynchronize:2:702", "cuMemAlloc:3:2"}) {
    SCOPED_TRACE(failure);
    env["CUDA_SIM_FAIL"] = failure;
    run(with(kResident, {"PlainArrays", "failing"}));
  }
}

TEST_F(Manual, ForgottenVariablesAndModulesAreFreed) {
  env["CUDA_SIM_MEMORY"] = std::to_string(256 << 20);
  run({"--gpu-min-work", "0", "Devices", "forgotten"});
}

TEST_F(Manual, ACallAllocatesNothingOnTheDevice) {
  env["CUDA_SIM_FAIL"] = "cuMemAlloc:3:999";
  run({"--gpu-min-work", "0", "Devices", "frugal"});
}

TEST_F(Manual, EachDeviceIsClaimedOnce) {
  env["CUDA_SIM_DEVICE"] = "sm_90,sm_75";
  run({"--gpu-device", "1", "Devices", "two"});
}

TEST_F(Manual, AnOlderDriverCannotTellAFatbinsParametersButReadsNoMoreThanItIsGiven) {
  std::string fatbin = harness::read_file(module_path("kernels.fatbin"));
  fatbin.replace(fatbin.find(".version "), 12, ".version 8.0");
  harness::write_file(scratch / "kernels.fatbin", fatbin);
  modules = scratch.path();
  driver = harness::build_path("lib/cratonvm/sim/12.0/libcuda.so.1");
  violations = 1;
  run({"Devices", "older"});
}

TEST(ManualWithoutDevice, IsNotSupported) {
  const std::string class_path = harness::classes("manual") + ":" + harness::api_jar();
  for (const std::string& vm : {harness::launcher(), harness::jdk_tool("java")}) {
    const harness::Outcome outcome =
        harness::run({{vm, "-cp", class_path, "Devices", "none"}, {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}}});
    EXPECT_TRUE(outcome.ok() && outcome.err.empty()) << outcome.describe();
  }
}

}  // namespace
}  // namespace craton
