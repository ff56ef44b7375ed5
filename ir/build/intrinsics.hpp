#pragma once

#include <optional>
#include <span>

#include "classfile/constant_pool.hpp"
#include "ir/core/function.hpp"

// The methods of the JDK that the compilers know.
namespace craton::ir {

class Term;

struct Intrinsic {
  enum class Kind : uint8_t {
    // These have a formula.
    Operation,       // It is one op, which the builder puts in place of the call.
    Formula,         // It never fails, and is better than the method's bytecode on any target.
    KernelFormula,   // A CPU does as well with the bytecode, or the formula may fail.
    Transcendental,  // A CPU does better to call the function of that name in maths/.
    // These have none.
    ObjectConstructor,
    CheckIndex,
    GetClass,
    CloneArray,
    ArrayCopy,
    NewArray,
    Box,
    BytesEqual,
    IsArray,
    IsPrimitive,
    IsInterface,
    IsInstance,
    Cast,
    CurrentThread,
    CurrentCarrier,
    CallerClass,
    RefersTo,
    ReachabilityFence,
    IsCompileConstant,
    ProfileBoolean,
    // Of Unsafe.
    AllocateInstance,
    LightFence,
    FullFence,
    Get,
    Put,
    GetAndAdd,
    GetAndSet,
    CompareAndSet,
    CompareAndExchange,
  };

  Kind kind;
  Term (*formula)(const Term& a, const Term& b, const Term& c) = nullptr;
  Op op = Op::Const;  // Of an Operation.
};

// The caller knows that the class is the JDK's own.
std::optional<Intrinsic> find_intrinsic(const classfile::MemberRef& method);

// The op that a static method is, if it is one: sqrt, abs, min, max and fma of Math and StrictMath.
std::optional<Op> op_of_call(const classfile::MemberRef& method);

// Appends straight-line code for a formula to `block`, and returns the result. It has the bits that the VM's own call
// gives, but for a NaN's payload. Where the method throws, or the code cannot give the answer, a check fails.
ValueId emit_formula(Function& fn, BlockId block, const Intrinsic& intrinsic, std::span<const ValueId> arguments,
                     Position position = {});

}  // namespace craton::ir
