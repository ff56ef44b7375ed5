// The VM as one of a cluster's many processes: it is given its device, shares its options with others, and is ended at
// any moment.

#include <fmt/core.h>

#include <csignal>
#include <filesystem>
#include <set>

#include "tests/harness/text.hpp"
#include "tests/offload/execution.hpp"

namespace craton::offload {
namespace {

using harness::contains;
using harness::list_files;

const Words kAssigned = {"--gpu-device=assigned"};
constexpr const char* kLastSquare = "998001\n";
constexpr const char* kUnassigned = "no GPU has been assigned to this process, so loops run on the CPU until one is";

Setting on_two_devices(const Words& options = kAssigned) {
  Setting setting = simulated({{"CUDA_SIM_DEVICE", "sm_90,sm_75"}, {"CUDA_SIM_PTXAS", "off"}});
  setting.options = {"--gpu", "--gpu-min-work=1000"};
  setting.options.insert(setting.options.end(), options.begin(), options.end());
  return setting;
}

std::string refusal(std::string_view address, std::string_view reason) {
  return fmt::format("cannot assign GPU '{}' to this process: {}\n", address, reason);
}

json read_json(const std::string& path) { return json::parse(harness::read_file(path)); }

TEST(SimulatedAssignment, MovesALoopThatHasRunAlreadyToThatDevice) {
  // The simulator's UUIDs are "cuda-sim" and the ordinal, in ASCII.
  for (const char* address :
       {"1", "GPU-63756461-2d73-696d-3030-303030303031", "MIG-63756461-2d73-696d-3030-303030303031"}) {
    const Execution run({"Assignment", "loop", address, "loop"}, on_two_devices());
    EXPECT_EQ(run.outcome.out, fmt::format("{0}1\n{0}", kLastSquare));
    EXPECT_EQ(run.runs_on_cores("squares"), 1);
    EXPECT_EQ(run.launches("squares"), 1);
    EXPECT_EQ(run.report.at("device"), "cuda-sim (simulated sm_75)");
    EXPECT_EQ(run.report.at("device_ordinal"), 1);
    EXPECT_EQ(run.lines(kWarning), Words{kUnassigned});
  }
}

TEST(SimulatedAssignment, IsAwaitedWithoutCallingTheDriver) {
  Setting estimating = on_two_devices();
  estimating.options = {"--gpu", "--gpu-device=assigned", "--cpu-threads=1"};
  for (const Setting& setting : {on_two_devices(), estimating}) {
    const Execution run({"Loads", "ints", "2000000", "200"}, setting);
    EXPECT_EQ(run.runs_on_cores("ints"), 1);
    EXPECT_TRUE(run.report.at("device_ordinal").is_null());
    EXPECT_TRUE(run.simulator.is_null());
    EXPECT_EQ(run.lines(kWarning), Words{kUnassigned});
  }
}

TEST(SimulatedAssignment, IsTheOnlyDefaultOfTheExplicitApis) {
  Setting without_gpu = on_two_devices();
  without_gpu.options = kAssigned;
  for (const Setting& setting : {on_two_devices(), without_gpu}) {
    EXPECT_EQ(Execution({"Assignment", "executor", "claim", "1", "executor", "claim", "claim"}, setting).outcome.out,
              "cpu\nno allowed GPU is left to claim\n1\n1\nGPU 1\nno allowed GPU is left to claim\n");
  }
}

TEST(SimulatedAssignment, ThatCannotBeHonouredTakesNoOtherDevice) {
  const std::string malformed = "expected a device's number, or its UUID after GPU- or MIG-";
  const Execution run({"Assignment", "2", "-1", "", "0,1", "99999999999", "GPU-1", "loop"}, on_two_devices());
  EXPECT_EQ(run.outcome.out, refusal("2", "there is no CUDA device 2: the last is 1") + refusal("-1", malformed) +
                                 refusal("", malformed) + refusal("0,1", malformed) +
                                 refusal("99999999999", malformed) +
                                 refusal("GPU-1", "no device that the driver shows has that UUID") + kLastSquare);
  EXPECT_EQ(run.launches("squares"), 0);

  Setting setting = on_two_devices();
  setting.env["CUDA_SIM_DEVICE"] = "sm_90,sm_70";
  const Execution too_old({"Assignment", "1", "loop"}, setting);
  EXPECT_EQ(too_old.outcome.out,
            refusal("1", "the device does not start, for the reason that the VM has logged") + kLastSquare);
  EXPECT_TRUE(contains(too_old.outcome.err, "is sm_70, and the oldest that works is sm_75"));
  EXPECT_EQ(too_old.launches("squares"), 0);

  setting.driver = kNoDriver;
  EXPECT_TRUE(contains(Execution({"Assignment", "0"}, setting).outcome.out, "to this process: no-such-driver.so"));
}

TEST(SimulatedAssignment, IsMadeOnceAndOnlyWhereItIsExpected) {
  EXPECT_EQ(Execution({"Assignment", "1", "1", "0"}, on_two_devices()).outcome.out,
            "1\n1\n" + refusal("0", "it has been assigned device 1 already"));
  EXPECT_EQ(Execution({"Assignment", "executor:1", "1"}, on_two_devices()).outcome.out,
            "1\n" + refusal("1", "it has opened that device by its number already"));
  EXPECT_EQ(Execution({"Assignment", "0"}, on_two_devices({})).outcome.out,
            refusal("0", "it was not started with --gpu-device=assigned"));
}

TEST(SimulatedAssignment, ComesFromSparksPlugIn) {
  const harness::TempDir scratch;
  const std::string class_path =
      fmt::format("{}:{}", harness::build_path("share/java/craton-spark.jar"), harness::classes("spark-executor"));
  const auto start = [&](Words vm, const Words& addresses) {
    vm.insert(vm.end(), {"-cp", class_path, "Executor"});
    vm.insert(vm.end(), addresses.begin(), addresses.end());
    return harness::run({vm, {{"CRATONVM_CUDA_DRIVER", harness::simulator()}, {"CUDA_SIM_DEVICE", "sm_90,sm_75"}}});
  };
  const auto ours = [&](const char* report) {
    return Words{harness::launcher(),     "--gpu",        "--gpu-min-work=1000",
                 "--gpu-device=assigned", "--gpu-report", scratch / report};
  };
  EXPECT_TRUE(start(ours("one"), {"1"}).ok());
  EXPECT_EQ(read_json(scratch / "one").at("device_ordinal"), 1);
  EXPECT_TRUE(start(ours("none"), {}).ok());
  EXPECT_TRUE(read_json(scratch / "none").at("device").is_null());
  EXPECT_TRUE(contains(start(ours("two"), {"0", "1"}).err, "offloads to one GPU, but this one has [0, 1]"));
  EXPECT_TRUE(contains(start({harness::jdk_tool("java")}, {"1"}).err, "this executor's VM is not cratonvm"));
}

Words vm_with(const Words& options) {
  Words vm = {harness::launcher(), "-cp", harness::classes("offload")};
  vm.insert(vm.end(), options.begin(), options.end());
  return vm;
}

// Each is the parent of the next. The last runs a loop.
harness::Outcome run_together(int processes, const Words& options, const harness::Environment& env = {}) {
  const Words vm = vm_with(options);
  Words command;
  for (int i = 1; i <= processes; ++i) {
    command.insert(command.end(), vm.begin(), vm.end());
    command.emplace_back(i < processes ? "Parent" : "Assignment");
  }
  command.emplace_back("loop");
  harness::Outcome outcome = harness::run({command, env});
  EXPECT_TRUE(outcome.ok()) << outcome.describe();
  return outcome;
}

TEST(SharedOptions, GiveEachLivingProcessFilesOfItsOwn) {
  const harness::TempDir scratch;
  const std::string report = scratch / "run.report";
  const harness::Outcome outcome = run_together(3, {"--gpu-report", report, "--gpu-trace", scratch / "run.trace"});
  ASSERT_EQ(list_files(scratch.path()).size(), 6);
  std::set<int> processes;
  for (const std::string& path : list_files(scratch.path(), ".report")) {
    const int pid = read_json(path).at("pid");
    processes.insert(pid);
    EXPECT_EQ(read_json(std::filesystem::path(path).replace_extension("trace")).at(0).at("pid"), pid);
    if (path == report) continue;
    EXPECT_EQ(path, scratch / fmt::format("run.{}.report", pid));
    EXPECT_TRUE(
        contains(outcome.err, fmt::format("{} is another process's, so the GPU report goes to {}\n", report, path)));
  }
  EXPECT_EQ(processes.size(), 3);
}

TEST(SharedOptions, MayNameTheProcess) {
  const harness::TempDir scratch;
  const harness::Outcome outcome =
      run_together(2,
                   {"--gpu", "--gpu-min-work=1000", "--gpu-report", scratch / "%p.report", "--gpu-trace",
                    scratch / "%p-%p.trace", "--gpu-dump-ptx", scratch / "%p"},
                   {{"CRATONVM_CUDA_DRIVER", harness::simulator()}, {"CUDA_SIM_STATS", scratch / "%p.counts"}});
  EXPECT_EQ(outcome.err, "");
  ASSERT_EQ(list_files(scratch.path(), ".report").size(), 2);
  size_t kernels = 0;
  for (const std::string& path : list_files(scratch.path(), ".report")) {
    const std::string pid = read_json(path).at("pid").dump();
    EXPECT_EQ(path, scratch / (pid + ".report"));
    EXPECT_TRUE(read_json(scratch / fmt::format("{0}-{0}.trace", pid)).is_array());
    EXPECT_EQ(read_json(scratch / (pid + ".counts")).at("modules"), list_files(scratch / pid).size());
    kernels += list_files(scratch / pid, ".ptx").size();
  }
  EXPECT_EQ(kernels, 1);
}

TEST(SharedOptions, ReplaceAnEarlierReportOnlyInAProcessThatIsOnItsOwn) {
  const harness::TempDir scratch;
  const std::string report = scratch / "report";
  harness::write_file(report, "earlier");
  run_together(1, {"--gpu-report", report, "--gpu-device=assigned"});
  EXPECT_EQ(harness::read_file(report), "earlier");
  EXPECT_EQ(list_files(scratch.path()).size(), 2);
  EXPECT_EQ(run_together(1, {"--gpu-report", report}).err, "");
  EXPECT_EQ(read_json(report).at("schema"), 1);
  EXPECT_EQ(list_files(scratch.path()).size(), 2);
}

TEST(SharedOptions, SpareTheFilesOfProcessesThatHadTheSameId) {
  const harness::TempDir scratch;
  Words command = {"sh", "-c", R"(echo earlier | tee $$.json $$.$$.json; exec "$@" Assignment)", "sh"};
  std::ranges::copy(vm_with({"--gpu-report=%p.json"}), std::back_inserter(command));
  EXPECT_TRUE(harness::run({.args = command, .directory = scratch.path()}).ok());
  const Words latest = list_files(scratch.path(), "-2.json");
  ASSERT_EQ(latest.size(), 1);
  EXPECT_EQ(harness::read_file(scratch / (read_json(latest[0]).at("pid").dump() + ".json")), "earlier\n");
}

TEST(SharedOptions, MayNameAStream) {
  const harness::Outcome outcome = run_together(2, {"--gpu-report=/dev/stdout", "--gpu-device=assigned"});
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(contains(outcome.out, R"("schema": 1)"));
}

// The status is that of Endings.java.
void expect_end(const std::string& load, const std::string& ending, int seed, const std::string& driver) {
  SCOPED_TRACE(fmt::format("{} {} {} on {}", load, ending, seed, driver));
  const harness::TempDir scratch;
  const Words command =
      vm_with({"--gpu", "--gpu-min-work=0", "--gpu-resident-min=4k", "--gpu-report", scratch / "report", "--gpu-trace",
               scratch / "trace", "Endings", load, ending, std::to_string(seed)});
  const harness::Outcome outcome = harness::run(
      {.args = command, .env = {{"CRATONVM_CUDA_DRIVER", driver}, {"CUDA_SIM_PTXAS", "off"}}, .timeout_seconds = 60});
  const int status = ending == "term" ? 128 + SIGTERM : ending == "return" || ending == "race" ? 0 : 42;
  ASSERT_EQ(outcome.status, status) << outcome.describe();
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), driver == kNoDriver ? 1 : 0) << outcome.err;
  EXPECT_TRUE(read_json(scratch / "trace").is_array());
  const json methods = read_json(scratch / "report").at("methods");
  EXPECT_TRUE(std::ranges::any_of(methods, [&](const json& method) {
    return method.at("name") == "stir" && method.at(driver == kNoDriver ? "cpu_parallel_runs" : "gpu_launches") > 0;
  }));
}

TEST(Endings, OfEveryKindLeaveAReportAmidLaunchesCopiesAndCompiles) {
  int seed = 0;
  for (const char* ending : {"return", "exit", "halt", "hook", "race", "term"}) {
    expect_end("busy", ending, ++seed, harness::test_driver());
    expect_end("busy", ending, ++seed, kNoDriver);
  }
}

TEST(Endings, DoNotWaitOutAKernelThatIsQueued) { expect_end("queued", "term", 1, harness::test_driver()); }

TEST(Endings, DoNotWaitOutAThreadThatNeedsAKernelsResult) { expect_end("awaited", "exit", 1, harness::test_driver()); }

}  // namespace
}  // namespace craton::offload
