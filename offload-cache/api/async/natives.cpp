#include "offload-cache/api/async/natives.hpp"

#include <algorithm>

#include "classfile/annotations.hpp"
#include "classfile/bytecode.hpp"
#include "classfile/modified_utf8.hpp"
#include "offload-cache/api/async/submitted_loops.hpp"
#include "offload-cache/gpu/devices.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/loader/builtins.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::offload {
namespace {

// From a lambda's class to its body, and from a bridge to its method.
constexpr int kMostHopsToKernel = 2;

// It opens none of them.
std::span<const cuda::DeviceInfo> listed_devices(vm::Thread& thread) {
  const vm::SafeRegion region(thread);
  static const std::vector<cuda::DeviceInfo>& listed = *[] {
    auto* const found = new std::vector<cuda::DeviceInfo>;
    const cuda::Result<cuda::Driver> driver = cuda::Driver::load();
    for (int ordinal = 0; driver && ordinal < driver->device_count(); ++ordinal) {
      cuda::Result<cuda::DeviceInfo> device = driver->describe(ordinal);
      if (!device) break;
      found->push_back(*std::move(device));
    }
    return found;
  }();
  return listed;
}

const cuda::DeviceInfo& listed_device(vm::Thread& thread, int32_t ordinal) {
  const std::span<const cuda::DeviceInfo> listed = listed_devices(thread);
  const auto count = static_cast<int32_t>(listed.size());
  if (ordinal < 0 || ordinal >= count) vm::throw_index_out_of_bounds(thread, ordinal, count);
  return listed[ordinal];
}

int32_t device_count(vm::Thread& thread) { return static_cast<int32_t>(listed_devices(thread).size()); }

vm::Object* device_name(vm::Thread& thread, int32_t ordinal) {
  return vm::new_string(thread, listed_device(thread, ordinal).name);
}

int64_t device_memory(vm::Thread& thread, int32_t ordinal) {
  return static_cast<int64_t>(listed_device(thread, ordinal).memory_bytes);
}

int32_t device_major(vm::Thread& thread, int32_t ordinal) { return listed_device(thread, ordinal).major; }
int32_t device_minor(vm::Thread& thread, int32_t ordinal) { return listed_device(thread, ordinal).minor; }

int32_t default_device(vm::Thread& /*thread*/) { return takes_assignment() ? chosen_device() : 0; }

vm::Object* try_assign_device(vm::Thread& thread, vm::Object* string) {
  const std::string address = classfile::to_standard_utf8(vm::to_modified_utf8(string));
  const Result<void> assigned = [&] {
    const vm::SafeRegion region(thread);
    return assign_device(address);
  }();
  return assigned ? nullptr : vm::new_string(thread, assigned.error().message);
}

bool open_device(vm::Thread& thread, int32_t ordinal) {
  const vm::SafeRegion region(thread);
  return static_cast<bool>(Gpu::Scope(device_at(ordinal)));
}

void serve_stream(vm::Thread& thread, int32_t ordinal, int32_t number) {
  const vm::SafeRegion region(thread);
  served_stream = {true, ordinal >= 0 ? &device_at(ordinal) : nullptr};
  if (ordinal < 0) return;
  Residency::choose_queue(1 + static_cast<size_t>(number) % (kLaunchQueues - 1));
  vm::page_arrays_in_this_thread();
}

void await_device(vm::Thread& thread) {
  if (served_stream.gpu == nullptr) return;
  const vm::SafeRegion region(thread);
  served_stream.gpu->residency().drain_own_queue();
}

vm::Object* new_array(vm::Thread& thread, vm::Object* array_mirror, int32_t length) {
  return vm::allocate_paged_array(thread, vm::Class::of_mirror(array_mirror), length);
}

bool is_resident(vm::Thread& thread, vm::Array* array) {
  ResidentArray* const resident = ResidentArray::of(vm::PagedArray::of(array));
  const vm::SafeRegion region(thread);
  return resident != nullptr && resident->residency().has_any_of(*resident);
}

void fetch(vm::Thread& thread, vm::Array* array) {
  ResidentArray* const resident = ResidentArray::of(vm::PagedArray::of(array));
  const vm::SafeRegion region(thread);
  if (resident != nullptr) resident->residency().fetch_all(*resident);
}

void discard(vm::Thread& thread, vm::Array* array, bool frees_memory) {
  ResidentArray* const resident = ResidentArray::of(vm::PagedArray::of(array));
  const vm::SafeRegion region(thread);
  if (resident != nullptr) resident->residency().discard(*resident, frees_memory);
}

// 0 if the class does not say.
int32_t declared_streams(const vm::Class& klass) {
  const auto enabling = classfile::find_annotation(klass.pool(), klass.file->attributes, "Lcraton/gpu/EnableGpuAsync;");
  const classfile::AnnotationValue* const streams = enabling ? enabling->find("streams") : nullptr;
  return streams != nullptr ? std::max(static_cast<int32_t>(streams->integer), 1) : 0;
}

// Null if it is the JDK's, or cannot be linked. The call itself will then throw.
vm::Method* callee_of(vm::Thread& thread, vm::Edition& from, const classfile::Instruction& call) try {
  if (!is_invocation(call.opcode) || from.pool().member(call.index).class_name.starts_with("java/")) return nullptr;
  vm::Method& callee = vm::resolve_method(thread, from, call.index);
  return callee.holder->is_jdk ? nullptr : &callee;
} catch (const vm::JavaThrow&) {
  vm::take_exception(thread);
  return nullptr;
}

// A lambda mostly just calls the kernel, so what it calls comes before where it stands.
int32_t streams_behind(vm::Thread& thread, const vm::Method& method, int hops) {
  const classfile::Bytes code = method.info->code ? method.info->code->bytecode : classfile::Bytes();
  for (const classfile::Instruction& instruction : classfile::decode_all(code)) {
    const vm::Method* const callee = callee_of(thread, *method.edition, instruction);
    if (callee == nullptr) continue;
    const bool passes_on = callee->is(classfile::kSynthetic) || method.is(classfile::kBridge);
    const int32_t streams = passes_on && hops < kMostHopsToKernel ? streams_behind(thread, *callee, hops + 1)
                                                                  : declared_streams(*callee->holder);
    if (streams > 0) return streams;
  }
  return declared_streams(*method.holder);
}

int32_t streams_of_class(vm::Thread& /*thread*/, vm::Object* mirror) {
  return declared_streams(vm::Class::of_mirror(mirror));
}

int32_t streams_of_function(vm::Thread& thread, vm::Object* mirror) {
  vm::Class& klass = vm::Class::of_mirror(mirror);
  const vm::Method* method = vm::lookup_method(klass, "call", "()Ljava/lang/Object;");
  if (method == nullptr) method = vm::lookup_method(klass, "run", "()V");
  return method != nullptr ? streams_behind(thread, *method, 0) : 0;
}

}  // namespace

void register_async_natives() {
  vm::register_library_natives("craton/gpu/Natives", {{"deviceCount", {}, vm::builtin<device_count>},
                                                      {"deviceName", {}, vm::builtin<device_name>},
                                                      {"deviceMemory", {}, vm::builtin<device_memory>},
                                                      {"deviceMajor", {}, vm::builtin<device_major>},
                                                      {"deviceMinor", {}, vm::builtin<device_minor>},
                                                      {"defaultDevice", {}, vm::builtin<default_device>},
                                                      {"tryAssignDevice", {}, vm::builtin<try_assign_device>},
                                                      {"openDevice", {}, vm::builtin<open_device>},
                                                      {"serveStream", {}, vm::builtin<serve_stream>},
                                                      {"awaitDevice", {}, vm::builtin<await_device>},
                                                      {"newArray", {}, vm::builtin<new_array>},
                                                      {"isResident", {}, vm::builtin<is_resident>},
                                                      {"fetch", {}, vm::builtin<fetch>},
                                                      {"discard", {}, vm::builtin<discard>},
                                                      {"streamsOfClass", {}, vm::builtin<streams_of_class>},
                                                      {"streamsOfFunction", {}, vm::builtin<streams_of_function>}});
}

}  // namespace craton::offload
