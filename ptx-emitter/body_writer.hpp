#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/function.hpp"
#include "ptx-emitter/assembler.hpp"

namespace craton::ptx {

// What the code for one point gets from the kernel around it.
struct Surroundings {
  std::vector<Operand> parameters;    // By the index of a Param that is no Ref.
  std::vector<Operand> grid_indices;  // By dimension.
  std::vector<Operand> accumulators;  // A point that finishes updates these.
  std::vector<bool> constant_arrays;  // Nothing writes them while the kernel runs.
  std::string fault_label;
  std::string done_label;
  std::function<void()> on_back_edge;  // Writes what every loop must do on each trip.
};

// Writes a lowered body (lowering.hpp). It leaves by a jump to one of the two labels.
void write_body(Assembler& out, const ir::Function& body, const Surroundings& surroundings);

}  // namespace craton::ptx
