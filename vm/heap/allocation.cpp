#include <algorithm>
#include <cstring>

#include "vm/heap/colouring.hpp"
#include "vm/heap/memory.hpp"
#include "vm/heap/paged_array.hpp"
#include "vm/heap/spaces.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/thread.hpp"

namespace craton::vm {
namespace {

constexpr uint32_t kLongestArray = INT32_MAX - 2;  // HotSpot's limit, which programs probe for.

thread_local bool pages_arrays = false;

Object* allocate(Thread& thread, Class& klass, size_t bytes, Placement placement) {
  std::byte* memory = placement == Placement::Packed ? thread.buffer.take(bytes) : nullptr;
  auto* object = reinterpret_cast<Object*>(memory != nullptr ? memory : take_memory(thread, bytes, placement));
  object->class_word = reinterpret_cast<uintptr_t>(&klass);
  return object;
}

Array* place_array(Thread& thread, Class& array_class, int32_t length, Placement placement) {
  auto* array = static_cast<Array*>(allocate(thread, array_class, array_size(array_class, length), placement));
  array->length = length;
  return array;
}

Array* allocate_on_request(Thread& thread, Class& array_class, int32_t length) {
  Array* const array = place_array(thread, array_class, length, Placement::Paged);
  PagedArray::of(array)->is_paged_on_request = true;
  return array;
}

// With its header, but not rounded up.
size_t smallest_paged(const Class& array_class) {
  if (array_class.element_type == Type::Reference) return BlockSpace::kLargeObjectSize;
  return heap->smallest_paged.load(std::memory_order_relaxed);
}

[[noreturn]] void throw_bad_length(Thread& thread, int32_t length) {
  if (length < 0) throw_new(thread, "java/lang/NegativeArraySizeException", std::to_string(length));
  throw_out_of_memory(thread, "Requested array size exceeds VM limit");
}

Array* allocate_levels(Thread& thread, Class& array_class, std::span<const int32_t> lengths) {
  Array* array = allocate_array(thread, array_class, lengths[0]);
  for (int32_t i = 0; lengths.size() > 1 && i < array->length; ++i) {
    Array* row = allocate_levels(thread, *array_class.component, lengths.subspan(1));
    store_reference(array->data<Object*>()[i], row);
  }
  return array;
}

// Gives the tables that are `depth` levels down their rows, in order.
void fill_tables(Array* table, size_t depth, const std::function<Array*()>& next_row) {
  for (Object* const& element : table->elements<Object*>()) {
    depth > 0 ? fill_tables(static_cast<Array*>(element), depth - 1, next_row) : store_reference(element, next_row());
  }
}

// Null if the rows are not for a slab. Where there is no room for one, ordinary rows may still fit.
Array* allocate_with_slab(Thread& thread, Class& array_class, std::span<const int32_t> lengths) {
  const std::span tables = lengths.first(lengths.size() - 1);
  const int32_t length = lengths.back();
  Class* row_class = &array_class;
  int64_t rows = 1;
  for (const int32_t count : tables) {
    row_class = row_class->component;
    rows = std::min(rows * count, int64_t{INT32_MAX} + 1);
  }
  if (row_class->element_type == Type::Reference || static_cast<uint32_t>(length) > kLongestArray) return nullptr;
  const std::optional<RowLayout> layout = SlabSpace::layout_for(rows, int64_t{length} << row_class->element_shift);
  if (!layout) return nullptr;
  if (const std::scoped_lock lock(heap->mutex); heap->slabs.is_full()) return nullptr;

  Array* const array = allocate_levels(thread, array_class, tables);
  RowSlab* const slab = take_slab(thread, *layout, *row_class, length);
  int64_t index = 0;
  fill_tables(array, tables.size() - 1, [&] {
    if (slab == nullptr) return allocate_array(thread, *row_class, length);
    Array* const row = slab->row(index++);
    row->class_word = reinterpret_cast<uintptr_t>(row_class);
    row->length = length;
    return row;
  });
  return array;
}

}  // namespace

Object* allocate_object(Thread& thread, Class& klass) {
  Object* object = allocate(thread, klass, klass.allocation_size(), Placement::Packed);
  if (klass.has_finalizer) hooks.register_finalizer(thread, object);
  return object;
}

Object* allocate_beyond_limit(Thread& thread, Class& klass, int32_t length) {
  if (klass.is_array()) return place_array(thread, klass, length, Placement::BeyondLimit);
  return allocate(thread, klass, klass.allocation_size(), Placement::BeyondLimit);
}

Array* allocate_array(Thread& thread, Class& array_class, int32_t length) {
  if (static_cast<uint32_t>(length) > kLongestArray) throw_bad_length(thread, length);
  const size_t bytes = sizeof(Array) + (static_cast<size_t>(length) << array_class.element_shift);
  if (bytes > kBlockSize / 2 && pages_arrays && array_class.element_type != Type::Reference) {
    return allocate_on_request(thread, array_class, length);
  }
  if (bytes >= smallest_paged(array_class)) return place_array(thread, array_class, length, Placement::Paged);
  return place_array(thread, array_class, length,
                     bytes >= kSmallestColouredArray ? Placement::Coloured : Placement::Packed);
}

uint32_t inline_array_limit(const Class& array_class) {
  return (std::min(kSmallestColouredArray, smallest_paged(array_class)) - sizeof(Array)) >> array_class.element_shift;
}

Array* allocate_paged_array(Thread& thread, Class& array_class, int32_t length) {
  if (length == 0 || static_cast<uint32_t>(length) > kLongestArray) return allocate_array(thread, array_class, length);
  return allocate_on_request(thread, array_class, length);
}

void page_arrays_in_this_thread() { pages_arrays = true; }

Array* allocate_multi_array(Thread& thread, Class& array_class, std::span<const int32_t> lengths) {
  for (const int32_t length : lengths) {
    if (length < 0) throw_bad_length(thread, length);
  }
  Array* const array = allocate_with_slab(thread, array_class, lengths);
  return array != nullptr ? array : allocate_levels(thread, array_class, lengths);
}

Object* clone_object(Thread& thread, Object* original) {
  Class& klass = original->klass();
  Object* copy = klass.is_array() ? allocate_array(thread, klass, static_cast<Array*>(original)->length)
                                  : allocate_object(thread, klass);
  const size_t bytes = size_in_bytes(original);
  if (!klass.has_finalizer) {
    std::memcpy(&copy->at<std::byte>(sizeof(Object)), &original->at<std::byte>(sizeof(Object)), bytes - sizeof(Object));
    return copy;
  }
  // Registering a finalizer may have collected, and made the copy old. A marker may then be reading it.
  for (size_t offset = sizeof(Object); offset < bytes; offset += kGranule) {
    store_reference(copy->at<Object*>(offset), original->at<Object*>(offset));
  }
  return copy;
}

}  // namespace craton::vm
