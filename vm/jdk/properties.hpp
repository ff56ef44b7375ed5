#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

// The system properties that the VM supplies. Java adds those of the OS, the locale and its own version.
namespace craton::vm::jdk {

using Property = std::pair<std::string, std::string>;

// A later value of a key wins.
std::vector<Property> initial_properties();
std::optional<std::string> initial_property(std::string_view key);

std::string joined_vm_arguments();

}  // namespace craton::vm::jdk
