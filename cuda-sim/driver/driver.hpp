#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda-sim/base/types.hpp"
#include "cuda-sim/driver/module.hpp"
#include "cuda-sim/driver/pinned_memory.hpp"
#include "cuda-sim/driver/scheduler.hpp"
#include "cuda-sim/driver/settings.hpp"
#include "cuda-sim/driver/statistics.hpp"

namespace craton::sim {

// The CUDA release that this library stands for. Each file in releases/ defines it.
struct Release {
  int version;  // 13000 for 13.0
  int newest_ptx_version;
};
extern const Release kRelease;

struct Device {
  const Profile* profile;
  CUdevice ordinal;
  uint64_t allocated_bytes = 0;
  CUcontext primary_context = nullptr;
  int retains = 0;
};

struct Stream {
  Context* context;
  size_t id;
  bool is_blocking;  // ordered with the NULL stream
  Clock clock;
};

// A context's record outlives it, so that a thread on which it is still current can be told.
struct Context {
  Device* device = nullptr;
  bool is_alive = true;
  Stream null_stream{};
  Clock blocking_work;
  Clock all_work;
};

struct Event {
  Context* context;
  bool has_timing;
  Clock clock;
  std::shared_ptr<uint64_t> time;  // of the latest recording, if any; the work that sets it may outlive the event
};

// The arrays that a caller passes to the PTX compiler. A link keeps using them until it is destroyed.
struct JitOptions {
  unsigned count = 0;
  int* options = nullptr;
  void** values = nullptr;
};

struct Link {
  Context* context;
  JitOptions options;
  std::unique_ptr<std::string> cubin;
};

// Objects by handle. No handle is ever given out twice, or for two kinds of object.
template <class Handle, class Object>
class Registry {
 public:
  Registry(const char* kind, uintptr_t tag) : kind_(kind), last_(tag << 40) {}

  Handle add(std::unique_ptr<Object> object) {
    return objects_.emplace(reinterpret_cast<Handle>(last_ += 16), std::move(object)).first->first;
  }
  Handle add(Object object) { return add(std::make_unique<Object>(std::move(object))); }

  Object& operator[](Handle handle) const {
    auto found = objects_.find(handle);
    if (found != objects_.end()) return *found->second;
    violate(std::is_same_v<Handle, CUcontext> ? CUDA_ERROR_INVALID_CONTEXT : CUDA_ERROR_INVALID_HANDLE,
            "{} is not a live {}", static_cast<const void*>(handle), kind_);
  }

  template <class Predicate>
  Handle find_if(Predicate predicate) const {
    auto found = std::ranges::find_if(objects_, [&](const auto& entry) { return predicate(*entry.second); });
    return found == objects_.end() ? nullptr : found->first;
  }

  void erase(Handle handle) { objects_.erase(handle); }

  template <class Predicate>
  void erase_if(Predicate predicate) {
    std::erase_if(objects_, [&](const auto& entry) { return predicate(*entry.second); });
  }

 private:
  const char* kind_;
  uintptr_t last_;
  std::map<Handle, std::unique_ptr<Object>> objects_;
};

// All that the simulated driver knows. One lock guards it, which call() holds.
class Driver {
 public:
  explicit Driver(Settings chosen);

  Device& device(CUdevice ordinal);

  // The calling thread's contexts, the current one last.
  static std::vector<CUcontext>& context_stack();
  Context& context() const;
  Context& live_context(CUcontext handle) const;
  CUcontext create_context(Device& device);
  void destroy_context(Context& context);

  // An object of the current context.
  template <class Handle, class Object>
  Object& own(const Registry<Handle, Object>& registry, Handle handle) const {
    Object& object = registry[handle];
    if (object.context != &context()) violate(CUDA_ERROR_INVALID_HANDLE, "the handle belongs to another context");
    return object;
  }

  Stream make_stream(Context& context, bool is_blocking) { return {&context, stream_count_++, is_blocking, {}}; }
  Stream& stream(CUstream handle) const;
  void submit(Stream& stream, Work work);
  // All that a wait for the stream waits for.
  static const Clock& work_of(const Stream& stream);

  // Counts against the device's size until it is returned.
  Allocation& allocate(size_t bytes);
  Allocation& buffer(CUdeviceptr address) const;
  void return_buffer(CUdeviceptr address);

  const Settings settings;
  Statistics statistics;
  Random random;
  bool is_initialized = false;
  std::vector<Device> devices;
  GlobalMemory memory;
  PinnedMemory pinned;
  Scheduler scheduler;

  Registry<CUcontext, Context> contexts{"context", 1};
  Registry<CUmodule, Module> modules{"module", 2};
  Registry<CUfunction, Kernel> kernels{"function", 3};
  Registry<CUstream, Stream> streams{"stream", 4};
  Registry<CUevent, Event> events{"event", 5};
  Registry<CUlinkState, Link> links{"link", 6};
  // Scribbled over but kept, so that a late use of one fails in the same way every time.
  std::vector<std::unique_ptr<std::string>> dead_cubins;

 private:
  size_t stream_count_ = 0;
  std::map<CUdeviceptr, Context*> buffers_;
};

}  // namespace craton::sim
