#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "ptx-emitter/lower/thread_code.hpp"
#include "ptx-emitter/print/assembler.hpp"

namespace craton::ptx {

// The instruction that folds a value into "global" or "shared" memory.
std::string atomic_opcode(std::string_view space, ir::Op op, ir::Type type);

// What a thread's code gets from the kernel around it.
struct KernelContext {
  // By the immediate of the instruction that asks for them.
  std::vector<Operand> scalars;
  std::vector<Operand> addresses;
  std::array<Operand, ir::kGridDimensions> grid_indices;  // For a tile, its first.
  std::array<Operand, ir::kGridDimensions> grid_ends;
  std::vector<Operand> settings;
  std::vector<Operand> accumulators;  // Code that finishes updates these.

  Operand thread_index;
  std::string fault_label;
  std::string exit_label;
  std::string done_label;
  std::function<void()> on_back_edge;  // Writes what every loop must do on each trip.
};

// Writes lowered code (lowering.hpp) for `plan`. It leaves by a jump to one of the labels.
void write_body(Assembler& out, const analyzer::KernelPlan& plan, const ThreadCode& code, const KernelContext& context);

}  // namespace craton::ptx
