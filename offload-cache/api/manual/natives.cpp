// Natives.java documents each of these. Its callers have checked every range, and keep each handle's owner alive.

#include "offload-cache/api/manual/natives.hpp"

#include <algorithm>
#include <map>

#include "classfile/modified_utf8.hpp"
#include "offload-cache/api/manual/row_copy.hpp"
#include "offload-cache/gpu/launch.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/loader/arrays.hpp"
#include "vm/loader/builtins.hpp"
#include "vm/runtime/calls.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::offload {
namespace {

using vm::Array;
using vm::Object;
using vm::Thread;

// A handle points to a Gpu, a ForeignKernel or one of these, whose only base this is, so one handle serves as both.
struct Resource {
  explicit Resource(Gpu& gpu) : gpu(gpu) {}
  virtual ~Resource() = default;

  Gpu& gpu;
};

struct Memory final : Resource {
  Memory(Gpu& gpu, cuda::DeviceBuffer buffer) : Resource(gpu), buffer(std::move(buffer)) {}

  cuda::DeviceBuffer buffer;
};

// A kernel that somebody else wrote. Nothing is known of what it touches, and the CPU cannot repeat it.
struct ForeignKernel {
  Gpu& gpu;
  const cuda::Function function;
  NestStats& stats;

  // The driver keeps these for each function, and several proxies may share one.
  std::mutex mutex = {};
  unsigned allowed_shared_bytes = 0;
  int cache_preference = 0;
};

struct LoadedModule final : Resource {
  LoadedModule(Gpu& gpu, cuda::Module module, std::string name)
      : Resource(gpu), module(std::move(module)), name(std::move(name)) {}

  cuda::Module module;
  std::string name;
  std::mutex mutex;
  std::map<std::string, ForeignKernel> kernels;
};

// A handle is a Java long.
template <typename T>
T& behind(int64_t handle) {
  return *reinterpret_cast<T*>(handle);
}
int64_t handle_of(const void* pointer) { return reinterpret_cast<int64_t>(pointer); }

std::string text_of(Object* string) { return classfile::to_standard_utf8(vm::to_modified_utf8(string)); }

[[noreturn]] void raise(Thread& thread, const cuda::DriverError& error) {
  vm::Method& failure = *thread.frame->method->holder->declared_method("failure");
  vm::throw_object(thread, vm::call<Object*>(thread, failure, error.code, vm::new_string(thread, error.message)));
}

// Runs `work` where it may wait, and throws its error in Java.
template <typename Work>
auto in_safe_region(Thread& thread, const Work& work) {
  auto result = [&] {
    const vm::SafeRegion region(thread);
    return work();
  }();
  if (!result) raise(thread, result.error());
  return result;
}

template <typename Work>
auto on_device(Thread& thread, Gpu& gpu, const Work& work) {
  return in_safe_region(thread, [&]() -> decltype(work()) {
    const Gpu::Scope scope(gpu);
    if (!scope) return cuda::DriverError{cuda::kDeinitialized, "the device is closed"};
    return work();
  });
}

int32_t device_count(Thread& thread) {
  return in_safe_region(thread, [] { return cuda::Driver::load(); })->device_count();
}

int32_t preferred_device(Thread& /*thread*/) { return chosen_device(); }
bool is_confined(Thread& /*thread*/) { return takes_assignment(); }

int64_t open_device(Thread& thread, int32_t ordinal) {
  return *in_safe_region(thread, [&]() -> cuda::Result<int64_t> {
    Gpu& gpu = device_at(ordinal);
    if (!Gpu::Scope(gpu))
      return cuda::DriverError{cuda::kInvalidDevice, "device " + std::to_string(ordinal) + " cannot be opened"};
    return handle_of(&gpu);
  });
}

Object* device_name(Thread& thread, int64_t device) { return vm::new_string(thread, behind<Gpu>(device).info()->name); }

Array* device_facts(Thread& thread, int64_t device) {
  const cuda::DeviceInfo& info = *behind<Gpu>(device).info();
  return vm::primitive_array<int64_t>(
      thread, vm::Type::Long, {info.major, info.minor, info.multiprocessors, static_cast<int64_t>(info.memory_bytes)});
}

// Fresh memory of the exact size, so that the simulator sees every overrun and unset byte. Only when there is none
// does the pool give up its own, and resident arrays theirs.
int64_t allocate(Thread& thread, int64_t device, int64_t bytes) {
  auto& gpu = behind<Gpu>(device);
  return *on_device(thread, gpu, [&]() -> cuda::Result<int64_t> {
    cuda::Result<cuda::DeviceBuffer> memory = cuda::DeviceBuffer::allocate(gpu.device(), bytes);
    if (!memory && memory.error().out_of_memory()) memory = gpu.residency().take_memory(bytes);
    if (!memory) return memory.error();
    return handle_of(new Memory(gpu, *std::move(memory)));
  });
}

cuda::DevicePtr address_of(Thread& /*thread*/, int64_t memory) { return behind<Memory>(memory).buffer.address(); }

// Once the device is closed the process is about to end, and the driver must not be called.
void release(Thread& thread, int64_t handle) {
  Resource* const resource = &behind<Resource>(handle);
  const vm::SafeRegion region(thread);
  if (const Gpu::Scope scope(resource->gpu); scope) delete resource;
}

int64_t load_module(Thread& thread, int64_t device, Object* name, Array* image) {
  auto& gpu = behind<Gpu>(device);
  std::string title = text_of(name);
  return *on_device(thread, gpu, [&]() -> cuda::Result<int64_t> {
    cuda::Result<cuda::Module> module =
        cuda::Module::load(gpu.device(), std::string(image->data<char>(), image->length));
    if (!module) return cuda::DriverError{module.error().code, title + ": " + module.error().message};
    return handle_of(new LoadedModule(gpu, *std::move(module), title));
  });
}

Array* find_global(Thread& thread, int64_t module, Object* name) {
  const auto& loaded = behind<LoadedModule>(module);
  const std::string symbol = text_of(name);
  const cuda::Global found = *on_device(thread, loaded.gpu, [&] { return loaded.module.global(symbol); });
  return vm::primitive_array<uint64_t>(thread, vm::Type::Long, {found.address, found.bytes});
}

int64_t find_kernel(Thread& thread, int64_t module, Object* name) {
  auto& loaded = behind<LoadedModule>(module);
  const std::string symbol = text_of(name);
  return *on_device(thread, loaded.gpu, [&]() -> cuda::Result<int64_t> {
    const cuda::Function function = CRATON_TRY_VALUE(loaded.module.function(symbol));
    NestStats& stats = statistics().stats_for(symbol, loaded.name);
    const std::scoped_lock lock(loaded.mutex);
    return handle_of(&loaded.kernels.try_emplace(symbol, loaded.gpu, function, stats).first->second);
  });
}

Array* parameters_of(Thread& thread, int64_t handle) {
  auto& kernel = behind<ForeignKernel>(handle);
  if (!kernel.function.tells_parameters()) return nullptr;
  const auto places = on_device(thread, kernel.gpu, [&] { return kernel.function.parameters(); });
  std::vector<int32_t> pairs;
  for (const auto [offset, bytes] : *places) {
    pairs.insert(pairs.end(), {static_cast<int32_t>(offset), static_cast<int32_t>(bytes)});
  }
  return vm::primitive_array(thread, vm::Type::Int, pairs);
}

void copy(Thread& thread, int64_t device, bool to_device, cuda::DevicePtr address, size_t pitch, Array* rows,
          size_t offset, size_t row_bytes) {
  const std::span each = rows->elements<Array*>();
  const RowCopy wanted = {to_device, address, pitch, {each.begin(), each.end()}, offset, row_bytes};
  (void)on_device(thread, behind<Gpu>(device), [&] { return copy_rows(behind<Gpu>(device), wanted); });
}

// All of a plain Java array is read, and all or none of it written. Returns its buffer's index.
size_t add_array(std::vector<analyzer::Buffer>& buffers, Array* array, bool is_written) {
  const auto reference = reinterpret_cast<uintptr_t>(array);
  const size_t index = std::ranges::find(buffers, reference, &analyzer::Buffer::reference) - buffers.begin();
  analyzer::Buffer& buffer = index < buffers.size() ? buffers[index] : buffers.emplace_back();
  buffer.reference = reference;
  buffer.length = array->length;
  buffer.element = array->klass().element_type;
  buffer.read = {0, array->length};
  if (!is_written) return index;
  buffer.written = buffer.read;
  buffer.patterns = {{0, array->length, {}}};
  return index;
}

cuda::Result<void> configure(ForeignKernel& kernel, unsigned shared_bytes, int cache_preference) {
  const std::scoped_lock lock(kernel.mutex);
  if (shared_bytes > kernel.allowed_shared_bytes) {
    CRATON_TRY(kernel.function.allow_dynamic_shared(static_cast<int>(shared_bytes)));
    kernel.allowed_shared_bytes = shared_bytes;
  }
  if (cache_preference != kernel.cache_preference) CRATON_TRY(kernel.function.prefer_cache(cache_preference));
  kernel.cache_preference = cache_preference;
  return {};
}

// It waits. After an error the Java arrays are as they were before the call.
void launch(Thread& thread, int64_t handle, Array* sizes, int32_t cache_preference, Array* words, int32_t bytes,
            Array* arrays, Array* places) {
  auto& kernel = behind<ForeignKernel>(handle);
  const unsigned* const size = sizes->data<unsigned>();
  const cuda::LaunchShape shape = {{size[0], size[1], size[2]}, {size[3], size[4], size[5]}, size[6]};
  std::vector<uint64_t> arguments(words->data<uint64_t>(), words->data<uint64_t>() + words->length);
  analyzer::Binding binding;
  std::vector<std::pair<size_t, size_t>> addresses;  // A word, and the buffer whose address it is to hold.
  for (int32_t i = 0; i < places->length; ++i) {
    const int32_t place = places->data<int32_t>()[i];
    Array* const array = arrays->data<Array*>()[i];
    if (array->length > 0)
      addresses.emplace_back(place < 0 ? ~place : place, add_array(binding.buffers, array, place >= 0));
  }
  const auto enqueue = [&](cuda::Stream& stream, const Launch& launch) {
    for (const auto& [word, buffer] : addresses) arguments[word] = launch.elements(buffer);
    cuda::Result<void> queued =
        stream.launch_packed(kernel.function, shape, std::as_bytes(std::span(arguments)).first(bytes));
    if (queued) ++kernel.stats.on_gpu.calls;
    return queued;
  };
  (void)on_device(thread, kernel.gpu, [&]() -> cuda::Result<LaunchOutcome> {
    CRATON_TRY(configure(kernel, shape.dynamic_shared_bytes, cache_preference));
    std::vector<vm::PagedArray*> residents(binding.buffers.size());
    for (size_t i = 0; i < residents.size(); ++i) {
      // The kernel counts on the alignment of an allocation, and on having it to itself.
      vm::PagedArray* const array = kernel.gpu.residency().candidate(binding.buffers[i]);
      residents[i] = array != nullptr && !array->is_slab() ? array : nullptr;
    }
    return Launch::run(kernel.gpu, {binding, kernel.stats, enqueue, residents});
  });
}

}  // namespace

void register_manual_natives() {
  vm::register_library_natives("edu/rit/gpu/Natives",
                               {{"deviceCount", "()I", vm::builtin<device_count>},
                                {"firstDevice", "()I", vm::builtin<preferred_device>},
                                {"isConfined", "()Z", vm::builtin<is_confined>},
                                {"open", "(I)J", vm::builtin<open_device>},
                                {"name", "(J)Ljava/lang/String;", vm::builtin<device_name>},
                                {"facts", "(J)[J", vm::builtin<device_facts>},
                                {"allocate", "(JJ)J", vm::builtin<allocate>},
                                {"address", "(J)J", vm::builtin<address_of>},
                                {"release", "(J)V", vm::builtin<release>},
                                {"load", "(JLjava/lang/String;[B)J", vm::builtin<load_module>},
                                {"global", "(JLjava/lang/String;)[J", vm::builtin<find_global>},
                                {"kernel", "(JLjava/lang/String;)J", vm::builtin<find_kernel>},
                                {"parameters", "(J)[I", vm::builtin<parameters_of>},
                                {"copy", "(JZJJ[Ljava/lang/Object;JJ)V", vm::builtin<copy>},
                                {"launch", "(J[II[JI[Ljava/lang/Object;[I)V", vm::builtin<launch>}});
}

}  // namespace craton::offload
