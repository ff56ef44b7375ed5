#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "vm/runtime/object.hpp"

namespace craton::vm {

// Takes charge of one array's pages. It may protect them, so long as it answers the faults.
class PageKeeper {
 public:
  virtual ~PageKeeper() = default;

  // Makes every page readable and writable. It may wait, so it is never called as Java code.
  virtual void open_pages() = 0;
  // The array has died, and the keeper must unmap it in its own time. The world is stopped, so it must not wait.
  virtual void inherit_pages() = 0;
};

// The start of the mapping of an array that has one to itself.
class PagedArray {
 public:
  explicit PagedArray(size_t mapped_bytes) : mapped_bytes_(mapped_bytes) {}

  // Null unless it is such an array, of primitives. It may be null, or something outside the heap that has no class.
  static PagedArray* of(Array* array);
  // `elements` are those of a live array.
  static PagedArray* with_elements(void* elements) { return of(static_cast<Array*>(elements) - 1); }

  // The elements, up to the end of their last page.
  std::span<std::byte> pages();

  void entrust(PageKeeper* keeper) { keeper_ = keeper; }  // Once, and for good.
  PageKeeper* keeper() const { return keeper_; }

  // A system call on a protected page fails where an instruction would fault, so native code that is handed the
  // elements has them pinned. A keeper asks after `entrust`, and leaves a pinned array open.
  void pin();
  void unpin();
  bool is_pinned() const { return pins_ > 0; }

  void unmap();

  // For the offload hook: the time that it has lost so far by leaving the elements where they are.
  std::atomic<float> regret = 0;

 private:
  const size_t mapped_bytes_;
  std::atomic<PageKeeper*> keeper_ = nullptr;
  std::atomic<int32_t> pins_ = 0;
};

// From now on a primitive array is paged if its elements take this many bytes. Large ones always are.
void set_smallest_paged_array(size_t bytes);
size_t smallest_paged_array();  // With its header.

}  // namespace craton::vm
