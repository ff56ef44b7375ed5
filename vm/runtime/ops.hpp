#pragma once

#include <cstdint>

// The interpreter's instruction set. It is a register machine over the slots of a frame: `a`, `b` and `c` name slots,
// `a` usually the result. The tables give each operation's meaning once; an Op named after an opcode implements it.
// clang-format off

// X(name, type of x, type of y, value): a = b op c. Each has a twin, nameConstant, that takes y from the instruction.
#define CRATON_BINARY_OPS(X)                      \
  X(Iadd,  uint32_t, uint32_t, x + y)             \
  X(Isub,  uint32_t, uint32_t, x - y)             \
  X(Imul,  uint32_t, uint32_t, x * y)             \
  X(Iand,  uint32_t, uint32_t, x & y)             \
  X(Ior,   uint32_t, uint32_t, x | y)             \
  X(Ixor,  uint32_t, uint32_t, x ^ y)             \
  X(Ishl,  uint32_t, uint32_t, x << (y & 31))     \
  X(Ishr,  int32_t,  uint32_t, x >> (y & 31))     \
  X(Iushr, uint32_t, uint32_t, x >> (y & 31))     \
  X(Ladd,  uint64_t, uint64_t, x + y)             \
  X(Lsub,  uint64_t, uint64_t, x - y)             \
  X(Lmul,  uint64_t, uint64_t, x * y)             \
  X(Land,  uint64_t, uint64_t, x & y)             \
  X(Lor,   uint64_t, uint64_t, x | y)             \
  X(Lxor,  uint64_t, uint64_t, x ^ y)             \
  X(Lshl,  uint64_t, uint32_t, x << (y & 63))     \
  X(Lshr,  int64_t,  uint32_t, x >> (y & 63))     \
  X(Lushr, uint64_t, uint32_t, x >> (y & 63))     \
  X(Fadd,  float,    float,    x + y)             \
  X(Fsub,  float,    float,    x - y)             \
  X(Fmul,  float,    float,    x * y)             \
  X(Fdiv,  float,    float,    x / y)             \
  X(Frem,  float,    float,    std::fmod(x, y))   \
  X(Dadd,  double,   double,   x + y)             \
  X(Dsub,  double,   double,   x - y)             \
  X(Dmul,  double,   double,   x * y)             \
  X(Ddiv,  double,   double,   x / y)             \
  X(Drem,  double,   double,   floating_remainder(x, y)) \
  X(Lcmp,  int64_t,  int64_t,  three_way(x, y, 0))  \
  X(Fcmpl, float,    float,    three_way(x, y, -1)) \
  X(Fcmpg, float,    float,    three_way(x, y, 1))  \
  X(Dcmpl, double,   double,   three_way(x, y, -1)) \
  X(Dcmpg, double,   double,   three_way(x, y, 1))

// The same, but a y of zero throws.
#define CRATON_DIVISION_OPS(X)                    \
  X(Idiv, int32_t, int32_t, java_divide(x, y))    \
  X(Irem, int32_t, int32_t, java_remainder(x, y)) \
  X(Ldiv, int64_t, int64_t, java_divide(x, y))    \
  X(Lrem, int64_t, int64_t, java_remainder(x, y))

// X(name, type of x, value): a = op b.
#define CRATON_UNARY_OPS(X)                   \
  X(Ineg, uint32_t, -x)                       \
  X(Lneg, uint64_t, -x)                       \
  X(Fneg, float,    -x)                       \
  X(Dneg, double,   -x)                       \
  X(I2l,  int32_t,  int64_t{x})               \
  X(I2f,  int32_t,  static_cast<float>(x))    \
  X(I2d,  int32_t,  static_cast<double>(x))   \
  X(L2i,  int64_t,  static_cast<int32_t>(x))  \
  X(L2f,  int64_t,  static_cast<float>(x))    \
  X(L2d,  int64_t,  static_cast<double>(x))   \
  X(F2i,  float,    saturate<int32_t>(x))     \
  X(F2l,  float,    saturate<int64_t>(x))     \
  X(F2d,  float,    double{x})                \
  X(D2i,  double,   saturate<int32_t>(x))     \
  X(D2l,  double,   saturate<int64_t>(x))     \
  X(D2f,  double,   static_cast<float>(x))    \
  X(I2b,  int32_t,  static_cast<int8_t>(x))   \
  X(I2c,  int32_t,  static_cast<uint16_t>(x)) \
  X(I2s,  int32_t,  static_cast<int16_t>(x))

// X(name, type, condition): jump if b and c compare so. In the order of ifeq to ifle, each with a Constant twin.
// References compare as longs.
#define CRATON_INTEGER_BRANCHES(X, Prefix, T) \
  X(Prefix##Eq, T, x == y)                    \
  X(Prefix##Ne, T, x != y)                    \
  X(Prefix##Lt, T, x < y)                     \
  X(Prefix##Ge, T, x >= y)                    \
  X(Prefix##Gt, T, x > y)                     \
  X(Prefix##Le, T, x <= y)

// With the operands swapped where needed, these cover every pairing of fcmpl or fcmpg with a branch.
#define CRATON_FLOATING_BRANCHES(X, Prefix, T) \
  X(Prefix##Eq,    T, x == y)                  \
  X(Prefix##Ne,    T, x != y)                  \
  X(Prefix##Lt,    T, x < y)                   \
  X(Prefix##NotLt, T, !(x < y))                \
  X(Prefix##NotLe, T, !(x <= y))               \
  X(Prefix##Le,    T, x <= y)

// X(name, element type): a = b[c], and b[c] = a.
#define CRATON_ARRAY_LOADS(X)                                                           \
  X(Iaload, uint32_t) X(Laload, uint64_t) X(Faload, uint32_t) X(Daload, uint64_t)       \
  X(Aaload, uint64_t) X(Baload, int8_t)   X(Caload, uint16_t) X(Saload, int16_t)
#define CRATON_ARRAY_STORES(X)                                                          \
  X(Iastore, uint32_t) X(Lastore, uint64_t) X(Fastore, uint32_t) X(Dastore, uint64_t)   \
  X(Castore, uint16_t) X(Sastore, int16_t)

// X(name, field type): a = b.field, and b.field = a; the constant is the field's offset.
#define CRATON_FIELD_LOADS(X)                                                           \
  X(GetByte, int8_t) X(GetChar, uint16_t) X(GetShort, int16_t) X(GetInt, uint32_t) X(GetLong, uint64_t)
#define CRATON_FIELD_STORES(X) X(PutByte, int8_t) X(PutShort, int16_t) X(PutInt, uint32_t) X(PutLong, uint64_t)

// A call's arguments start at slot b, where the callee's frame will, and its result goes to a.
// Static and direct calls count themselves in c.
#define CRATON_OTHER_OPS(X)                                                                         \
  X(Link)            /* resolves what its bytecode refers to, then becomes one of the others */     \
  X(Constant)        /* a = constant */                                                             \
  X(Move)            /* a = b */                                                                    \
  X(Move2)           /* a = b, then more[0] = more[1] */                                            \
  X(Move3)           /* the same, then more[2] = more[3] */                                         \
  X(Goto)                                                                                           \
  X(Loop)            /* a backward Goto, which polls */                                             \
  X(IncrementLoop)   /* a += immediate, then Loop */                                                \
  X(EnterLoop)       /* offers the loop that follows to a LoopSite */                               \
  X(ContinueLoop)    /* next, for back edges; constant = loop_bit, a = Ticks that follow */         \
  X(Tick)            /* counts a pass through an EntryPoint, or goes on in its compiled code */     \
  X(Probe)           /* a = bits of ProbeKind */                                                    \
  X(TableSwitch)     /* on b; followed by its cases, then the default, each shaped like a Goto */   \
  X(LookupSwitch)                                                                                   \
  X(Jsr)             /* a = this instruction; Ret goes on from the one after it */             \
  X(Ret)                                                                                            \
  X(Bastore)                                                                                        \
  X(Aastore)                                                                                        \
  X(Arraylength)                                                                                    \
  X(PutBoolean)                                                                                     \
  X(PutReference)                                                                                   \
  X(PutVolatile)     /* any Field */                                                                \
  X(GetStaticInt)    /* the constant is the address */                                              \
  X(GetStaticLong)                                                                                  \
  X(GetStatic)       /* any Field */                                                                \
  X(PutStaticInt)                                                                                   \
  X(PutStaticLong)                                                                                  \
  X(PutStatic)                                                                                      \
  X(New)                                                                                            \
  X(NewArray)                                                                                       \
  X(NewMultiArray)   /* c lengths from b on */                                                      \
  X(Checkcast)                                                                                      \
  X(Instanceof)                                                                                     \
  X(Monitorenter)                                                                                   \
  X(Monitorexit)                                                                                    \
  X(LockMethod)                                                                                     \
  X(UnlockMethod)                                                                                   \
  X(Athrow)                                                                                         \
  X(TryLeaf)         /* returns what a Leaf gives, unless it declines */                            \
  X(InvokeStatic)                                                                                   \
  X(InvokeDirect)                                                                                   \
  X(InvokeVirtual)   /* these two have a CallProfile */                                             \
  X(InvokeInterface)                                                                                \
  X(InvokeAdapter)   /* appends a CallAdapter's appendix to the arguments */                        \
  X(Return)          /* b */                                                                        \
  X(ReturnVoid)                                                                                     \
  X(Exit)            /* back to the C++ that called Java */

// Every op, in order: ONE(name, ...) for a plain one, and TWO(name, ...) for one with a Constant twin.
#define CRATON_OPS(ONE, TWO)                      \
  CRATON_OTHER_OPS(ONE)                           \
  CRATON_BINARY_OPS(TWO)                          \
  CRATON_DIVISION_OPS(TWO)                        \
  CRATON_UNARY_OPS(ONE)                           \
  CRATON_INTEGER_BRANCHES(TWO, IfInt, int32_t)    \
  CRATON_INTEGER_BRANCHES(TWO, IfLong, int64_t)   \
  CRATON_FLOATING_BRANCHES(ONE, IfFloat, float)   \
  CRATON_FLOATING_BRANCHES(ONE, IfDouble, double) \
  CRATON_ARRAY_LOADS(ONE)                         \
  CRATON_ARRAY_STORES(ONE)                        \
  CRATON_FIELD_LOADS(ONE)                         \
  CRATON_FIELD_STORES(ONE)
// clang-format on

namespace craton::vm {

enum class Op : uint16_t {
#define ONE(name, ...) name,
#define TWO(name, ...) name, name##Constant,
  CRATON_OPS(ONE, TWO)
#undef ONE
#undef TWO
};

constexpr Op op_after(Op op, int distance) { return static_cast<Op>(static_cast<int>(op) + distance); }
constexpr Op constant_twin(Op op) { return op_after(op, 1); }

}  // namespace craton::vm
