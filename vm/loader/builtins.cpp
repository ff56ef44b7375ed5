#include "vm/loader/builtins.hpp"

#include <unordered_map>
#include <vector>

#include "vm/loader/loader.hpp"

namespace craton::vm {
namespace {

auto& builtins_by_class = *new std::unordered_map<std::string_view, std::vector<BuiltinEntry>>;

// Our own jar is on the class path, or packed into the program's.
bool is_native_of_api(const Method& method) {
  const std::string_view name = method.holder->name;
  return method.is(classfile::kNative) && (name.starts_with("craton/gpu/") || name.starts_with("edu/rit/gpu/"));
}

}  // namespace

void register_builtins(std::string_view class_name, std::initializer_list<BuiltinEntry> entries) {
  std::vector<BuiltinEntry>& known = builtins_by_class[class_name];
  known.insert(known.end(), entries);
}

Builtin find_builtin(const Method& method) {
  if (!method.holder->loader->is_boot() && !is_native_of_api(method)) return nullptr;
  const auto found = builtins_by_class.find(method.holder->name);
  if (found == builtins_by_class.end()) return nullptr;
  for (const BuiltinEntry& entry : found->second) {
    if (entry.name == method.name && (entry.descriptor.empty() || entry.descriptor == method.descriptor)) {
      return entry.function;
    }
  }
  return nullptr;
}

}  // namespace craton::vm
