#pragma once

#include <new>

#include "classfile/descriptor.hpp"
#include "offload-cache/kernels/scratch_block.hpp"
#include "vm/runtime/object.hpp"

namespace craton::offload {

// Memory outside the heap with the shape of a primitive Java array, but no class.
class Column {
 public:
  // The objects whose elements or field it would be a copy of, for a kernel that goes to them instead.
  struct Table {
    vm::Object* const* members;
    int64_t offset;  // Of the data in each.
  };
  static Table& table_of(uint64_t reference) { return reinterpret_cast<Table*>(reference)[-1]; }

  Column() = default;
  // Its elements are undefined. It is empty if it would be too long, or there is no memory.
  Column(classfile::Type element, int64_t length) {
    const size_t bytes = length * classfile::size_of(element);
    if (length > INT32_MAX || bytes > size_t{1} << 31) return;
    block_ = ScratchBlock(kElementsAt + bytes);
    if (*this) (new (get()) vm::Array{})->length = static_cast<int32_t>(length);
  }

  explicit operator bool() const { return block_.data() != nullptr; }
  vm::Array* get() const { return reinterpret_cast<vm::Array*>(block_.data() + kElementsAt - sizeof(vm::Array)); }
  vm::Array* operator->() const { return get(); }

  void stand_for(Table table) const { table_of(reinterpret_cast<uint64_t>(get())) = table; }

  // Its elements become undefined, and take no memory until they are written again.
  void discard() const { block_.discard_from(kElementsAt); }

 private:
  static constexpr size_t kElementsAt = ScratchBlock::kAlignment;

  ScratchBlock block_;
};

}  // namespace craton::offload
