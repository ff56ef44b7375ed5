#include "tests/cuda-sim/sandbox.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"

namespace craton::sim {
namespace {

constexpr unsigned kTimeoutSeconds = 120;

int failure_count() { return testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count(); }

[[noreturn]] void run_child(const Scenario& scenario, const Environment& environment, const harness::TempDir& folder) {
  if (std::freopen((folder / "err").c_str(), "w", stderr) == nullptr) std::abort();
  clearenv();
  setenv("CUDA_SIM_PTXAS", "off", 1);
  setenv("CUDA_SIM_STATS", (folder / "stats").c_str(), 1);
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
  rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  alarm(kTimeoutSeconds);
  int earlier_failures = failure_count();
  scenario();
  std::exit(failure_count() == earlier_failures ? 0 : 1);
}

Simulation simulate_started(const Scenario& scenario, const Environment& environment) {
  Simulation simulation = simulate(
      [&] {
        start();
        scenario();
      },
      environment);
  EXPECT_EQ(simulation.status, 0) << simulation.err;
  return simulation;
}

}  // namespace

Simulation simulate(const Scenario& scenario, const Environment& environment) {
  harness::TempDir folder;
  harness::write_file(folder / "stats", "{}");
  std::fflush(nullptr);
  pid_t child = fork();
  if (child == 0) run_child(scenario, environment, folder);
  int status = 0;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  Simulation simulation;
  simulation.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  simulation.err = harness::read_file(folder / "err");
  nlohmann::json counters = nlohmann::json::parse(harness::read_file(folder / "stats")).flatten();
  for (const auto& item : counters.items()) {
    if (item.value().is_number()) simulation.counters[item.key()] = item.value();
  }
  return simulation;
}

Simulation expect_clean(const Scenario& scenario, const Environment& environment) {
  Simulation simulation = simulate_started(scenario, environment);
  EXPECT_EQ(simulation.err, "");
  EXPECT_EQ(simulation.counters.at("/violations"), 0U);
  return simulation;
}

Simulation expect_violation(const std::string& text, const Scenario& scenario, const Environment& environment) {
  SCOPED_TRACE(text);
  Simulation simulation = simulate_started(scenario, environment);
  EXPECT_NE(simulation.err.find(text), std::string::npos) << simulation.err;
  EXPECT_EQ(std::ranges::count(simulation.err, '\n'), 1) << simulation.err;
  EXPECT_EQ(simulation.counters.at("/violations"), 1U);
  return simulation;
}

Environment with_ptxas(Environment environment) {
  environment["CUDA_SIM_PTXAS"] = harness::toolkit_tool("ptxas").value_or("off");
  return environment;
}

CUcontext start() {
  CUcontext context = nullptr;
  EXPECT_OK(cuInit(0));
  EXPECT_OK(cuDevicePrimaryCtxRetain(&context, 0));
  EXPECT_OK(cuCtxSetCurrent(context));
  return context;
}

CUstream make_stream(unsigned flags) {
  CUstream stream = nullptr;
  EXPECT_OK(cuStreamCreate(&stream, flags));
  return stream;
}

CUdeviceptr allocate(size_t bytes) {
  CUdeviceptr address = 0;
  EXPECT_OK(cuMemAlloc_v2(&address, bytes));
  return address;
}

CUmodule load(const std::string& ptx) {
  CUmodule module = nullptr;
  EXPECT_OK(cuModuleLoadData(&module, ptx.c_str()));
  return module;
}

CUfunction function_of(CUmodule module, const char* name) {
  CUfunction function = nullptr;
  EXPECT_OK(cuModuleGetFunction(&function, module, name));
  return function;
}

std::string kernel_with(const std::string& body, const std::string& declarations) {
  return ".version 6.3\n.target sm_75\n.address_size 64\n" + declarations + R"(
.visible .entry k(.param .u64 data) {
  .reg .b32 a, b, c, d, t; .reg .b64 A, B, C, D, T; .reg .pred p, q;
  ld.param.u64 A, [data];
  { .reg .b32 r<3>; mov.u32 r0, %ctaid.x; mov.u32 r1, %ntid.x; mov.u32 r2, %tid.x; mad.lo.u32 t, r0, r1, r2; }
  mad.wide.u32 T, t, 4, A;
)" + body +
         "\n}\n";
}

}  // namespace craton::sim
