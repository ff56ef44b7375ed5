#pragma once

#include <cstdint>

#include "analyzer/kernel_plan.hpp"
#include "ir/function.hpp"

// Reshapes a plan's body for the GPU. Each pass needs optimised code, and the caller optimises again after it.
namespace craton::ptx {

// All the passes below, in order. The result differs from a plan's body in three ways:
// - The write mask of arrays[i] is a further array, numbered arrays.size() + i.
// - The second operand of a Load or a Store is a Long: the address of the element.
// - The address of array i is the Long Param numbered scalars.size() + i.
ir::Function lower(const analyzer::KernelPlan& plan);

// Replaces innermost loops of a few constant trips with straight code. Says whether there were any.
bool unroll_constant_loops(ir::Function& fn);

// Turns indices into addresses. Accesses that differ by a constant share the rest, and one that a loop makes on every
// trip, at a steady stride, gets a pointer that moves along with it.
void lower_addresses(ir::Function& fn, uint32_t first_address_parameter);

// Puts before each small innermost counted loop another, which makes several trips at a time while that many are left.
void unroll_counted_loops(ir::Function& fn);

}  // namespace craton::ptx
