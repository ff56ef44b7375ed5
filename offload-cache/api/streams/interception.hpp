#pragma once

#include <list>
#include <mutex>
#include <optional>

#include "offload-cache/api/streams/stream_site.hpp"
#include "vm/loader/loader.hpp"
#include "vm/runtime/offload_hook.hpp"

namespace craton::offload {

// What the build has compiled from the folder `java`.
std::span<const vm::BuiltInClass> stream_classes();

// Links the program's calls of terminal operations to OffloadTerminals.java, and serves the natives of OffloadSite.
// Make it before the VM starts.
class StreamInterception {
 public:
  explicit StreamInterception(StreamHost host);

  // As OffloadHook's.
  std::optional<vm::Substitute> substitute_for(vm::Thread& thread, const vm::Method& caller, uint32_t bci,
                                               const vm::Method& callee);

  bool has_condemned_sites();
  std::list<StreamSite> take_condemned_sites();

 private:
  const StreamHost host_;
  std::mutex mutex_;
  std::list<StreamSite> sites_;
};

}  // namespace craton::offload
