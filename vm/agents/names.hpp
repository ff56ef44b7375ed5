#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// What the build's jvmti.h calls things. One that only a later release has is named by its number.
namespace craton::vm::agents {

std::string name_of_function(size_t position);
std::string name_of_capability(size_t bit);
// The prefix is "JVMTI_ERROR_" or "JVMTI_EVENT_".
std::string name_of_constant(std::string_view prefix, int value);

}  // namespace craton::vm::agents
