#pragma once

#include <map>
#include <string>

#include "cuda-sim/machine/program.hpp"

namespace craton::sim {

// The addresses of a module's .global and .const variables, by name.
using VariableAddresses = std::map<std::string, uint64_t, std::less<>>;

// Checks every instruction and decodes it. Anything that the simulator cannot run by the ISA's rules is refused.
Program compile(const ptx::Module& module, const VariableAddresses& addresses);

// The bits of one element of a variable's initialiser.
uint64_t initial_value(const ptx::Module& module, const VariableAddresses& addresses, const ptx::Variable& variable,
                       const ptx::Operand& element);

}  // namespace craton::sim
