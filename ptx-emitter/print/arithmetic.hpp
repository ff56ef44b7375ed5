#pragma once

#include <span>

#include "ir/core/constant.hpp"
#include "ptx-emitter/print/assembler.hpp"

// Java's arithmetic in PTX, around two faults of ptxas:
// - For sm_90 it fuses two signed 32-bit min or max instructions, and loses the negation of an operand. It finds those
//   instructions in a setp and a selp too. So such comparisons are made unsigned, on operands with the sign flipped.
// - It takes the result of abs.s32 and abs.s64 never to be negative. So neither is used.
namespace craton::ptx {

// Any Pure op that has operands, except Length.
Operand emit_operation(Assembler& out, const ir::Operation& operation, std::span<const Operand> operands);

// A comparison of Ints in which ptxas cannot find a min or a max.
Operand emit_opaque_compare(Assembler& out, ir::Condition condition, const Operand& left, const Operand& right);

}  // namespace craton::ptx
