#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ir/function.hpp"
#include "ptx-emitter/assembler.hpp"

namespace craton::ptx {

// How a kernel treats one array.
struct ArrayUse {
  bool is_constant = false;  // Nothing writes it while the kernel runs.
  bool may_race = false;     // Two points may meet at an element, in a launch that the host then discards.
  std::optional<ir::Op> fold = {};
};

// The instruction that folds a value into memory.
std::string atomic_opcode(ir::Op op, ir::Type type);

// What the code for one point gets from the kernel around it.
struct Surroundings {
  std::vector<Operand> parameters;    // By the index of a Param that is no Ref.
  std::vector<Operand> grid_indices;  // By dimension.
  std::vector<Operand> accumulators;  // A point that finishes updates these.
  std::vector<ArrayUse> arrays;       // With the masks.
  std::string fault_label;
  std::string exit_label;
  std::string done_label;
  std::function<void()> on_back_edge;  // Writes what every loop must do on each trip.
};

// Writes a lowered body (lowering.hpp). It leaves by a jump to one of the labels.
void write_body(Assembler& out, const ir::Function& body, const Surroundings& surroundings);

}  // namespace craton::ptx
