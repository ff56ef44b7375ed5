#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace craton::ir {

// Java's narrow types, boolean too, are Int. A Bool is the answer to a question that the IR asks.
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
  Writes,   // Writes an array element or a field.
  Throws,   // A check: it does nothing, or fails. A second one on the same operands is redundant.
  Stays,    // It is neither moved nor dropped, but changes nothing that other instructions read.
  Runtime,  // May read, write and throw anything.
  Ends,     // The last instruction of a block.
};

// What Inst::immediate holds.
enum class Immediate : uint8_t {
  None,
  Bits,
  Index,
  Condition,
  Element,
  Pool,    // An index in the constant pool of the method's class.
  Symbol,  // An index in Function::symbols.
  Skew,    // A double's bits: how much more often a condition is true than false, or 0 if that is not known.
};

// X(name, text, operands or -1 for any number, effect, immediate)
// Arithmetic is Java's for the instruction's type: integers wrap, shifts take their Int count modulo the width,
// and Min, Max, Abs, Sqrt, Fma, Floor, Ceil and Rint are Math's.
// clang-format off
#define CRATON_IR_OPS(X)                                                                                               \
  X(Const, "const", 0, Pure, Bits)                /* See ir/core/constant.hpp. */                                      \
  X(Param, "param", 0, Pure, Index)               /* In a method, the index is the slot that it arrives in. */         \
  X(Phi, "phi", -1, Pinned, None)                 /* One operand for each predecessor, in order. */                    \
  X(Add, "add", 2, Pure, None)                                                                                         \
  X(Sub, "sub", 2, Pure, None)                                                                                         \
  X(Mul, "mul", 2, Pure, None)                                                                                         \
  X(Div, "div", 2, Pure, None)                    /* By integer zero: any value, and no trap. */                       \
  X(Rem, "rem", 2, Pure, None)                    /* Likewise. */                                                      \
  X(Neg, "neg", 1, Pure, None)                                                                                         \
  X(Shl, "shl", 2, Pure, None)                                                                                         \
  X(Shr, "shr", 2, Pure, None)                                                                                         \
  X(Ushr, "ushr", 2, Pure, None)                                                                                       \
  X(And, "and", 2, Pure, None)                                                                                         \
  X(Or, "or", 2, Pure, None)                                                                                           \
  X(Xor, "xor", 2, Pure, None)                                                                                         \
  X(Min, "min", 2, Pure, None)                                                                                         \
  X(Max, "max", 2, Pure, None)                                                                                         \
  X(Abs, "abs", 1, Pure, None)                                                                                         \
  X(Sqrt, "sqrt", 1, Pure, None)                  /* Float or Double. */                                               \
  X(Fma, "fma", 3, Pure, None)                                                                                         \
  X(Floor, "floor", 1, Pure, None)                /* Double only, as are Ceil and Rint. */                             \
  X(Ceil, "ceil", 1, Pure, None)                                                                                       \
  X(Rint, "rint", 1, Pure, None)                                                                                       \
  X(MulHigh, "mul_high", 2, Pure, None)           /* Long only: the upper half of the signed product. */               \
  X(Reverse, "reverse", 1, Pure, None)            /* The bits of an Int or a Long, in the opposite order. */           \
  X(BitCount, "bit_count", 1, Pure, None)         /* Of an Int or a Long, as an Int. */                                \
  X(LeadingZeros, "leading_zeros", 1, Pure, None) /* Likewise. */                                                      \
  X(Bitcast, "bitcast", 1, Pure, None)            /* Between Int and Float, or Long and Double. */                     \
  X(Convert, "convert", 1, Pure, None)            /* Java's cast between two of Int, Long, Float and Double. */        \
  X(Narrow, "narrow", 1, Pure, Element)           /* An Int cast to byte, char or short, and widened again. */         \
  X(Compare, "compare", 2, Pure, Condition)                                                                            \
  X(Select, "select", 3, Pure, None)              /* condition, if true, if false */                                   \
  X(Length, "length", 1, Pure, None)              /* Of an array; 0 for null. */                                       \
  X(Load, "load", 2, Reads, Element)              /* array, index. Unchecked; widens a narrow element. */              \
  X(Store, "store", 3, Writes, Element)           /* array, index, value. Unchecked; keeps the value's low bits. */    \
  X(CheckNull, "check_null", 1, Throws, None)                                                                          \
  X(CheckBounds, "check_bounds", 2, Throws, None) /* index, length: throws unless index < length, unsigned. */         \
  X(CheckZero, "check_zero", 1, Throws, None)     /* Throws if its Int or Long operand is zero. */                     \
  X(Unknown, "unknown", 2, Pure, None)            /* Some function of its operands, in code that never runs. */        \
  /* As the bytecodes of these names, with all their linking and checking. The inliner replaces them. */               \
  X(LoadConstant, "load_constant", 0, Runtime, Pool)                                                                   \
  X(GetStatic, "get_static", 0, Runtime, Pool)                                                                         \
  X(PutStatic, "put_static", 1, Runtime, Pool)                                                                         \
  X(GetField, "get_field", 1, Runtime, Pool)                                                                           \
  X(PutField, "put_field", 2, Runtime, Pool)                                                                           \
  X(InvokeVirtual, "invoke_virtual", -1, Runtime, Pool)                                                                \
  X(InvokeSpecial, "invoke_special", -1, Runtime, Pool)                                                                \
  X(InvokeStatic, "invoke_static", -1, Runtime, Pool)                                                                  \
  X(InvokeInterface, "invoke_interface", -1, Runtime, Pool)                                                            \
  X(InvokeDynamic, "invoke_dynamic", -1, Runtime, Pool)                                                                \
  X(New, "new", 0, Runtime, Pool)                                                                                      \
  X(NewArray, "new_array", 1, Runtime, Element)                                                                        \
  X(NewRefArray, "new_ref_array", 1, Runtime, Pool)                                                                    \
  X(NewMultiArray, "new_multi_array", -1, Runtime, Pool)                                                               \
  X(CheckCast, "check_cast", 1, Runtime, Pool)                                                                         \
  X(InstanceOf, "instance_of", 1, Runtime, Pool)                                                                       \
  X(PutElement, "put_element", 3, Runtime, Element)/* A Store that needs the array's class: aastore or bastore. */     \
  X(Lock, "lock", 1, Runtime, None)                                                                                    \
  X(Unlock, "unlock", 1, Runtime, None)                                                                                \
  X(Caught, "caught", 0, Pinned, None)            /* The exception that a handler starts with. */                      \
  X(State, "state", -1, Stays, None)              /* The slots where its block starts; kNoValue where dead. */         \
  X(StateAfter, "state_after", -1, Stays, None)   /* The same once its bytecode has taken effect. */                   \
  /* In a compiled method, where all is linked. An op that fails leaves through Inst::state. */                        \
  X(FrameState, "frame_state", -1, Pinned, Index) /* What the interpreter needs to go on, in the client's list. */     \
  X(FlaggedState, "flagged_state", 1, Pinned, Symbol)/* The same state; leaving through it sets a flag. */             \
  X(Guard, "guard", 1, Throws, Index)             /* Fails unless its Bool equals the index. */                        \
  X(Cast, "cast", 2, Throws, Symbol)              /* object, Bool: a Guard that yields the object, as that class. */   \
  X(Poll, "poll", 0, Stays, Index)                /* Fails if the thread must stop. Numbers its loop's profile. */     \
  X(CheckStack, "check_stack", 0, Stays, None)    /* A poll that also fails if a call would overflow the stack. */     \
  X(Thread, "thread", 0, Pure, None)              /* The address of the VM's record of this thread. */                 \
  X(LoadField, "load_field", 1, Reads, Symbol)    /* Unchecked, as Load is. */                                         \
  X(StoreField, "store_field", 2, Writes, Symbol)                                                                      \
  X(ClassOf, "class_of", 1, Pure, None)           /* The address of the VM's record of the class; null for null. */    \
  X(IsInstance, "is_instance", 2, Pure, Symbol)   /* object, the answer for null */                                    \
  X(CanStore, "can_store", 2, Pinned, None)       /* array, reference */                                               \
  X(BytesEqual, "bytes_equal", 2, Pinned, None)   /* Of two byte arrays. */                                            \
  X(Allocate, "allocate", -1, Runtime, Symbol)    /* An object, or with each dimension's length an array. */           \
  X(Read, "read", 2, Pinned, Symbol)              /* object or null, Long offset. It orders no other access. */        \
  X(ReadOrdered, "read_ordered", 2, Runtime, Symbol)                                                                   \
  X(Write, "write", 3, Runtime, Symbol)                                                                                \
  X(Exchange, "exchange", 3, Runtime, Symbol)     /* These three are atomic, and yield what was there. */              \
  X(FetchAdd, "fetch_add", 3, Runtime, Symbol)                                                                         \
  X(CompareExchange, "compare_exchange", 4, Runtime, Symbol)                                                           \
  X(Fence, "fence", 0, Runtime, Symbol)                                                                                \
  X(KeepAlive, "keep_alive", -1, Stays, None)     /* The collector must find these until here. */                      \
  X(Dispatch, "dispatch", 1, Stays, Symbol)       /* The method that a class has for an interface's. May fail. */      \
  X(Call, "call", -1, Runtime, None)              /* method, arguments */                                              \
  X(Threw, "threw", 1, Pinned, None)              /* Of a Call. */                                                     \
  X(CallPure, "call_pure", 2, Pure, Symbol)       /* A C function of two doubles. */                                   \
  X(CallNative, "call_native", -1, Runtime, Symbol)/* A C function that neither throws nor collects. */                \
  X(Offer, "offer", -1, Runtime, Symbol)          /* Hands a frame's slots to a loop's site. */                        \
  X(Offered, "offered", 1, Pinned, Index)         /* A slot as that Offer has left it. */                              \
  /* In kernels. */                                                                                                    \
  X(Array, "array", 0, Pure, Index)               /* An array argument. */                                             \
  X(Update, "update", 3, Writes, Element)         /* array, index, value. Folds it in, by the array's operator. */     \
  X(Require, "require", 1, Throws, None)          /* The point faults if the Int flag is zero. */                      \
  X(ExitUnless, "exit_unless", 1, Throws, None)   /* The point ends the loop early if the Int flag is zero. */         \
  X(GridIndex, "grid_index", 0, Pure, Index)      /* The Int iteration, from 0, of a dimension. */                     \
  X(GridEnd, "grid_end", 0, Pure, Index)          /* The iteration before which this run of a dimension ends. */       \
  X(TileStart, "tile_start", 0, Pure, Index)      /* A dimension's first iteration in the tile of a GPU's block. */    \
  X(CopyIndex, "copy_index", 0, Pure, Index)      /* Which copy along a dimension this will be, once jammed. */        \
  X(ThreadIndex, "thread_index", 0, Pure, None)   /* In its block. */                                                  \
  X(Setting, "setting", 0, Pure, Index)           /* An Int that comes with the geometry of a launch. */               \
  X(Accumulator, "accumulator", 0, Pure, Index)   /* A reduction's value before this grid point. */                    \
  X(Predicated, "predicated", 2, Pure, None)      /* condition, array. If false, an access to it is not made. */       \
  X(AddressOf, "address_of", 0, Pure, Index)      /* Of element 0 of an array argument, as a Long. */                  \
  X(LoadAt, "load_at", 2, Reads, Element)         /* array, the Long address of one of its elements */                 \
  X(StoreAt, "store_at", 3, Writes, Element)      /* array, address, value */                                          \
  X(UpdateAt, "update_at", 3, Writes, Element)    /* Likewise. */                                                      \
  X(Barrier, "barrier", 0, Runtime, None)         /* Waits for all the threads of the block. */                        \
  X(Jump, "jump", 0, Ends, None)                                                                                       \
  X(Branch, "branch", 1, Ends, Skew)              /* Successors: if true, if false. */                                 \
  X(Switch, "switch", -1, Ends, None)             /* key, constants. Successors: the default, then their cases. */     \
  X(Deoptimize, "deoptimize", 0, Ends, None)                                                                           \
  X(Unwind, "unwind", 0, Ends, None)              /* Leaves the function with the thread's pending exception. */       \
  X(Try, "try", 0, Ends, None)                    /* Successors: a block, then the handlers that it may reach. */      \
  X(Return, "return", -1, Ends, None)                                                                                  \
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

// A call that names its method.
constexpr bool is_invocation(Op op) { return op >= Op::InvokeVirtual && op <= Op::InvokeInterface; }

// Whether, in a compiled method, the op may hand the activation to the interpreter.
constexpr bool needs_state(Op op) {
  return info(op).effect == Effect::Throws || op == Op::Poll || op == Op::CheckStack || op == Op::Dispatch ||
         op == Op::Allocate || op == Op::Lock || op == Op::Unlock || op == Op::Deoptimize;
}

}  // namespace craton::ir
