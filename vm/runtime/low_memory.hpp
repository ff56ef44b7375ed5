#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace craton::vm {

// Memory at an address that fits half an object header. Throws std::bad_alloc.
void* allocate_low(size_t bytes);
// It is kept for the next allocation of that size.
void free_low(void* memory, size_t bytes);

template <typename T>
T& new_low() {
  return *new (allocate_low(sizeof(T))) T;
}

template <typename T>
void delete_low(T& record) {
  std::destroy_at(&record);
  free_low(&record, sizeof(T));
}

}  // namespace craton::vm
