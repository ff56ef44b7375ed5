#pragma once

#include <cstddef>
#include <new>

namespace craton::vm {

// Memory that is never freed, at an address that fits half an object header. Throws std::bad_alloc.
void* allocate_low(size_t bytes);

template <typename T>
T& new_low() {
  return *new (allocate_low(sizeof(T))) T;
}

}  // namespace craton::vm
