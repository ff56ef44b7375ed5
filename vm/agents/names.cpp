#include "vm/agents/names.hpp"

#include <fmt/core.h>

#include <utility>

namespace craton::vm::agents {
namespace {

constexpr const char* kFunctions[] = {CRATON_JVMTI_FUNCTIONS};
constexpr const char* kCapabilities[] = {CRATON_JVMTI_CAPABILITIES};
constexpr std::pair<int, std::string_view> kConstants[] = {CRATON_JVMTI_CONSTANTS};

}  // namespace

std::string name_of_function(size_t position) {
  const bool is_known = position < std::size(kFunctions) && kFunctions[position] != std::string_view("RESERVED");
  return is_known ? kFunctions[position] : fmt::format("function {}", position + 1);
}

std::string name_of_capability(size_t bit) {
  return bit < std::size(kCapabilities) ? kCapabilities[bit] : fmt::format("capability {}", bit);
}

std::string name_of_constant(std::string_view prefix, int value) {
  for (const auto& [number, name] : kConstants) {
    if (number == value && name.starts_with(prefix)) return std::string(name);
  }
  return fmt::format("{}{}", prefix, value);
}

}  // namespace craton::vm::agents
