#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace craton::ir {

// Bool is only ever made by Compare or Const, and used by Select and Branch. Java's narrow types are Int.
enum class Type : uint8_t { Void, Bool, Int, Long, Float, Double, Ref };

constexpr bool is_integer(Type type) { return type == Type::Int || type == Type::Long; }
constexpr bool is_floating(Type type) { return type == Type::Float || type == Type::Double; }
constexpr bool is_wide(Type type) { return type == Type::Long || type == Type::Double; }

// The other type of number with as many bits.
constexpr Type counterpart(Type number) {
  if (is_wide(number)) return number == Type::Long ? Type::Double : Type::Long;
  return number == Type::Int ? Type::Float : Type::Int;
}

// Integers compare signed. With a NaN, Ne is true and the others are false.
enum class Condition : uint8_t { Eq, Ne, Lt, Ge, Gt, Le };

// The opposite, for integers and references.
constexpr Condition negated(Condition condition) { return static_cast<Condition>(static_cast<int>(condition) ^ 1); }

// Whether a loop that goes on while `counter <condition> bound` has to count up to end.
constexpr bool ascends(Condition condition) { return condition == Condition::Lt || condition == Condition::Le; }
constexpr bool is_inclusive(Condition condition) { return condition == Condition::Le || condition == Condition::Ge; }

// The same question with its operands exchanged.
constexpr Condition mirrored(Condition condition) {
  using enum Condition;
  constexpr Condition kMirrors[] = {Eq, Ne, Gt, Le, Lt, Ge};
  return kMirrors[static_cast<size_t>(condition)];
}

enum class Effect : uint8_t {
  Pure,     // A total function of its operands: it may be moved, shared or dropped.
  Pinned,   // Its place gives it its meaning; dropped if unused.
  Reads,    // Reads the heap; dropped if unused.
  Writes,   // Writes an array element.
  Throws,   // Does nothing, or throws; a second one on the same operands is redundant.
  Records,  // Keeps its operands for the interpreter.
  Runtime,  // May read, write and throw anything.
  Ends,     // The last instruction of a block.
};

// What Inst::immediate holds.
enum class Immediate : uint8_t { None, Bits, Index, Condition, Element };

// X(name, text, operands or -1 for any number, effect, immediate)
// Arithmetic is Java's for the instruction's type: integers wrap, shifts take their Int count modulo the width,
// and Min, Max, Abs, Sqrt, Fma, Floor, Ceil and Rint are Math's.
// clang-format off
#define CRATON_IR_OPS(X)                                                                                            \
  X(Const, "const", 0, Pure, Bits)                /* See ir/core/constant.hpp. */                                        \
  X(Param, "param", 0, Pure, Index)               /* In a method, the index is the slot that it arrives in. */      \
  X(Phi, "phi", -1, Pinned, None)                 /* One operand for each predecessor, in order. */                 \
  X(Add, "add", 2, Pure, None)                                                                                      \
  X(Sub, "sub", 2, Pure, None)                                                                                      \
  X(Mul, "mul", 2, Pure, None)                                                                                      \
  X(Div, "div", 2, Pure, None)                    /* By integer zero: any value, and no trap. */                    \
  X(Rem, "rem", 2, Pure, None)                    /* Likewise. */                                                   \
  X(Neg, "neg", 1, Pure, None)                                                                                      \
  X(Shl, "shl", 2, Pure, None)                                                                                      \
  X(Shr, "shr", 2, Pure, None)                                                                                      \
  X(Ushr, "ushr", 2, Pure, None)                                                                                    \
  X(And, "and", 2, Pure, None)                                                                                      \
  X(Or, "or", 2, Pure, None)                                                                                        \
  X(Xor, "xor", 2, Pure, None)                                                                                      \
  X(Min, "min", 2, Pure, None)                                                                                      \
  X(Max, "max", 2, Pure, None)                                                                                      \
  X(Abs, "abs", 1, Pure, None)                                                                                      \
  X(Sqrt, "sqrt", 1, Pure, None)                  /* Float or Double. */                                            \
  X(Fma, "fma", 3, Pure, None)                                                                                      \
  X(Floor, "floor", 1, Pure, None)                /* Double only, as are Ceil and Rint. */                          \
  X(Ceil, "ceil", 1, Pure, None)                                                                                    \
  X(Rint, "rint", 1, Pure, None)                                                                                    \
  X(MulHigh, "mul_high", 2, Pure, None)           /* Long only: the upper half of the signed product. */            \
  X(Reverse, "reverse", 1, Pure, None)            /* The bits of an Int or a Long, in the opposite order. */        \
  X(BitCount, "bit_count", 1, Pure, None)         /* Of an Int or a Long, as an Int. */                             \
  X(LeadingZeros, "leading_zeros", 1, Pure, None) /* Likewise. */                                                   \
  X(Bitcast, "bitcast", 1, Pure, None)            /* Between Int and Float, or Long and Double. */                  \
  X(Convert, "convert", 1, Pure, None)            /* Java's cast between two of Int, Long, Float and Double. */     \
  X(Narrow, "narrow", 1, Pure, Element)           /* An Int cast to byte, char or short, and widened again. */      \
  X(Compare, "compare", 2, Pure, Condition)                                                                         \
  X(Select, "select", 3, Pure, None)              /* condition, if true, if false */                                \
  X(Length, "length", 1, Pure, None)              /* Of an array; 0 for null. */                                    \
  X(Load, "load", 2, Reads, Element)              /* array, index. Unchecked; widens a narrow element. */           \
  X(Store, "store", 3, Writes, Element)           /* array, index, value. Unchecked; keeps the value's low bits. */ \
  X(CheckNull, "check_null", 1, Throws, None)                                                                       \
  X(CheckBounds, "check_bounds", 2, Throws, None) /* index, length: throws unless index < length, unsigned. */      \
  X(CheckZero, "check_zero", 1, Throws, None)     /* Throws if its Int or Long operand is zero. */                  \
  X(NewArray, "new_array", 1, Runtime, Element)   /* Of primitives. */                                              \
  X(Bytecode, "bytecode", -1, Runtime, None)      /* The field, call, object or monitor instruction at its bci. */  \
  X(Caught, "caught", 0, Pinned, None)            /* The exception that a handler starts with. */                   \
  X(State, "state", -1, Records, None)            /* The frame at a loop header by slot; kNoValue where dead. */    \
  X(Array, "array", 0, Pure, Index)               /* In a kernel, as are all down to Barrier: an array argument. */ \
  X(Update, "update", 3, Writes, Element)         /* array, index, value. Folds it in, by the array's operator. */  \
  X(Require, "require", 1, Throws, None)          /* The point faults if the Int flag is zero. */                   \
  X(ExitUnless, "exit_unless", 1, Throws, None)   /* The point ends the loop early if the Int flag is zero. */      \
  X(GridIndex, "grid_index", 0, Pure, Index)      /* The Int iteration, from 0, of a dimension. */                  \
  X(GridEnd, "grid_end", 0, Pure, Index)          /* The iteration before which this run of a dimension ends. */    \
  X(TileStart, "tile_start", 0, Pure, Index)      /* A dimension's first iteration in the tile of a GPU's block. */ \
  X(CopyIndex, "copy_index", 0, Pure, Index)      /* Which copy along a dimension this will be, once jammed. */     \
  X(ThreadIndex, "thread_index", 0, Pure, None)   /* In its block. */                                               \
  X(Setting, "setting", 0, Pure, Index)           /* An Int that comes with the geometry of a launch. */            \
  X(Accumulator, "accumulator", 0, Pure, Index)   /* A reduction's value before this grid point. */                 \
  X(Predicated, "predicated", 2, Pure, None)      /* condition, array. If false, an access to it is not made. */    \
  X(AddressOf, "address_of", 0, Pure, Index)      /* Of element 0 of an array argument, as a Long. */               \
  X(LoadAt, "load_at", 2, Reads, Element)         /* array, the Long address of one of its elements */              \
  X(StoreAt, "store_at", 3, Writes, Element)      /* array, address, value */                                       \
  X(UpdateAt, "update_at", 3, Writes, Element)    /* Likewise. */                                                   \
  X(Barrier, "barrier", 0, Runtime, None)         /* Waits for all the threads of the block. */                     \
  X(Jump, "jump", 0, Ends, None)                                                                                    \
  X(Branch, "branch", 1, Ends, None)              /* Successors: if true, if false. */                              \
  X(Switch, "switch", 1, Ends, None)              /* Successors: the default, then the cases at its bci. */         \
  X(Try, "try", 0, Ends, None)                    /* Successors: a block, then the handlers that it may reach. */   \
  X(Return, "return", -1, Ends, None)                                                                               \
  X(Throw, "throw", 1, Ends, None)
// clang-format on

enum class Op : uint8_t {
#define X(name, ...) name,
  CRATON_IR_OPS(X)
#undef X
};

struct OpInfo {
  std::string_view text;
  int8_t operands;
  Effect effect;
  Immediate immediate;
};

inline constexpr OpInfo kOps[] = {
#define X(name, text, operands, effect, immediate) {text, operands, Effect::effect, Immediate::immediate},
    CRATON_IR_OPS(X)
#undef X
};

constexpr const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }

// What ir::evaluate computes from its operands alone.
constexpr bool is_arithmetic(Op op) { return op >= Op::Add && op <= Op::Select; }
// What a kernel's target supplies, and may differ from point to point or from launch to launch.
constexpr bool is_builtin(Op op) { return op >= Op::GridIndex && op <= Op::Accumulator; }
constexpr bool checks_nonzero(Op op) { return op == Op::CheckZero || op == Op::Require || op == Op::ExitUnless; }

// Of an array's element.
constexpr bool is_load(Op op) { return op == Op::Load || op == Op::LoadAt; }
constexpr bool is_update(Op op) { return op == Op::Update || op == Op::UpdateAt; }
constexpr bool is_store(Op op) { return op == Op::Store || op == Op::StoreAt || is_update(op); }
constexpr bool is_access(Op op) { return is_load(op) || is_store(op); }

}  // namespace craton::ir
