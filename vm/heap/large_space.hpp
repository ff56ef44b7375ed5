#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "vm/runtime/object.hpp"

namespace craton::vm {

// Large arrays, each in a mapping of its own. The elements start on a page, so that they can be protected, remapped
// or backed by huge pages apart from the header, which ends the page before. That page starts with a PagedArray.
// Locking is as for BlockSpace.
//
// Zeroing memory costs far less than faulting it in, so the mapping of a dead array is a *spare* until the next
// collection.
class LargeSpace {
 public:
  struct Taken {
    std::byte* memory = nullptr;  // Null if the system refuses.
    bool is_zeroed = false;       // The header always is.
  };

  LargeSpace();

  static size_t footprint(size_t bytes);
  static std::span<std::byte> pages_of(Array* array);
  size_t committed() const { return committed_; }
  size_t spare_bytes() const { return spare_bytes_; }

  Taken take(size_t bytes);

  // The array that an arbitrary address points into, or null.
  Object* find(const void* address) const;
  void for_each_marked_array_of_references(const std::function<void(Array*)>& visit) const;

  static bool is_marked(Object* object) { return mark_of(object).load(std::memory_order_relaxed); }
  // Whether it was unmarked.
  static bool mark(Object* object) {
    return !is_marked(object) && !mark_of(object).exchange(true, std::memory_order_relaxed);
  }

  // As BlockSpace's.
  static bool is_traced(Object* object) { return trace_of(object).load(std::memory_order_relaxed); }
  static bool trace(Object* object);
  void keep_traced_marks();
  void forget_marks();
  // Frees what is unmarked, and keeps at most that many bytes of it as spares.
  void sweep(size_t most_spare_bytes);
  void release_spares(size_t kept_bytes);

 private:
  static std::atomic_ref<bool> mark_of(Object* object) { return std::atomic_ref(reinterpret_cast<bool*>(object)[-1]); }
  static std::atomic_ref<bool> trace_of(Object* object) { return std::atomic_ref(reinterpret_cast<bool*>(object)[-2]); }
  std::byte* take_spare(size_t size);

  std::map<std::byte*, size_t, std::less<>> mappings_;
  std::vector<std::span<std::byte>> spares_;
  size_t committed_ = 0;
  size_t spare_bytes_ = 0;
};

}  // namespace craton::vm
