#pragma once

#include <string>
#include <string_view>

#include "ir/core/function.hpp"

namespace craton::ir {

std::string_view name_of(Type type);

// One line for each block and instruction; a constant is written where it is used.
std::string print(const Function& fn);

}  // namespace craton::ir
