#pragma once

#include <map>
#include <utility>

#include "vm/runtime/object.hpp"

namespace craton::vm {

// Large arrays, each in a mapping of its own. The elements start on a page, so that they can be protected, remapped
// or backed by huge pages apart from the header, which ends the page before. That page starts with a PagedArray.
// Locking is as for BlockSpace.
class LargeSpace {
 public:
  static size_t footprint(size_t bytes);
  size_t committed() const { return committed_; }

  // Zeroed; null if the system refuses.
  std::byte* take(size_t bytes);

  // The array that an arbitrary address points into, or null.
  Object* find(const void* address) const;

  static bool is_marked(Object* object) { return mark_of(object); }
  // Whether it was unmarked.
  static bool mark(Object* object) { return !std::exchange(mark_of(object), true); }

  void forget_marks();
  // Unmaps what is unmarked.
  void finish_collection();

 private:
  static bool& mark_of(Object* object) { return reinterpret_cast<bool*>(object)[-1]; }

  std::map<std::byte*, size_t, std::less<>> mappings_;
  size_t committed_ = 0;
};

}  // namespace craton::vm
