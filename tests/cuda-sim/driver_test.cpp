// The driver API: its rules, streams, injected failures and settings.

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <thread>

#include "tests/cuda-sim/sandbox.hpp"
#include "tests/harness/toolkit.hpp"

namespace craton::sim {
namespace {

constexpr size_t kPage = 4096;
const Environment kEager = {{"CUDA_SIM_STREAMS", "eager"}};

CUfunction incrementer() {
  return function_of(load(kernel_with("ld.global.u32 a, [T]; add.u32 a, a, 1; st.global.u32 [T], a;")));
}

// One word that all work to come is ordered after.
CUdeviceptr settled_word(int value = 0) {
  CUdeviceptr word = upload<int>({value});
  EXPECT_OK(cuCtxSynchronize());
  return word;
}

int* pinned_word(int value, unsigned flags = 0) {
  void* address = nullptr;
  EXPECT_OK(flags == 0 ? cuMemAllocHost_v2(&address, sizeof(int)) : cuMemHostAlloc(&address, sizeof(int), flags));
  return new (address) int(value);
}

CUevent record(CUstream stream) {
  CUevent event = nullptr;
  EXPECT_OK(cuEventCreate(&event, 0));
  EXPECT_OK(cuEventRecord(event, stream));
  return event;
}

char* map_pages(size_t count, void* at = nullptr) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | (at != nullptr ? MAP_FIXED : 0);
  return static_cast<char*>(mmap(at, count * kPage, PROT_READ | PROT_WRITE, flags, -1, 0));
}

void set_flag(void* flag) { *static_cast<bool*>(flag) = true; }

// A call that breaks a rule, with what leads up to it.
struct Misuse {
  const char* message;
  CUresult result;
  CUresult (*commit)();
};

void expect_refused(std::initializer_list<Misuse> misuses, const Environment& environment = {}) {
  for (const Misuse& misuse : misuses) {
    expect_violation(misuse.message, [&] { EXPECT_EQ(misuse.commit(), misuse.result); }, environment);
  }
}

constexpr CUresult kInvalid = CUDA_ERROR_INVALID_VALUE;

TEST(SimulatorRules, RequireInit) {
  Simulation simulation = simulate([] {
    int value = -1;
    EXPECT_EQ(cuDeviceGetCount(&value), CUDA_ERROR_NOT_INITIALIZED);
    EXPECT_EQ(value, -1);
    EXPECT_OK(cuDriverGetVersion(&value));
    EXPECT_EQ(value, 13000);
  });
  EXPECT_EQ(simulation.status, 0);
  EXPECT_EQ(simulation.err, "cuda-sim: violation in cuDeviceGetCount: called before cuInit\n");
}

TEST(SimulatorRules, RequireAContextAndLiveHandles) {
  expect_refused({
      {"no context is current on this thread", CUDA_ERROR_INVALID_CONTEXT,
       [] {
         CUresult result{};
         std::thread([&] { result = cuCtxSynchronize(); }).join();
         return result;
       }},
      {"the context has been destroyed", CUDA_ERROR_CONTEXT_IS_DESTROYED,
       [] { return cuDevicePrimaryCtxRelease_v2(0), cuCtxSynchronize(); }},
      {"use of freed memory", kInvalid,
       [] {
         CUdeviceptr old = allocate(4);
         EXPECT_OK(cuDevicePrimaryCtxRelease_v2(0));
         return start(), cuMemsetD8_v2(old, 0, 1);
       }},
      {"is not a live stream", CUDA_ERROR_INVALID_HANDLE,
       [] {
         CUstream stream = make_stream();
         return cuStreamDestroy_v2(stream), cuStreamSynchronize(stream);
       }},
      {"is not a live function", CUDA_ERROR_INVALID_HANDLE,
       [] {
         CUmodule module = load(kernel_with(""));
         CUfunction function = function_of(module);
         return cuModuleUnload(module), launch(function, {}, CUdeviceptr{0});
       }},
      {"belongs to another context", kInvalid,
       [] {
         CUdeviceptr first = allocate(4);
         CUcontext second = nullptr;
         return cuCtxCreate_v4(&second, nullptr, 0, 0), cuMemsetD8_v2(first, 0, 1);
       }},
  });
}

TEST(SimulatorRules, RefuseCallsFromTheWrongPlace) {
  static CUresult result;
  expect_refused({
      {"called from a host function", CUDA_ERROR_NOT_PERMITTED,
       [] {
         EXPECT_OK(cuLaunchHostFunc(nullptr, [](void*) { result = cuCtxSynchronize(); }, nullptr));
         return cuCtxSynchronize(), result;
       }},
      {"called from a signal handler", CUDA_ERROR_NOT_PERMITTED,
       [] {
         std::signal(SIGUSR1, [](int) { result = cuCtxSynchronize(); });  // NOLINT(bugprone-signal-handler)
         return std::raise(SIGUSR1), result;
       }},
  });
  expect_violation("called after exit began", [] {
    std::atexit([] {
      if (cuCtxSynchronize() != CUDA_ERROR_DEINITIALIZED) std::abort();
    });
  });
  Simulation forked = simulate([] {
    start();
    if (fork() == 0) _exit(cuCtxSynchronize());
    int status = 0;
    wait(&status);
    EXPECT_EQ(WEXITSTATUS(status), CUDA_ERROR_NOT_INITIALIZED);
  });
  EXPECT_EQ(forked.status, 0);
  EXPECT_EQ(forked.err, "cuda-sim: violation in cuCtxSynchronize: called from a child that was forked after cuInit\n");
}

TEST(SimulatorRules, CheckMemoryArguments) {
  static int host = 0;
  expect_refused({
      {"an allocation of 0 bytes", kInvalid,
       [] {
         CUdeviceptr address = 0;
         return cuMemAlloc_v2(&address, 0);
       }},
      {"a pointer argument is null", kInvalid, [] { return cuMemAlloc_v2(nullptr, 4); }},
      {"out of bounds: 4 bytes at offset 0", kInvalid, [] { return cuMemcpyHtoD_v2(allocate(3), &host, 4); }},
      {"out of bounds", kInvalid, [] { return cuMemsetD32_v2(allocate(4), 0, (size_t{1} << 62) + 1); }},
      {"not aligned to 4", kInvalid, [] { return cuMemsetD32_v2(allocate(8) + 2, 0, 1); }},
      {"not a device address", kInvalid,
       [] { return cuMemcpyDtoH_v2(&host, reinterpret_cast<CUdeviceptr>(&host), 4); }},
      {"not a host address", kInvalid,
       [] { return cuMemcpyHtoD_v2(allocate(4), reinterpret_cast<void*>(allocate(4)), 4); }},
      {"not the start of a live allocation", kInvalid, [] { return cuMemFree_v2(allocate(8) + 4); }},
      {"not the start of a live allocation", kInvalid,
       [] {
         CUdeviceptr address = allocate(4);
         return cuMemFree_v2(address), cuMemFree_v2(address);
       }},
      {"use of freed memory", CUDA_ERROR_ILLEGAL_ADDRESS,
       [] {
         CUdeviceptr address = settled_word();
         EXPECT_OK(cuMemFree_v2(address));
         return launch(incrementer(), {}, address), cuCtxSynchronize();
       }},
  });
}

TEST(SimulatorRules, CheckRegisteredMemory) {
  static char* pages = map_pages(2);
  expect_refused({
      {"only partly pinned", kInvalid,
       [] { return cuMemHostRegister_v2(pages, 100, 0), cuMemcpyHtoD_v2(allocate(200), pages, 200); }},
      {"shares a page", CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
       [] { return cuMemHostRegister_v2(pages, 100, 0), cuMemHostRegister_v2(pages + 200, 100, 0); }},
      {"not the start of registered memory", CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED,
       [] { return cuMemHostRegister_v2(pages, 100, 0), cuMemHostUnregister(pages + 1); }},
      {"is read-only and lacks the flag", kInvalid,
       [] { return mprotect(pages, kPage, PROT_READ), cuMemHostRegister_v2(pages, 100, 0); }},
      {"unmapped while it was registered", kInvalid,
       [] {
         return cuMemHostRegister_v2(pages, 2 * kPage, 0), munmap(pages + kPage, kPage), cuMemHostUnregister(pages);
       }},
      {"unmapped while it was registered", kInvalid,
       [] { return cuMemHostRegister_v2(pages, 4, 0), cuMemcpyHtoD_v2(allocate(4), map_pages(1, pages), 4); }},
  });
}

TEST(SimulatorMemory, PinnedTransfersIgnorePageProtection) {
  expect_clean([] {
    char* page = map_pages(1);
    page[0] = 42;
    CUdeviceptr byte = allocate(1);
    EXPECT_OK(cuMemHostRegister_v2(page, kPage, 0));
    mprotect(page, kPage, PROT_NONE);
    EXPECT_OK(cuMemcpyHtoD_v2(byte, page, 1));
    EXPECT_OK(cuMemcpyDtoH_v2(page + 1, byte, 1));
    mprotect(page, kPage, PROT_READ);
    EXPECT_EQ(page[1], 42);
    EXPECT_OK(cuMemHostUnregister(page));
  });
}

TEST(SimulatorMemory, KernelsReachMappedHostMemory) {
  const Simulation run = expect_clean([] {
    int* word = pinned_word(6, CU_MEMHOSTALLOC_DEVICEMAP);
    CUdeviceptr mapped = 0;
    EXPECT_OK(cuMemHostGetDevicePointer_v2(&mapped, word, 0));
    EXPECT_OK(launch(incrementer(), {}, mapped));
    EXPECT_EQ(*word, 6);
    EXPECT_OK(cuCtxSynchronize());
    EXPECT_EQ(*word, 7);
    EXPECT_OK(cuMemFreeHost(word));
  });
  EXPECT_EQ(run.counters.at("/bytes_to_device"), sizeof(int));
  EXPECT_EQ(run.counters.at("/bytes_to_host"), sizeof(int));
  EXPECT_EQ(run.counters.at("/allocations"), 1);
}

TEST(SimulatorMemory, IsMappedOnlyOnRequestAndRacesWithCopiesThen) {
  expect_violation("without the flag DEVICEMAP", [] {
    CUdeviceptr mapped = 0;
    EXPECT_EQ(cuMemHostGetDevicePointer_v2(&mapped, pinned_word(6), 0), CUDA_ERROR_INVALID_VALUE);
  });
  expect_violation("unordered use across streams", [] {
    int* word = pinned_word(6, CU_MEMHOSTALLOC_DEVICEMAP);
    CUdeviceptr mapped = 0;
    EXPECT_OK(cuMemHostGetDevicePointer_v2(&mapped, word, 0));
    EXPECT_OK(launch(incrementer(), line(1, 1, make_stream()), mapped));
    EXPECT_OK(cuMemcpyHtoDAsync_v2(allocate(sizeof(int)), word, sizeof(int), make_stream()));
    EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
  });
}

TEST(SimulatorMemory, IsAlignedTo256AndOutOfTheHostsReach) {
  expect_clean([] {
    CUdeviceptr address = settled_word();
    EXPECT_EQ(address % 512, 256U);
    EXPECT_EQ(msync(reinterpret_cast<void*>(address & -kPage), kPage, MS_ASYNC), -1);
  });
}

TEST(SimulatorMemory, HasTheSizeAskedFor) {
  auto scenario = [] {
    size_t free = 0, total = 0;
    CUdeviceptr first = allocate(600), second = 0;
    EXPECT_OK(cuMemGetInfo_v2(&free, &total));
    EXPECT_EQ(std::pair(free, total), std::pair(size_t{400}, size_t{1000}));
    EXPECT_EQ(cuMemAlloc_v2(&second, 401), CUDA_ERROR_OUT_OF_MEMORY);
    EXPECT_OK(cuMemFree_v2(first));
    EXPECT_OK(cuMemAlloc_v2(&second, 1000));
  };
  expect_clean(scenario, {{"CUDA_SIM_MEMORY", "1000"}});
}

// Returns what the host sees of a download before it waits, and what it sees after.
std::pair<int, int> change_buffers_too_early() {
  CUstream stream = make_stream();
  CUdeviceptr word = allocate(4);
  int* source = pinned_word(10);
  int* target = pinned_word(-1);
  EXPECT_OK(cuMemcpyHtoDAsync_v2(word, source, 4, stream));
  EXPECT_OK(launch(incrementer(), line(1, 1, stream), word));
  EXPECT_OK(cuMemcpyDtoHAsync_v2(target, word, 4, stream));
  *source = 20;
  int early = *target;
  EXPECT_OK(cuStreamSynchronize(stream));
  return {early, *target};
}

TEST(SimulatorStreams, RunWorkAtTheLastMomentOrAtOnce) {
  expect_clean([] {
    auto [early, late] = change_buffers_too_early();
    EXPECT_TRUE(early != -1 && early != 11 && early != 21) << early;
    EXPECT_EQ(late, 21);
  });
  expect_clean([] { EXPECT_EQ(change_buffers_too_early(), std::pair(11, 11)); }, kEager);
}

TEST(SimulatorStreams, AllowARoundTripThroughOneBuffer) {
  expect_clean([] {
    CUstream stream = make_stream();
    CUdeviceptr word = allocate(4);
    int* buffer = pinned_word(10);
    EXPECT_OK(cuMemcpyHtoDAsync_v2(word, buffer, 4, stream));
    EXPECT_OK(launch(incrementer(), line(1, 1, stream), word));
    EXPECT_OK(cuMemcpyDtoHAsync_v2(buffer, word, 4, stream));
    EXPECT_EQ(cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
    EXPECT_OK(cuStreamQuery(stream));
    EXPECT_EQ(*buffer, 11);
  });
}

TEST(SimulatorStreams, AreOrderedByEventsTheNullStreamAndTheHost) {
  auto scenario = [] {
    CUfunction increment = incrementer();
    CUstream blocking = make_stream(0), first = make_stream(), second = make_stream();
    CUdeviceptr word = upload<int>({0});
    EXPECT_OK(launch(increment, line(1, 1, blocking), word));
    EXPECT_EQ(download<int>(word, 1)[0], 1);
    CUevent before = record(first);
    EXPECT_OK(launch(increment, line(1, 1, first), word));
    CUevent after = record(first);
    EXPECT_OK(cuStreamWaitEvent(second, after, 0));
    EXPECT_OK(cuStreamDestroy_v2(first));
    EXPECT_OK(launch(increment, line(1, 1, second), word));
    EXPECT_OK(cuEventSynchronize(record(second)));
    EXPECT_EQ(download<int>(word, 1)[0], 3);
    float milliseconds = 0;
    EXPECT_OK(cuEventElapsedTime_v2(&milliseconds, before, after));
    EXPECT_GT(milliseconds, 0);
    EXPECT_OK(cuMemFree_v2(word));
    EXPECT_OK(cuMemAllocAsync(&word, 4, second));
    EXPECT_OK(cuMemsetD16Async(word, 0, 2, second));
    EXPECT_OK(cuMemFreeAsync(word, second));
    EXPECT_OK(cuCtxSynchronize());
    EXPECT_OK(cuDevicePrimaryCtxRelease_v2(0));
  };
  expect_clean(scenario);
  expect_clean(scenario, kEager);
}

TEST(SimulatorStreams, CatchMisuseInEitherMode) {
  constexpr CUresult kInUse = CUDA_ERROR_ILLEGAL_STATE;
  for (const Environment& mode : {Environment(), kEager}) {
    expect_refused(
        {
            {"kernel k: unordered use across streams: nothing orders it with cuMemcpyHtoD_v2", CUDA_ERROR_LAUNCH_FAILED,
             [] { return launch(incrementer(), line(1, 1, make_stream()), upload<int>({0})), cuCtxSynchronize(); }},
            {"unordered use across streams", CUDA_ERROR_LAUNCH_FAILED,
             [] {
               CUdeviceptr word = settled_word();
               int host = 0;
               EXPECT_OK(launch(incrementer(), line(1, 1, make_stream()), word));
               return cuMemcpyDtoH_v2(&host, word, 4), cuCtxSynchronize();
             }},
            {"nothing orders it with cuMemAllocAsync", CUDA_ERROR_LAUNCH_FAILED,
             [] {
               CUdeviceptr word = 0;
               EXPECT_OK(cuMemAllocAsync(&word, 4, make_stream()));
               return cuMemsetD8Async(word, 0, 4, make_stream()), cuCtxSynchronize();
             }},
            {"is in use by kernel k", kInUse,
             [] {
               CUdeviceptr word = settled_word();
               return launch(incrementer(), {}, word), cuMemFree_v2(word);
             }},
            {"is in use by cuMemcpyHtoDAsync_v2", kInUse,
             [] {
               int* source = pinned_word(0);
               return cuMemcpyHtoDAsync_v2(allocate(4), source, 4, nullptr), cuMemFreeHost(source);
             }},
            {"the module is in use", kInUse,
             [] {
               CUmodule module = load(kernel_with(""));
               return launch(function_of(module), {}, CUdeviceptr{0}), cuModuleUnload(module);
             }},
            {"the context is in use", kInUse, [] { return upload<int>({0}), cuDevicePrimaryCtxRelease_v2(0); }},
        },
        mode);
  }
}

TEST(SimulatorStreams, ServeManyHostThreads) {
  Simulation simulation = expect_clean([] {
    CUfunction increment = incrementer();
    auto work = [&] {
      start();
      CUstream stream = make_stream();
      CUdeviceptr words = allocate(256);
      std::vector<int> seen(64);
      EXPECT_OK(cuMemsetD32Async(words, 0, 64, stream));
      for (int round = 1; round <= 25; ++round) {
        EXPECT_OK(launch(increment, line(2, 32, stream), words));
        EXPECT_OK(cuMemcpyDtoHAsync_v2(seen.data(), words, 256, stream));
        EXPECT_OK(cuStreamSynchronize(stream));
        EXPECT_EQ(seen, std::vector<int>(64, round));
      }
      EXPECT_OK(cuMemFree_v2(words));
    };
    std::array<std::jthread, 8> threads;
    for (std::jthread& thread : threads) thread = std::jthread(work);
  });
  EXPECT_EQ(simulation.counters.at("/launches"), 200U);
}

TEST(SimulatorFaults, ComeLaterAndStay) {
  auto scenario = [] {
    bool ran_before = false, ran_after = false;
    CUdeviceptr address = 0;
    EXPECT_OK(cuLaunchHostFunc(nullptr, set_flag, &ran_before));
    EXPECT_OK(launch(incrementer(), {}, address));
    cuLaunchHostFunc(nullptr, set_flag, &ran_after);
    EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_TRUE(ran_before && !ran_after);
    EXPECT_EQ(cuMemAlloc_v2(&address, 4), CUDA_ERROR_ILLEGAL_ADDRESS);
    CUcontext context = nullptr;
    EXPECT_OK(cuDevicePrimaryCtxRelease_v2(0));
    EXPECT_EQ(cuDevicePrimaryCtxRetain(&context, 0), CUDA_ERROR_ILLEGAL_ADDRESS);
  };
  expect_violation("not a device address", scenario);
  expect_violation("not a device address", scenario, kEager);
}

TEST(SimulatorFaults, AreInjectedAtTheNthCall) {
  auto second_allocation_fails = [] {
    CUdeviceptr address = 1;
    allocate(4);
    EXPECT_EQ(cuMemAlloc_v2(&address, 4), CUDA_ERROR_OUT_OF_MEMORY);
    EXPECT_EQ(address, 1U);
    allocate(4);
  };
  for (const char* rule : {"cuMemAlloc:2:2", "cuMemAlloc_v2:2:2", " cumemalloc : 2 : 2\r", "*:5:2", "*:99:1,*:5:2"}) {
    EXPECT_EQ(expect_clean(second_allocation_fails, {{"CUDA_SIM_FAIL", rule}}).counters.at("/calls"), 6U) << rule;
  }
  auto watchdog_bites = [] {
    CUdeviceptr word = settled_word();
    EXPECT_EQ(launch(incrementer(), {}, word), CUDA_ERROR_LAUNCH_TIMEOUT);
    EXPECT_EQ(cuMemFree_v2(word), CUDA_ERROR_LAUNCH_TIMEOUT);
  };
  expect_clean(watchdog_bites, {{"CUDA_SIM_FAIL", "cuLaunchKernel:1:702"}});
  auto wait_fails_having_waited = [] {
    CUdeviceptr word = upload<int>({0});
    EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_OUT_OF_MEMORY);
    EXPECT_OK(cuMemFree_v2(word));
  };
  expect_clean(wait_fails_having_waited, {{"CUDA_SIM_FAIL", "cuCtxSynchronize:1:2"}});
}

void expect_no_start(const Environment& environment, int result, const std::string& err) {
  Simulation simulation = simulate([&] { EXPECT_EQ(cuInit(0), result); }, environment);
  EXPECT_EQ(simulation.status, 0);
  EXPECT_EQ(simulation.err, err);
}

TEST(SimulatorSettings, CanFailStartUp) {
  for (int code : {34, 46, 100, 802, 803, 804, 999}) {
    expect_no_start({{"CUDA_SIM_FAIL", fmt::format("cuInit:1:{}", code)}}, code, "");
  }
  expect_no_start({{"CUDA_VISIBLE_DEVICES", ""}}, CUDA_ERROR_NO_DEVICE, "");
}

TEST(SimulatorSettings, AreCheckedWithAClearMessage) {
  const std::array<const char*, 3> rows[] = {
      {"CUDA_SIM_FAIL", "cuInit:1", "FUNCTION:N:CODE"},
      {"CUDA_SIM_FAIL", "cuMalloc:1:2", "* or the name of a driver function"},
      {"CUDA_SIM_FAIL", "*:0:2", "a call number from 1"},
      {"CUDA_SIM_MEMORY", "4G", "a whole number in place of '4G'"},
      {"CUDA_SIM_STREAMS", "lazy", "deferred or eager"},
      {"CUDA_SIM_DEVICE", "sm_61", "sm_70, sm_75 or sm_90, or several with commas"},
      {"CUDA_SIM_PTXAS", "no/such/ptxas", "off, or the path of ptxas"},
  };
  for (const auto& [name, value, expected] : rows) {
    expect_no_start({{name, value}}, CUDA_ERROR_UNKNOWN,
                    fmt::format("cuda-sim: cannot start: {}={}: expected {}\n", name, value, expected));
  }
  expect_no_start({{"CUDA_SIM_STATS", "no/such/stats"}}, CUDA_ERROR_UNKNOWN,
                  "cuda-sim: cannot start: no/such/stats: No such file or directory\n");
}

TEST(SimulatorSettings, ShowAWatchdogOnlyIfOneIsAskedFor) {
  for (const std::string limit : {"", "1000"}) {
    const auto scenario = [&] {
      int has_watchdog = -1;
      EXPECT_OK(cuDeviceGetAttribute(&has_watchdog, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 0));
      EXPECT_EQ(has_watchdog, limit.empty() ? 0 : 1);
    };
    expect_clean(scenario, {{"CUDA_SIM_WATCHDOG", limit}});
  }
}

TEST(SimulatorSettings, CanPlayAHostThatCapturesAGraph) {
  const auto scenario = [] {
    CUdeviceptr address = 0;
    EXPECT_EQ(cuMemAlloc_v2(&address, 4), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    int mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    EXPECT_OK(cuThreadExchangeStreamCaptureMode(&mode));
    EXPECT_EQ(mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
    EXPECT_OK(cuMemAlloc_v2(&address, 4));
  };
  expect_violation("ruins the graph", scenario, {{"CUDA_SIM_CAPTURE", "on"}});
}

CUresult launch_empty(const Shape& shape, const char* directive = "") {
  std::string ptx = kernel_with("");
  return launch(function_of(load(ptx.insert(ptx.find('{'), directive))), shape, CUdeviceptr{0});
}

TEST(SimulatorLaunches, KeepToTheLimits) {
  expect_refused({
      {"the grid's x is 0", kInvalid, [] { return launch_empty(line(0, 1)); }},
      {"the grid's y is 65536", kInvalid, [] { return launch_empty({{1, 65536, 1}}); }},
      {"the block's z is 65", kInvalid, [] { return launch_empty({{1, 1, 1}, {1, 1, 65}}); }},
      {"1056 threads in a block", kInvalid, [] { return launch_empty({{1, 1, 1}, {32, 33, 1}}); }},
      {"but the limit is 128", kInvalid, [] { return launch_empty(line(1, 129), ".maxntid 128"); }},
      {".reqntid", kInvalid, [] { return launch_empty(line(1, 32), ".reqntid 64"); }},
      {"49153 bytes of dynamic shared memory", kInvalid, [] { return launch_empty({.shared_bytes = 49153}); }},
  });
}

TEST(SimulatorLaunches, TakeArgumentsFromABuffer) {
  expect_clean([] {
    CUdeviceptr word = settled_word(4), buffer = word;
    size_t size = sizeof buffer;
    void* extra[] = {reinterpret_cast<void*>(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT), &buffer,
                     reinterpret_cast<void*>(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT), &size, nullptr};
    EXPECT_OK(cuLaunchKernel(incrementer(), 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    buffer = 0;
    EXPECT_EQ(download<int>(word, 1)[0], 5);
  });
}

TEST(SimulatorLaunches, DependOnTheDevice) {
  auto scenario = [] {
    int blocks = 0, threads = 0, major = 0;
    CUdevice device = 0;
    CUfunction function = incrementer();
    EXPECT_OK(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, function, nullptr, 0, 300));
    EXPECT_EQ(std::pair(blocks, threads), std::pair(4 * 40, 256));
    EXPECT_OK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 1));
    EXPECT_EQ(major, 9);
    EXPECT_EQ(cuDeviceGet(&device, 2), CUDA_ERROR_INVALID_DEVICE);
    CUmodule module = nullptr;
    EXPECT_EQ(cuModuleLoadData(&module, ".version 7.8 .target sm_90 .address_size 64"), CUDA_ERROR_INVALID_PTX);
    EXPECT_OK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 65536));
    EXPECT_OK(launch(function, {.shared_bytes = 65536}, settled_word()));
    EXPECT_EQ(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 65537), kInvalid);
  };
  expect_violation("but the device has 65536", scenario, {{"CUDA_SIM_DEVICE", "SM_75, sm_90"}});
}

TEST(SimulatorLaunches, AreLimitedByTheRegistersThatPtxasUses) {
  CRATON_REQUIRE_TOOL("ptxas");
  std::string loads = ".reg .b32 v<100>;", stores;
  for (int i = 0; i < 100; ++i) {
    loads += fmt::format("ld.volatile.global.u32 v{}, [T];", i);
    stores += fmt::format("st.volatile.global.u32 [T], v{};", i);
  }
  auto scenario = [&] {
    CUfunction function = function_of(load(kernel_with(loads + stores)));
    int registers = 0, threads = 0;
    EXPECT_OK(cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function));
    EXPECT_OK(cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    EXPECT_GT(registers, 100);
    EXPECT_EQ(threads, 512);
    CUdeviceptr words = upload(std::vector<int>(513));
    EXPECT_EQ(launch(function, line(1, 513), words), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    EXPECT_OK(launch(function, line(1, 512), words));
    EXPECT_OK(cuCtxSynchronize());
  };
  expect_clean(scenario, with_ptxas());
}

struct Linked {
  CUlinkState link = nullptr;
  void* cubin = nullptr;
  size_t size = 0;

  Linked() {
    std::string ptx = kernel_with("st.global.u32 [A], 7;");
    EXPECT_OK(cuLinkCreate_v2(0, nullptr, nullptr, &link));
    EXPECT_OK(cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1, "k", 0, nullptr, nullptr));
    EXPECT_OK(cuLinkComplete(link, &cubin, &size));
  }

  std::string copy() const { return {static_cast<char*>(cubin), size}; }
};

TEST(SimulatorLinking, MakesACubinForOneDevice) {
  auto scenario = [] {
    Linked linked;
    std::string cubin = linked.copy();
    EXPECT_OK(cuLinkDestroy(linked.link));
    CUdeviceptr word = settled_word();
    EXPECT_OK(launch(function_of(load(cubin)), {}, word));
    EXPECT_EQ(download<int>(word, 1)[0], 7);
    CUcontext other = nullptr;
    CUmodule module = nullptr;
    EXPECT_OK(cuCtxCreate_v2(&other, 0, 1));
    EXPECT_EQ(cuModuleLoadData(&module, cubin.data()), CUDA_ERROR_NO_BINARY_FOR_GPU);
  };
  expect_clean(scenario, {{"CUDA_SIM_DEVICE", "sm_90,sm_75"}});
}

TEST(SimulatorLinking, CatchesMisuse) {
  static CUmodule module = nullptr;
  expect_refused({
      {"is no cubin", CUDA_ERROR_INVALID_IMAGE,
       [] {
         Linked linked;
         return cuLinkDestroy(linked.link), cuModuleLoadData(&module, linked.cubin);
       }},
      {"the cubin is damaged", CUDA_ERROR_INVALID_IMAGE,
       [] { return cuModuleLoadData(&module, Linked().copy().substr(0, 100).c_str()); }},
      {"does not end in NUL", CUDA_ERROR_INVALID_PTX,
       [] {
         std::string ptx = kernel_with("");
         CUlinkState link = nullptr;
         EXPECT_OK(cuLinkCreate_v2(0, nullptr, nullptr, &link));
         return cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, ptx.data(), ptx.size(), "k", 0, nullptr, nullptr);
       }},
  });
}

TEST(SimulatorSymbols, AreTheDriversAndNoOthers) {
  harness::Outcome listing =
      harness::run({{"nm", "--dynamic", "--defined-only", "--just-symbols", harness::simulator()}});
  std::istringstream symbols(listing.out);
  for (std::string symbol; symbols >> symbol;) EXPECT_TRUE(symbol.starts_with("cu")) << symbol;
#define CUDA_SIM_FUNCTION(name, ...) #name,
  for (std::string name : {
#include "cuda-sim/base/functions.def"
       }) {
    EXPECT_NE(listing.out.find(name + "\n"), std::string::npos) << name;
    EXPECT_NE(listing.out.find(name.substr(0, name.find('_')) + "\n"), std::string::npos) << name;
  }
}

TEST(SimulatorSymbols, AbortUnderTheirOldNames) {
  Simulation simulation = simulate([] { reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "cuMemAlloc"))(); });
  EXPECT_EQ(simulation.status, 128 + SIGABRT);
  EXPECT_EQ(simulation.err, "cuda-sim: violation in cuMemAlloc: this is an old ABI; use cuMemAlloc_v2\n");
}

TEST(SimulatorSymbols, AreFoundByVersion) {
  expect_clean([] {
    auto find = [](const char* name, int version) {
      void* function = &version;
      EXPECT_OK(cuGetProcAddress_v2(name, &function, version, 0, nullptr));
      return function;
    };
    EXPECT_EQ(find("cuMemAlloc", 12000), reinterpret_cast<void*>(cuMemAlloc_v2));
    EXPECT_EQ(find("cuCtxSynchronize", 12000), reinterpret_cast<void*>(cuCtxSynchronize));
    EXPECT_EQ(find("cuCtxSynchronize", 13000), reinterpret_cast<void*>(cuCtxSynchronize_v2));
    EXPECT_EQ(find("cuNothing", 13000), nullptr);
    void* function = nullptr;
    EXPECT_EQ(cuGetProcAddress_v2("cuInit", &function, 13010, 0, nullptr), kInvalid);
  });
}

TEST(SimulatorSymbols, AreFewerInTheOlderDriver) {
  std::string path = harness::build_path("lib/cratonvm/sim/12.0/libcuda.so.1");
  Simulation simulation = simulate([&] {
    void* old = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    ASSERT_NE(old, nullptr) << dlerror();
#define OLD(name) reinterpret_cast<decltype(&name)>(dlsym(old, #name))
    EXPECT_EQ(OLD(cuEventElapsedTime_v2), nullptr);
    EXPECT_NE(OLD(cuEventElapsedTime), nullptr);
    CUcontext context = nullptr;
    CUmodule module = nullptr;
    EXPECT_OK(OLD(cuInit)(0));
    EXPECT_OK(OLD(cuCtxCreate_v2)(&context, 0, 0));
    EXPECT_OK(OLD(cuModuleLoadData)(&module, ".version 8.0 .target sm_75 .address_size 64"));
    EXPECT_EQ(OLD(cuModuleLoadData)(&module, ".version 8.1 .target sm_75"), CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  });
  EXPECT_EQ(simulation.status, 0) << simulation.err;
}

}  // namespace
}  // namespace craton::sim
