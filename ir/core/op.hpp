#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace craton::ir {

// Java's narrow types, boolean too, are Int. A Bool is the answer to a question that the IR asks. The op that
// makes a Vector says what its lanes are.
enum class Type : uint8_t { Void, Bool, Int, Long, Float, Double, Ref, Vector };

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
constexpr Condition swapped(Condition condition) {
  using enum Condition;
  constexpr Condition kSwapped[] = {Eq, Ne, Gt, Le, Lt, Ge};
  return kSwapped[static_cast<size_t>(condition)];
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
  Lanes,   // See ir/core/lanes.hpp.
};

// X(name, text, signature, effect, immediate). A signature is "operands>result", with a letter for each type:
//   V Z I J F D L X  Void, Bool, Int, Long, Float, Double, Ref, Vector      n i f  any number, integer or floating type
//   T  the result's      E  the element's      =  the first's      ?  any but Void      _  any, or kNoValue
// A * lets the last operand come any number of times.
// Arithmetic is Java's for the instruction's type: integers wrap, shifts take their Int count modulo the width,
// and Min, Max, Abs, Sqrt, Fma, Floor, Ceil and Rint are Math's.
// clang-format off
#define CRATON_IR_OPS(X)                                                                                               \
  X(Const, "const", ">?", Pure, Bits)                       /* See ir/core/constant.hpp. */                            \
  X(Param, "param", ">?", Pure, Index)                      /* In a method, the index is its slot. */                  \
  X(Phi, "phi", "T*>?", Pinned, None)                       /* One operand for each predecessor, in order. */          \
  X(Add, "add", "TT>n", Pure, None)                                                                                    \
  X(Sub, "sub", "TT>n", Pure, None)                                                                                    \
  X(Mul, "mul", "TT>n", Pure, None)                                                                                    \
  X(Div, "div", "TT>n", Pure, None)                         /* By integer zero: any value, and no trap. */             \
  X(Rem, "rem", "TT>n", Pure, None)                         /* Likewise. */                                            \
  X(Neg, "neg", "T>n", Pure, None)                                                                                     \
  X(Shl, "shl", "TI>i", Pure, None)                                                                                    \
  X(Shr, "shr", "TI>i", Pure, None)                                                                                    \
  X(Ushr, "ushr", "TI>i", Pure, None)                                                                                  \
  X(And, "and", "TT>i", Pure, None)                                                                                    \
  X(Or, "or", "TT>i", Pure, None)                                                                                      \
  X(Xor, "xor", "TT>i", Pure, None)                                                                                    \
  X(Min, "min", "TT>n", Pure, None)                                                                                    \
  X(Max, "max", "TT>n", Pure, None)                                                                                    \
  X(Abs, "abs", "T>n", Pure, None)                                                                                     \
  X(Sqrt, "sqrt", "T>f", Pure, None)                        /* Float or Double. */                                     \
  X(Fma, "fma", "TTT>f", Pure, None)                                                                                   \
  X(Floor, "floor", "D>D", Pure, None)                                                                                 \
  X(Ceil, "ceil", "D>D", Pure, None)                                                                                   \
  X(Rint, "rint", "D>D", Pure, None)                                                                                   \
  X(MulHigh, "mul_high", "JJ>J", Pure, None)                /* The upper half of the signed product. */                \
  X(Reverse, "reverse", "T>i", Pure, None)                  /* The bits, in the opposite order. */                     \
  X(BitCount, "bit_count", "i>I", Pure, None)                                                                          \
  X(LeadingZeros, "leading_zeros", "i>I", Pure, None)                                                                  \
  X(Bitcast, "bitcast", "n>n", Pure, None)                  /* Between Int and Float, or Long and Double. */           \
  X(Convert, "convert", "n>n", Pure, None)                  /* Java's cast between two different types. */             \
  X(Narrow, "narrow", "I>I", Pure, Element)                 /* Cast to byte, char or short, and widened again. */      \
  X(Compare, "compare", "?=>Z", Pure, Condition)                                                                       \
  X(Select, "select", "ZTT>?", Pure, None)                  /* condition, if true, if false */                         \
  X(Length, "length", "L>I", Pure, None)                    /* Of an array; 0 for null. */                             \
  X(Load, "load", "LI>E", Reads, Element)                   /* Unchecked; widens a narrow element. */                  \
  X(Store, "store", "LIE>V", Writes, Element)               /* Unchecked; keeps the value's low bits. */               \
  X(CheckNull, "check_null", "L>V", Throws, None)                                                                      \
  X(CheckBounds, "check_bounds", "II>V", Throws, None)      /* Throws unless index < length, unsigned. */              \
  X(CheckZero, "check_zero", "i>V", Throws, None)           /* Throws if a divisor is zero. */                         \
  X(Require, "require", "I>V", Throws, None)                /* Fails if the flag is zero. */                           \
  X(Unknown, "unknown", "Tn>n", Pure, None)                 /* Some function, in code that never runs. */              \
  /* As the bytecodes of these names, with all their linking and checking. The inliner replaces them. */               \
  X(LoadConstant, "load_constant", ">?", Runtime, Pool)                                                                \
  X(GetStatic, "get_static", ">?", Runtime, Pool)                                                                      \
  X(PutStatic, "put_static", "?>V", Runtime, Pool)                                                                     \
  X(GetField, "get_field", "L>?", Runtime, Pool)                                                                       \
  X(PutField, "put_field", "L?>V", Runtime, Pool)                                                                      \
  X(InvokeVirtual, "invoke_virtual", "?*>_", Runtime, Pool)                                                            \
  X(InvokeSpecial, "invoke_special", "?*>_", Runtime, Pool)                                                            \
  X(InvokeStatic, "invoke_static", "?*>_", Runtime, Pool)                                                              \
  X(InvokeInterface, "invoke_interface", "?*>_", Runtime, Pool)                                                        \
  X(InvokeDynamic, "invoke_dynamic", "?*>_", Runtime, Pool)                                                            \
  X(New, "new", ">L", Runtime, Pool)                                                                                   \
  X(NewArray, "new_array", "I>L", Runtime, Element)                                                                    \
  X(NewRefArray, "new_ref_array", "I>L", Runtime, Pool)                                                                \
  X(NewMultiArray, "new_multi_array", "I*>L", Runtime, Pool)                                                           \
  X(CheckCast, "check_cast", "L>L", Runtime, Pool)                                                                     \
  X(InstanceOf, "instance_of", "L>I", Runtime, Pool)                                                                   \
  X(PutElement, "put_element", "LIE>V", Runtime, Element)   /* A Store that needs the array's class. */                \
  X(Lock, "lock", "L>V", Runtime, None)                                                                                \
  X(Unlock, "unlock", "L>V", Runtime, None)                                                                            \
  X(Caught, "caught", ">?", Pinned, None)                   /* The exception that a handler starts with. */            \
  X(State, "state", "_*>V", Stays, None)                    /* The slots where its block starts. */                    \
  X(StateAfter, "state_after", "_*>V", Stays, None)         /* The same once its bytecode has taken effect. */         \
  /* In a compiled method, where all is linked. An op that fails leaves through Inst::state. */                        \
  X(FrameState, "frame_state", "?*>V", Pinned, Index)       /* Fills an exit, of the client's list. */                 \
  X(FlaggedState, "flagged_state", "V>V", Pinned, Symbol)   /* A FrameState whose exit sets a flag. */                 \
  X(Guard, "guard", "Z>V", Throws, Index)                   /* Fails unless its Bool equals the index. */              \
  X(Cast, "cast", "LZ>L", Throws, Symbol)                   /* A Guard that yields the object, as that class. */       \
  X(Poll, "poll", ">V", Stays, Index)                       /* Fails to stop the thread. Numbers a LoopProfile. */     \
  X(CheckStack, "check_stack", ">V", Stays, None)           /* A poll that also fails for want of stack. */            \
  X(Thread, "thread", ">L", Pure, None)                     /* The VM's record of this thread. */                      \
  X(LoadField, "load_field", "L>E", Reads, Symbol)          /* Unchecked, as Load is. */                               \
  X(StoreField, "store_field", "LE>V", Writes, Symbol)                                                                 \
  X(ClassOf, "class_of", "L>L", Pure, None)                 /* The VM's record of the class; null for null. */         \
  X(IsInstance, "is_instance", "LZ>Z", Pure, Symbol)        /* object, the answer for null */                          \
  X(CanStore, "can_store", "LL>Z", Pinned, None)            /* array, reference */                                     \
  X(BytesEqual, "bytes_equal", "LL>Z", Pinned, None)        /* Of two byte arrays. */                                  \
  X(Allocate, "allocate", "I*>L", Runtime, Symbol)          /* An object, or an array of those dimensions. */          \
  X(Read, "read", "LJ>E", Pinned, Symbol)                   /* object or null, offset. It orders nothing. */           \
  X(ReadOrdered, "read_ordered", "LJ>E", Runtime, Symbol)                                                              \
  X(Write, "write", "LJE>V", Runtime, Symbol)                                                                          \
  X(Exchange, "exchange", "LJE>E", Runtime, Symbol)         /* These three are atomic, and yield the old value. */     \
  X(FetchAdd, "fetch_add", "LJE>E", Runtime, Symbol)                                                                   \
  X(CompareExchange, "compare_exchange", "LJEE>E", Runtime, Symbol)                                                    \
  X(Fence, "fence", ">V", Runtime, Symbol)                                                                             \
  X(KeepAlive, "keep_alive", "L*>V", Stays, None)           /* The collector must find these until here. */            \
  X(Dispatch, "dispatch", "L>L", Stays, Symbol)             /* A class's method for an interface's. May fail. */       \
  X(Call, "call", "L?*>_", Runtime, None)                   /* method, arguments */                                    \
  X(Threw, "threw", "_>Z", Pinned, None)                    /* Of a Call. */                                           \
  X(CallPure, "call_pure", "DD>D", Pure, Symbol)            /* A C function. */                                        \
  X(CallNative, "call_native", "?*>_", Runtime, Symbol)     /* One that neither throws nor collects. */                \
  X(Offer, "offer", "_*>I", Runtime, Symbol)                /* Hands a frame's slots to a loop's site. */              \
  X(Offered, "offered", "I>?", Pinned, Index)               /* A slot as that Offer has left it. */                    \
  /* On vectors, in a method that LLVM compiles. A lane's number must be in range. */                                  \
  X(Splat, "splat", "?>X", Pure, Lanes)                                                                                \
  X(Lanewise, "lanewise", "X*>X", Pure, Lanes)              /* Arithmetic. Only a Select has narrow lanes. */          \
  X(Extend, "extend", "X>X", Pure, Lanes)                   /* Or truncates. A mask's lanes are unsigned. */           \
  X(Reinterpret, "reinterpret", "X>X", Pure, Lanes)         /* The same bits. */                                       \
  X(Resize, "resize", "X>X", Pure, Lanes)                   /* Its first lanes, and then zeroes. */                    \
  X(ExtractLane, "extract_lane", "XI>n", Pure, Lanes)                                                                  \
  X(InsertLane, "insert_lane", "XI?>X", Pure, Lanes)        /* vector, a constant number, the value */                 \
  X(ReduceLanes, "reduce_lanes", "X>n", Pure, Lanes)        /* In order. */                                            \
  X(Permute, "permute", "XX>X", Pure, Lanes)                /* vector, the numbers of its lanes */                     \
  X(Compress, "compress", "XX>X", Pure, Lanes)              /* The lanes that a mask picks, and then zeroes. */        \
  X(Expand, "expand", "XX>X", Pure, Lanes)                  /* Its first lanes, to those that a mask picks. */         \
  X(BitsOfMask, "bits_of_mask", "X>J", Pure, Lanes)                                                                    \
  X(MaskOfBits, "mask_of_bits", "J>X", Pure, Lanes)                                                                    \
  X(LoadLanes, "load_lanes", "LJX*>X", Pinned, Lanes)       /* As Read. A mask may follow, and then indices. */        \
  X(StoreLanes, "store_lanes", "LJX*>V", Writes, Lanes)     /* Likewise after the value. It is to an array. */         \
  X(WriteLanes, "write_lanes", "LJX*>V", Runtime, Lanes)    /* It is to any memory. */                                 \
  /* In kernels. */                                                                                                    \
  X(Array, "array", ">L", Pure, Index)                      /* An array argument. */                                   \
  X(Update, "update", "LIE>V", Writes, Element)             /* Folds a value in, by the array's operator. */           \
  X(ExitUnless, "exit_unless", "I>V", Throws, None)         /* The point ends the loop if the flag is zero. */         \
  X(GridIndex, "grid_index", ">I", Pure, Index)             /* The iteration, from 0, of a dimension. */               \
  X(GridEnd, "grid_end", ">I", Pure, Index)                 /* Where this run of a dimension ends. */                  \
  X(TileStart, "tile_start", ">I", Pure, Index)             /* Where the tile of a GPU's block starts. */              \
  X(CopyIndex, "copy_index", ">I", Pure, Index)             /* Which copy this will be, once jammed. */                \
  X(ThreadIndex, "thread_index", ">I", Pure, None)          /* In its block. */                                        \
  X(Setting, "setting", ">I", Pure, Index)                  /* It comes with the geometry of a launch. */              \
  X(Accumulator, "accumulator", ">?", Pure, Index)          /* A reduction's value before this grid point. */          \
  X(Predicated, "predicated", "ZL>L", Pure, None)           /* If false, an access to the array is not made. */        \
  X(AddressOf, "address_of", ">J", Pure, Index)             /* Of element 0 of an array argument. */                   \
  X(LoadAt, "load_at", "LJ>E", Reads, Element)              /* array, the address of one of its elements */            \
  X(StoreAt, "store_at", "LJE>V", Writes, Element)                                                                     \
  X(UpdateAt, "update_at", "LJE>V", Writes, Element)                                                                   \
  X(Barrier, "barrier", ">V", Runtime, None)                /* Waits for all the threads of the block. */              \
  X(Jump, "jump", ">V", Ends, None)                                                                                    \
  X(Branch, "branch", "Z>V", Ends, Skew)                    /* Successors: if true, if false. */                       \
  X(Switch, "switch", "I*>V", Ends, None)                   /* key, cases. Successors: the default, then those. */     \
  X(Deoptimize, "deoptimize", ">V", Ends, None)                                                                        \
  X(Unwind, "unwind", ">V", Ends, None)                     /* Leaves with the thread's pending exception. */          \
  X(Try, "try", ">V", Ends, None)                           /* Successors: a block, then its handlers. */              \
  X(Return, "return", "?*>V", Ends, None)                                                                              \
  X(Throw, "throw", "L>V", Ends, None)
// clang-format on

enum class Op : uint8_t {
#define X(name, ...) name,
  CRATON_IR_OPS(X)
#undef X
};

struct OpInfo {
  std::string_view text;
  std::string_view signature;
  int8_t operands;  // -1 for any number.
  Effect effect;
  Immediate immediate;
};

constexpr int8_t count_operands(std::string_view signature) {
  return static_cast<int8_t>(signature.find('*') == std::string_view::npos ? signature.find('>') : -1);
}

inline constexpr OpInfo kOps[] = {
#define X(name, text, types, effect, immediate) \
  {text, types, count_operands(types), Effect::effect, Immediate::immediate},
    CRATON_IR_OPS(X)
#undef X
};

constexpr const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }

// What ir::evaluate computes from its operands alone.
constexpr bool is_arithmetic(Op op) { return op >= Op::Add && op <= Op::Select; }
constexpr bool is_on_vectors(Op op) { return info(op).immediate == Immediate::Lanes; }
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
