#pragma once

#include <cstddef>

#include "vm/runtime/object.hpp"

namespace craton::offload {

// The header of a primitive array without a class, whose elements lie somewhere else.
struct MemoryRange : vm::Array {
  MemoryRange(std::byte* first, int32_t elements) : vm::Array{{0, 0}, elements, kMark}, first(first) {}

  // Null for any other array.
  static const MemoryRange* of(uint64_t reference) {
    const auto* const array = reinterpret_cast<const vm::Array*>(reference);
    return array != nullptr && array->class_word == 0 && array->padding == kMark
               ? static_cast<const MemoryRange*>(array)
               : nullptr;
  }

  static constexpr uint32_t kMark = 1;

  std::byte* const first;
};

}  // namespace craton::offload
