#pragma once

#include <vector>

#include "ptx-emitter/print/assembler.hpp"

namespace craton::ptx {

// Removes what a one-pass writer leaves behind: results that a wider instruction has absorbed, moves into phis, and
// branches to branches or to the next line. The code must end with an instruction that is no branch.
void tidy(std::vector<Instruction>& code);

}  // namespace craton::ptx
