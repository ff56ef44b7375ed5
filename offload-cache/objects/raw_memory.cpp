#include "offload-cache/objects/raw_memory.hpp"

#include <bit>

#include "vm/heap/row_slab.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/releases.hpp"

namespace craton::offload {
namespace {

using vm::Object;

constinit const vm::KnownClass kBuffer{"java/nio/Buffer"};
constinit const vm::KnownField<int64_t> kAddress{"java/nio/Buffer", "address"};
constinit const vm::KnownField<int32_t> kCapacity{"java/nio/Buffer", "capacity"};
constinit const vm::KnownField<Object*> kSegment{"java/nio/Buffer", "segment"};
constinit const vm::KnownField<Object*> kBigEndian{"java/nio/ByteOrder", "BIG_ENDIAN"};

// Zero if there is no such field. The classes that have these are many, private to the JDK, and differ by its release.
template <typename T = Object*>
T field_in(Object* object, std::string_view name) {
  for (const vm::Class* klass = object != nullptr ? &object->klass() : nullptr; klass != nullptr;
       klass = klass->super) {
    if (const vm::Field* field = klass->declared_field(name)) return vm::load_shared(object->at<T>(field->offset));
  }
  return {};
}

// Unlike a KnownClass, it loads nothing.
bool extends(const Object* object, std::string_view name) {
  for (const vm::Class* klass = object != nullptr ? &object->klass() : nullptr; klass != nullptr;
       klass = klass->super) {
    if (klass->name == name) return vm::has_boot_loader(*klass);
  }
  return false;
}

// In the heap, an address counts from the start of the array's header.
std::byte* first_byte(const Object* array, int64_t address) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(array) + address);
}

size_t element_size(const vm::Class& buffer) {
  const vm::Class* kind = &buffer;
  while (kind->super != &*kBuffer) kind = kind->super;
  return classfile::size_of(classfile::type_of(kind->declared_field("hb")->descriptor.substr(1)));
}

RawMemory memory_of_buffer(Object* buffer) {
  Object* array = nullptr;
  Object* whole = buffer;
  bool maps_file = false;
  // A view holds the buffer that it was made from.
  for (Object* each = buffer; vm::is_instance(each, *kBuffer);) {
    whole = each;
    array = field_in(each, "hb");
    maps_file |= field_in(each, "fd") != nullptr;
    Object* const viewed = field_in(each, "bb");
    each = viewed != nullptr ? viewed : field_in(each, "att");
  }
  Object* const scope = field_in(kSegment.get(buffer), "scope");
  // Its own code refuses to write a read-only one.
  return {.bytes = {first_byte(array, kAddress.get(buffer)), kCapacity.get(buffer) * element_size(buffer->klass())},
          .kind = {.maps_file = maps_file},
          .array = array,
          .owner = array != nullptr   ? array
                   : scope != nullptr ? scope
                                      : whole,
          .scope = scope,
          .is_read_only = false};
}

RawMemory memory_of_segment(Object* segment) {
  Object* const array = field_in(segment, "base");
  Object* const scope = field_in(segment, "scope");
  const auto length = field_in<int64_t>(segment, "length");
  // One that was made from a buffer has a new scope, and does not know whether a view is of a file.
  Object* const source = array == nullptr ? field_in(scope, "ref") : nullptr;
  const auto whole = vm::is_instance(source, *kBuffer) ? std::optional(memory_of_buffer(source)) : std::nullopt;
  const bool maps_file = field_in(segment, "unmapper") != nullptr || (whole && whole->kind.maps_file);
  return {.bytes = {first_byte(array, field_in<int64_t>(segment, array != nullptr ? "offset" : "min")),
                    static_cast<size_t>(length)},
          .kind = {.is_segment = true, .maps_file = maps_file, .needs_windows = length > analyzer::kBytesOfWindow},
          .array = array,
          .owner = array != nullptr ? array
                   : whole          ? whole->owner
                                    : scope,
          .scope = scope,
          .is_read_only = field_in<bool>(segment, "readOnly")};
}

}  // namespace

int64_t RawMemory::alignment() const {
  const int64_t most = array != nullptr ? size_of(vm::header_of(array).klass().element_type) : int64_t{1} << 62;
  return int64_t{1} << std::countr_zero(reinterpret_cast<uintptr_t>(bytes.data()) | most);
}

std::optional<RawMemory> raw_memory_of(Object* object) {
  if (vm::is_instance(object, *kBuffer)) return memory_of_buffer(object);
  if (!vm::jdk::since(21) || !extends(object, "jdk/internal/foreign/AbstractMemorySegmentImpl")) return std::nullopt;
  return memory_of_segment(object);
}

std::optional<analyzer::ValueLayout> value_layout_of(Object* object) {
  if (!extends(object, "jdk/internal/foreign/layout/ValueLayouts$AbstractValueLayout")) return std::nullopt;
  return analyzer::ValueLayout{vm::Class::of_mirror(field_in(object, "carrier")).type,
                               field_in<int64_t>(object, "byteAlignment"),
                               field_in(object, "order") == kBigEndian.get(nullptr)};
}

bool is_open_to(Object* scope, const Object* thread) {
  const Object* const owner = field_in(scope, "owner");
  return (owner == nullptr || owner == thread) && field_in<int32_t>(scope, "state") >= 0 &&
         !field_in<bool>(scope, "closed");
}

}  // namespace craton::offload
