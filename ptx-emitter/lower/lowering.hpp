#pragma once

#include <cstdint>
#include <vector>

#include "analyzer/kernel/kernel_plan.hpp"
#include "ptx-emitter/launch/kernel.hpp"
#include "ptx-emitter/lower/thread_code.hpp"

// Reshapes a plan's body for the GPU. Each pass needs optimised code, and the caller optimises again after it.
namespace craton::ptx {

// In instructions: the trips that an unrolled counted loop makes at a time.
inline constexpr size_t kLargestUnrolledBody = 160;

// The optimised code for one point, with its stores to write masks and without its short constant loops.
ThreadCode code_for_point(const analyzer::KernelPlan& plan);

// Gives histograms bins in shared memory, which take their updates in a launch whose settings say so. The shared
// arrays come in the order of the result.
std::vector<SharedBins> share_bins(const analyzer::KernelPlan& plan, ThreadCode& code);

// The last steps for all code: lower_addresses, then unroll_counted_loops.
void lower(ir::Function& fn, size_t largest_body = kLargestUnrolledBody);

// Replaces innermost loops of a few constant trips with straight code. Says whether there were any.
bool unroll_constant_loops(ir::Function& fn);

// Turns indices into addresses. Accesses that differ by a constant share the rest, and one that a loop makes on every
// trip, at a steady stride, gets a pointer that moves along with it.
void lower_addresses(ir::Function& fn);

// Puts before each small innermost counted loop another, which makes several trips at a time while that many are left.
void unroll_counted_loops(ir::Function& fn, size_t largest_body);

// The accesses of lowered code that one instruction can make, by ascending address. It stands for a group of loads at
// the first of them in the code, and for a group of stores at the last.
std::vector<std::vector<ir::ValueId>> find_vectors(const ThreadCode& code);

}  // namespace craton::ptx
