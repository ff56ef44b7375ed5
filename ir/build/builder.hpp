#pragma once

#include <optional>

#include "classfile/class_file.hpp"
#include "ir/core/function.hpp"
#include "support/result.hpp"

namespace craton::ir {

// Translates a method that has code, and verifies the result. Nothing is optimised: every value that a loop takes
// from outside is a constant or an operand of its header's State, and a block's terminator has the bci of its last
// bytecode. The error completes "The method cannot be translated: ...".
Result<Function> build_function(const classfile::ClassFile& owner, const classfile::MethodInfo& method);

// The same, for code that must be able to hand its frame to the interpreter:
// - Every block of bytecode starts with a State, and there is a StateAfter straight after each
//   store, call and monitor instruction, and just before a Throw.
// - A handler takes its exception with a Caught of its own, before its State.
// With `loop_bci`, control starts at that jump target, and every live slot there is a Param.
Result<Function> build_resumable_function(const classfile::ClassFile& owner, const classfile::MethodInfo& method,
                                          std::optional<uint32_t> loop_bci = std::nullopt);

// The bci of a block's first instruction. In a resumable function, that is where the block starts.
inline uint32_t start_of(const Function& fn, BlockId block) { return fn[fn.blocks[block].insts[0]].position.bci; }

}  // namespace craton::ir
