#pragma once

#include "vm/runtime/class.hpp"

// Java parses annotations late, against the one pool that it sees of a class, so an index there must mean the same for
// good. That pool is the first edition's, followed by what the annotations of later editions have needed.
namespace craton::vm::jdk {

size_t size_of_reflected_pool(const Class& klass);
// The index is below that size.
PoolEntry entry_of_reflected_pool(const Class& klass, size_t index);
// 0, which is unusable, if the pool is full.
uint16_t index_in_reflected_pool(PoolEntry entry);

}  // namespace craton::vm::jdk
