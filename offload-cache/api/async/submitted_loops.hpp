#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "offload-cache/dispatch/nest_runner.hpp"
#include "vm/runtime/offload_hook.hpp"

namespace craton::offload {

inline constexpr std::string_view kAsyncPackage = "craton/gpu/";

// What the threads that serve streams of craton.gpu have chosen. On all others it is unset.
struct ServedStream {
  bool is_set = false;
  Gpu* gpu = nullptr;  // Null if the executor has no device.
};
inline thread_local ServedStream served_stream;

// Offloads the loops that a stream's thread enters, by the AUTO rules, and leaves those of other threads as they were.
//
// A method gets its sites at its first call, for good, and any might be submitted later. So all get them from the time
// that a class which uses the API is linked, and none before. Safe from any thread.
class SubmittedLoops {
 public:
  struct Host {
    std::function<Targets(Gpu*)> targets_for;
    std::function<MethodRecord&(const vm::Method&)> record_of;
  };

  explicit SubmittedLoops(Host host);
  ~SubmittedLoops();

  void note_class(const vm::Class& klass);
  // As OffloadHook::loops_of. `usual` are the sites for other threads.
  std::vector<vm::LoopSite*> add_sites(vm::Thread& thread, const vm::Method& method, std::vector<vm::LoopSite*> usual);

  bool has_condemned_sites();
  // They are destroyed with the result.
  std::shared_ptr<void> take_condemned_sites();

 private:
  class Kernel;

  const Host host_;
  std::atomic<bool> is_api_in_use_ = false;
  std::mutex mutex_;
  std::unordered_map<const vm::Method*, std::unique_ptr<Kernel>> kernels_;
};

}  // namespace craton::offload
