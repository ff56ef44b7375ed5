#pragma once

#include <optional>
#include <span>

#include "classfile/constant_pool.hpp"
#include "ir/core/function.hpp"

namespace craton::ir {

// If `method` is a static method of Math, StrictMath, Integer, Long, Float or Double that the IR can express, appends
// straight-line code for it to `block`, and returns the result. There is one argument for each parameter.
// The result has the bits that the VM's own call gives, but for a NaN's payload. Where the method throws, or the code
// cannot give the answer, a CheckZero fails.
std::optional<ValueId> emit_library_call(Function& fn, BlockId block, const classfile::MemberRef& method,
                                         std::span<const ValueId> arguments, uint32_t bci);

}  // namespace craton::ir
