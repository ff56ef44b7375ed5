#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace craton::sim {

// The driver's linker compiles as `ptxas -c` does, which may take more registers.
enum class CodeForm : bool { WholeProgram, Relocatable };

// Has the real assembler check a module, and returns what `ptxas -v` printed. A refusal is a violation.
std::string assemble(const std::string& ptxas, std::string_view ptx, int architecture, CodeForm form);

// How many registers such a log gives a kernel.
std::optional<int> registers_in_log(std::string_view log, std::string_view kernel);

}  // namespace craton::sim
