#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "vm/heap/cards.hpp"
#include "vm/runtime/object.hpp"

namespace craton::vm {

// Something for a marker to scan, in one word: a marked object, some elements of an array, or some dirty cards.
class Task {
 public:
  static constexpr size_t kMostElements = size_t{1} << 15;

  Task() = default;
  static Task of_object(Object* object) { return {object, 0}; }
  // At least one, and at most kMostElements.
  static Task of_elements(std::span<Object* const> elements) { return {elements.data(), elements.size()}; }
  // Whole ones, in one block.
  static Task of_cards(std::span<std::byte> cards) { return {cards.data(), kMostElements + cards.size() / kCardSize}; }

  bool is_object() const { return count() == 0; }
  bool is_cards() const { return count() > kMostElements; }

  template <typename T>
  T* address() const {
    return reinterpret_cast<T*>(bits_ >> kCountBits);
  }
  std::span<Object* const> elements() const { return {address<Object*>(), count()}; }
  std::span<std::byte> cards() const { return {address<std::byte>(), (count() - kMostElements) * kCardSize}; }

 private:
  static constexpr int kCountBits = 16;

  Task(const void* address, size_t count) : bits_(reinterpret_cast<uintptr_t>(address) << kCountBits | count) {}
  size_t count() const { return static_cast<uint16_t>(bits_); }

  uint64_t bits_ = 0;
};

}  // namespace craton::vm
