#include "vm/reflection/constants.hpp"

#include <mutex>

#include "classfile/comparison.hpp"

namespace craton::vm::jdk {
namespace {

std::mutex mutex;  // For every class's `later_constants`.

PoolEntry entry_at(const Class& klass, size_t index) {
  if (index >= klass.pool().size()) return klass.later_constants[index - klass.pool().size()];
  return {&klass.first_edition, static_cast<uint16_t>(index)};
}

}  // namespace

size_t size_of_reflected_pool(const Class& klass) {
  const std::scoped_lock lock(mutex);
  return klass.pool().size() + klass.later_constants.size();
}

PoolEntry entry_of_reflected_pool(const Class& klass, size_t index) {
  const std::scoped_lock lock(mutex);
  return entry_at(klass, index);
}

uint16_t index_in_reflected_pool(PoolEntry entry) {
  Class& klass = *entry.edition->holder;
  const std::scoped_lock lock(mutex);
  const size_t size = klass.pool().size() + klass.later_constants.size();
  for (size_t index = 0; index < size; ++index) {
    const PoolEntry known = entry_at(klass, index);
    if (classfile::is_same_constant(*known.edition->file, known.index, *entry.edition->file, entry.index)) return index;
  }
  if (size > UINT16_MAX) return 0;
  klass.later_constants.push_back(entry);
  return size;
}

}  // namespace craton::vm::jdk
