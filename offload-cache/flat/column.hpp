#pragma once

#include <memory>

#include "classfile/descriptor.hpp"
#include "vm/runtime/object.hpp"

namespace craton::offload {

struct ColumnDeleter {
  void operator()(vm::Array* column) const;
};

// Memory outside the heap with the shape of a primitive Java array, but no class.
using Column = std::unique_ptr<vm::Array, ColumnDeleter>;

// Its elements are undefined. Null if it would be too long, or there is no memory.
Column make_column(classfile::Type element, int64_t length);

}  // namespace craton::offload
