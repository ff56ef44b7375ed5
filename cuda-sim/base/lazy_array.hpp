#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace craton::sim {

// A zeroed array of plain data. A large one costs only the pages that are touched, and may exceed the host's memory.
template <class T>
class LazyArray {
 public:
  LazyArray() = default;

  explicit LazyArray(size_t count) {
    size_t bytes = (count + 1) * sizeof(T);
    bool is_mapped = bytes >= kMappedBytes;
    void* items = is_mapped ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kMapFlags, -1, 0) : std::calloc(1, bytes);
    if (items == nullptr || items == MAP_FAILED) throw std::bad_alloc();
    items_ = {static_cast<T*>(items), Release{is_mapped ? bytes : 0}};
  }

  explicit operator bool() const { return items_ != nullptr; }
  T* data() const { return items_.get(); }
  T& operator[](size_t index) const { return items_.get()[index]; }

 private:
  static constexpr size_t kMappedBytes = size_t{16} << 20;
  static constexpr int kMapFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

  struct Release {
    size_t mapped_bytes;
    void operator()(T* items) const { mapped_bytes == 0 ? std::free(items) : void(munmap(items, mapped_bytes)); }
  };
  std::unique_ptr<T, Release> items_;
};

}  // namespace craton::sim
