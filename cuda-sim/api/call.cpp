#include "cuda-sim/api/call.hpp"

#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "cuda-sim/base/file.hpp"

namespace craton::sim {
namespace {

constexpr int kFramesToInspect = 48;

// None of these is ever destroyed, so that calls during exit can be answered.
std::mutex driver_lock;
std::atomic<pid_t> initialized_process = 0;
std::atomic<bool> is_exiting = false;
thread_local bool is_in_host_function = false;

// The driver together with what only call() needs. It is made on the first call, from the environment.
class Process {
 public:
  Process() : driver(Settings::from_environment()) {
    const std::string& path = driver.settings.statistics_file;
    if (!path.empty()) statistics_file_.emplace(path, O_WRONLY | O_CREAT | O_TRUNC);
    save_statistics();
  }

  CUresult injected_error(std::string_view function) {
    ++driver.statistics.calls;
    if (driver.settings.injections.empty()) return CUDA_SUCCESS;
    std::string name = injection_name(function);
    uint64_t own_calls = ++calls_[name];
    for (const Injection& injection : driver.settings.injections) {
      uint64_t calls = injection.function == "*" ? driver.statistics.calls : injection.function == name ? own_calls : 0;
      if (calls == injection.nth) return injection.code;
    }
    return CUDA_SUCCESS;
  }

  // Done after every call, so that the file is right however the process ends.
  void save_statistics() {
    if (!statistics_file_) return;
    std::string json = driver.statistics.to_json();
    try {
      statistics_file_->write_at(0, json.data(), json.size());
    } catch (const Failure& failure) {
      print_line("CUDA_SIM_STATS", failure.what());
      statistics_file_.reset();
    }
  }

  Driver driver;

 private:
  std::optional<File> statistics_file_;
  std::map<std::string, uint64_t> calls_;
};

Process* process = nullptr;

// Returns false, having said why once, if the environment is wrong.
bool start_process() {
  static const bool has_started = [] {
    try {
      process = new Process();
    } catch (const std::exception& error) {
      print_line("cannot start", error.what());
      return false;
    }
    return true;
  }();
  return has_started;
}

void note_exit() {
  is_exiting = true;
  if (getpid() != initialized_process) return;
  if (std::unique_lock lock{driver_lock, std::try_to_lock}) process->save_statistics();
}

// The stack shows what no flag can: a signal handler, and an exit handler that runs before the simulator's own.
struct Caller {
  int frames = 0;
  bool is_signal_handler = false;
  bool is_exit_handler = false;
};

Caller inspect_stack() {
  Caller caller;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        Caller& found = *static_cast<Caller*>(data);
        int was_interrupted = 0;
        _Unwind_GetIPInfo(frame, &was_interrupted);
        found.is_signal_handler |= was_interrupted != 0;
        found.is_exit_handler |= _Unwind_GetRegionStart(frame) == reinterpret_cast<uintptr_t>(&std::exit);
        return ++found.frames < kFramesToInspect ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &caller);
  return caller;
}

// These callers are turned away without the lock, which they may hold already.
CUresult check_caller(std::string_view function) {
  auto refuse = [&](CUresult code, std::string_view why) {
    report_violation(function, why);
    return code;
  };
  if (initialized_process != 0 && initialized_process != getpid()) {
    return refuse(CUDA_ERROR_NOT_INITIALIZED, "called from a child that was forked after cuInit");
  }
  if (is_in_host_function) return refuse(CUDA_ERROR_NOT_PERMITTED, "called from a host function");
  Caller caller = inspect_stack();
  if (caller.is_signal_handler) return refuse(CUDA_ERROR_NOT_PERMITTED, "called from a signal handler");
  if (caller.is_exit_handler) is_exiting = true;
  return CUDA_SUCCESS;
}

void check_needs(const Driver& driver, Needs needs) {
  if (is_exiting) violate(CUDA_ERROR_DEINITIALIZED, "called after exit began");
  if (needs >= Needs::Init && !driver.is_initialized) violate(CUDA_ERROR_NOT_INITIALIZED, "called before cuInit");
  if (needs == Needs::Context) {
    driver.context();
    driver.scheduler.require_no_error();
  }
}

// While a thread captures a graph in the global mode, no thread in that mode may do what could wait for the device. No
// thread at all may wait for a whole context.
void check_capture(std::string_view function) {
  constexpr std::string_view kUnsafe[] = {
      "cuMemAlloc_v2",        "cuMemFree_v2",        "cuMemAllocHost_v2", "cuMemHostAlloc",     "cuMemFreeHost",
      "cuMemHostRegister_v2", "cuMemHostUnregister", "cuModuleLoadData",  "cuModuleLoadDataEx", "cuModuleUnload",
      "cuStreamQuery",        "cuStreamSynchronize", "cuEventQuery",      "cuEventSynchronize"};
  const bool is_unsafe = std::ranges::find(kUnsafe, function) != std::end(kUnsafe);
  if (function.starts_with("cuCtxSynchronize") || (is_unsafe && capture_mode() == CU_STREAM_CAPTURE_MODE_GLOBAL)) {
    violate(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "it ruins the graph that another thread is capturing");
  }
}

void run(std::string_view function, Needs needs, const std::function<void(Driver&)>& body) {
  Driver& driver = process->driver;
  CUresult injected = process->injected_error(function);
  if (is_sticky(injected)) driver.scheduler.fail(injected);
  // A failed call does nothing, but a failed wait has still waited: short of a sticky error, no real one returns
  // while the device is using the caller's memory.
  if (injected == CUDA_SUCCESS || function.find("Synchronize") != std::string_view::npos) {
    check_needs(driver, needs);
    if (driver.settings.is_capturing) check_capture(function);
    body(driver);
  }
  if (injected != CUDA_SUCCESS) throw Failure(injected);
  if (driver.is_initialized && initialized_process.exchange(getpid()) == 0) std::atexit(note_exit);
}

}  // namespace

CUresult call(std::string_view function, Needs needs, const std::function<void(Driver&)>& body) {
  if (CUresult refusal = check_caller(function); refusal != CUDA_SUCCESS) return refusal;
  std::lock_guard lock(driver_lock);
  if (!start_process()) return CUDA_ERROR_UNKNOWN;
  CUresult result = CUDA_SUCCESS;
  try {
    run(function, needs, body);
  } catch (const Violation& violation) {
    report_violation(function, violation.what());
    result = violation.code;
  } catch (const Failure& failure) {
    if (failure.code == CUDA_ERROR_OPERATING_SYSTEM && *failure.what() != '\0') print_line(function, failure.what());
    result = failure.code;
  } catch (const std::bad_alloc&) {
    result = CUDA_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    print_line(function, error.what());
    result = CUDA_ERROR_UNKNOWN;
  }
  process->save_statistics();
  return result;
}

int& capture_mode() {
  thread_local int mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  return mode;
}

void run_host_function(void (*function)(void*), void* data) {
  is_in_host_function = true;
  function(data);
  is_in_host_function = false;
}

}  // namespace craton::sim
