#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ptx-emitter/lower/thread_code.hpp"
#include "ptx-emitter/print/assembler.hpp"

namespace craton::ptx {

// The instruction that folds a value into "global" or "shared" memory.
std::string atomic_opcode(std::string_view space, ir::Op op, ir::Type type);

// What a thread's code gets from the kernel around it.
struct Surroundings {
  std::vector<Operand> parameters;    // By the index of a Param that is no Ref.
  std::vector<Operand> grid_indices;  // By the immediate of a GridIndex.
  std::vector<Operand> accumulators;  // Code that finishes updates these.
  std::string fault_label;
  std::string exit_label;
  std::string done_label;
  std::function<void()> on_back_edge;  // Writes what every loop must do on each trip.
};

// Writes lowered code (lowering.hpp) for `plan`. It leaves by a jump to one of the labels.
void write_body(Assembler& out, const analyzer::KernelPlan& plan, const ThreadCode& code,
                const Surroundings& surroundings);

}  // namespace craton::ptx
