#pragma once

#include "cpu-jit/methods/unit.hpp"

namespace craton::jit {

// Writes a call of a JDK method in place, if it is one that the compiler knows. The arguments are by slot, and the
// receiver has been checked. Returns nothing otherwise, and null for a method without a result.
std::optional<Ref> write_intrinsic(Unit& unit, const vm::Method& method, std::span<const Ref> arguments);

}  // namespace craton::jit
