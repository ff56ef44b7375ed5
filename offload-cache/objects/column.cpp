#include "offload-cache/objects/column.hpp"

#include <new>

namespace craton::offload {

Column::Column(classfile::Type element, int64_t length) {
  constexpr size_t kMostBytes = size_t{1} << 31;
  const size_t bytes = length * classfile::size_of(element);
  if (length > INT32_MAX || bytes > kMostBytes) return;
  block_ = ScratchBlock(kElementsAt + bytes);
  if (*this) (new (get()) vm::Array{})->length = static_cast<int32_t>(length);
}

}  // namespace craton::offload
