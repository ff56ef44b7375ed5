#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "vm/runtime/object.hpp"

namespace craton::vm {

class Thread;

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

  // For good. False if it has a keeper already.
  bool entrust(PageKeeper* keeper) {
    PageKeeper* none = nullptr;
    return keeper_.compare_exchange_strong(none, keeper);
  }
  PageKeeper* keeper() const { return keeper_; }

  // A system call on a protected page fails where an instruction would fault, so native code that is handed the
  // elements has them pinned. A keeper asks after `entrust`, and leaves a pinned array open.
  void pin();
  void unpin();
  bool is_pinned() const { return pins_ > 0; }

  void unmap();

  // For the offload hook: the time that it has lost so far by leaving the elements where they are.
  std::atomic<float> regret = 0;
  // The program has made it to be kept on a device, whatever its size.
  bool is_for_device = false;

 private:
  const size_t mapped_bytes_;
  std::atomic<PageKeeper*> keeper_ = nullptr;
  std::atomic<int32_t> pins_ = 0;
};

// From now on a primitive array is paged if its elements take this many bytes. Large ones always are.
void set_smallest_paged_array(size_t bytes);
size_t smallest_paged_array();  // With its header.

// A primitive array that is paged and `is_for_device`, unless it is empty. Otherwise as allocate_array.
Array* allocate_for_device(Thread& thread, Class& array_class, int32_t length);
// From now on the same holds for the calling thread's primitive arrays that are too large for a cell.
void favour_device_in_this_thread();

}  // namespace craton::vm
