#include <fmt/core.h>
#include <sys/mman.h>
#include <chrono>
#include <cstring>

#include "support/machine.hpp"
#include "vm/attach/attach.hpp"
#include "vm/jdk/upcalls.hpp"
#include "vm/natives/exports.hpp"

// The small classes whose natives have no topic of their own.
namespace craton::vm::jdk {
namespace {

constinit const KnownField<int64_t> kBufferAddress{"java/nio/Buffer", "address"};
constinit const KnownField<int32_t> kBufferCapacity{"java/nio/Buffer", "capacity"};

// Java finds these natives registered already. The result suits the one variant that returns an int.
Slot nothing_to_register(Thread& /*thread*/, Slot* /*arguments*/) { return {0}; }

// A float or a double is held as its bits, so a cast in either direction changes nothing.
Slot same_bits(Thread& /*thread*/, Slot* arguments) { return arguments[0]; }

// The class library's counters are not published, so each is ordinary memory that lasts as long as the VM.
Object* new_counter(Thread& thread, Object* name, std::span<const std::byte> value, int32_t capacity) {
  non_null(thread, name);
  Array* storage = new_array(thread, Type::Byte, capacity);
  make_permanent(storage);
  std::memcpy(storage->data<std::byte>(), value.data(), std::min<size_t>(value.size(), capacity));
  return new_direct_buffer(thread, storage->data<std::byte>(), capacity);
}

Object* create_long_counter(Thread& thread, Object* /*perf*/, Object* name, int32_t /*variability*/, int32_t /*units*/,
                            int64_t value) {
  return new_counter(thread, name, std::as_bytes(std::span(&value, 1)), sizeof value);
}

Object* create_text_counter(Thread& thread, Object* /*perf*/, Object* name, int32_t /*variability*/, int32_t /*units*/,
                            Array* value, int32_t capacity) {
  return new_counter(thread, name, non_null(thread, value)->elements<std::byte>(), capacity);
}

Object* attach_to_counters(Thread& thread, Object* /*perf*/, int32_t pid) {
  const std::span<std::byte> memory = attach::map_counters_of(pid);
  if (memory.empty())
    throw_new(thread, kIllegalArgument, fmt::format("Could not map vmid {} to a file of counters", pid));
  return new_direct_buffer(thread, memory.data(), std::ssize(memory));
}

Object* attach_as_user(Thread& thread, Object* perf, Object* /*user*/, int32_t pid) {
  return attach_to_counters(thread, perf, pid);
}

void detach_from_counters(Thread& /*thread*/, Object* /*perf*/, Object* buffer) {
  munmap(reinterpret_cast<void*>(kBufferAddress.get(buffer)), kBufferCapacity.get(buffer));
}

int64_t counter_ticks(Thread& /*thread*/) { return std::chrono::steady_clock::now().time_since_epoch().count(); }
int64_t counter_frequency(Thread& /*thread*/) { return std::chrono::steady_clock::period::den; }

int32_t max_lane_count(Thread& /*thread*/, Object* element) {
  return widest_vector_bytes() / classfile::size_of(Class::of_mirror(element).type);
}

// The JDK then leaves the lanes to `Math`, whose results do not depend on the tier. It asks for the processor's
// features only to choose among the library's routines.
void load_vector_maths(Thread& thread) { throw_new(thread, kUnsupportedOperation, "cratonvm has its own maths"); }
Object* vector_features(Thread& thread) { return new_string(thread, ""); }

}  // namespace

void register_small_class_builtins() {
  for (const std::string_view name : {"jdk/internal/misc/Unsafe", "jdk/internal/misc/ScopedMemoryAccess",
                                      "jdk/internal/perf/Perf", "jdk/internal/vm/vector/VectorSupport"}) {
    register_builtins(name, {{"registerNatives", {}, nothing_to_register}});
  }
  register_builtins("java/lang/Float", {{"floatToRawIntBits", {}, same_bits}, {"intBitsToFloat", {}, same_bits}});
  register_builtins("java/lang/Double", {{"doubleToRawLongBits", {}, same_bits}, {"longBitsToDouble", {}, same_bits}});
  register_builtins("jdk/internal/perf/Perf",
                    {
                        {"createLong", {}, builtin<create_long_counter>},
                        {"createByteArray", {}, builtin<create_text_counter>},
                        {"attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;", builtin<attach_as_user>},
                        {"detach", {}, builtin<detach_from_counters>},
                        {"attach0", {}, builtin<attach_to_counters>},
                        {"highResCounter", {}, builtin<counter_ticks>},
                        {"highResFrequency", {}, builtin<counter_frequency>},
                    });
  register_builtins("jdk/internal/vm/vector/VectorSupport", {{"getMaxLaneCount", {}, builtin<max_lane_count>},
                                                             {"loadNativeLibrary", {}, builtin<load_vector_maths>},
                                                             {"getCPUFeatures", {}, builtin<vector_features>}});
}

}  // namespace craton::vm::jdk
