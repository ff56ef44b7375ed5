#include "vm/jdk/properties.hpp"

#include <algorithm>
#include <cstdlib>

#include "vm/jdk/installation.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::jdk {
namespace {

std::string default_library_path() {
  const std::string system_folders =
      "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:"
      "/usr/lib/jni:/lib:/usr/lib";
  const char* preferred = std::getenv("LD_LIBRARY_PATH");
  return preferred != nullptr ? preferred + (':' + system_folders) : system_folders;
}

}  // namespace

std::vector<Property> initial_properties() {
  const Installation& jdk = installation();
  std::vector<Property> properties = {
      {"java.home", jdk.home},
      {"java.library.path", default_library_path()},
      {"java.class.path", ""},
  };
  std::string boot_library_path = jdk.home + "/lib";
  for (const auto& [key, value] : options().properties) {
    properties.emplace_back(key, value);
    if (key == "sun.boot.library.path") boot_library_path += ':' + value;
  }
  // No option replaces these.
  const Property fixed[] = {
      {"sun.boot.library.path", boot_library_path},
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", std::to_string(jdk.feature)},
      {"java.vm.name", "cratonvm"},
      {"java.vm.vendor", "cratonvm"},
      {"java.vm.version", jdk.version},
      {"java.vm.info", options().compiler != nullptr ? "mixed mode" : "interpreted mode"},
      {"jdk.debug", "release"},
  };
  if (const std::string& path = options().boot_class_path_append; !path.empty()) {
    properties.emplace_back("jdk.boot.class.path.append", path);
  }
  properties.insert(properties.end(), std::begin(fixed), std::end(fixed));
  return properties;
}

std::optional<std::string> initial_property(std::string_view key) {
  const std::vector<Property> properties = initial_properties();
  const auto found = std::ranges::find(properties.rbegin(), properties.rend(), key, &Property::first);
  return found != properties.rend() ? std::optional(found->second) : std::nullopt;
}

std::string joined_vm_arguments() {
  std::string arguments;
  for (const std::string& argument : options().arguments) arguments += (arguments.empty() ? "" : " ") + argument;
  return arguments;
}

}  // namespace craton::vm::jdk
