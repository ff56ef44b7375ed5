#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "embed/values.hpp"

// Choosing a method by its name and the host's arguments, after JLS 15.12.2.
namespace craton::embed {

using cratonvm::detail::Target;

// "name", or "name(descriptor)".
class MethodName {
 public:
  explicit MethodName(std::string_view text) : text_(to_modified_utf8(text)) {}
  bool matches(const vm::Method& method) const;

 private:
  std::string text_;
};

struct Overload {
  vm::Method* method;
  // One for each argument, and with `gathers`, one more for an element of the trailing array.
  std::vector<vm::Class*> types;
  vm::Class* gathers = nullptr;  // The type of that array, if the last arguments are to be gathered into it.
  size_t fixed = 0;              // How many arguments are passed as they are.
};

// Throws a cratonvm::Error that lists the candidates, unless exactly one fits best.
Overload choose_overload(vm::Thread& thread, vm::Class& owner, Target target, std::string_view name,
                         std::span<const Value> arguments);

// The same for the method whose parameters have exactly those letters.
vm::Method& choose_by_letters(vm::Class& owner, Target target, std::string_view name, std::span<const char> parameters);

}  // namespace craton::embed
