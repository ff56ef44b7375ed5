#include "vm/loader/builtins.hpp"

#include <unordered_map>
#include <vector>

#include "vm/loader/loader.hpp"

namespace craton::vm {
namespace {

using Table = std::unordered_map<std::string_view, std::vector<BuiltinEntry>>;
auto& boot_builtins = *new Table;
auto& library_natives = *new Table;

Builtin find_in(const Table& table, const Method& method) {
  const auto found = table.find(method.holder->name);
  if (found == table.end()) return nullptr;
  for (const BuiltinEntry& entry : found->second) {
    if (entry.name == method.name && (entry.descriptor.empty() || entry.descriptor == method.descriptor)) {
      return entry.function;
    }
  }
  return nullptr;
}

}  // namespace

void register_builtins(std::string_view class_name, std::initializer_list<BuiltinEntry> entries) {
  std::vector<BuiltinEntry>& known = boot_builtins[class_name];
  known.insert(known.end(), entries);
}

void register_library_natives(std::string_view class_name, std::initializer_list<BuiltinEntry> entries) {
  std::vector<BuiltinEntry>& known = library_natives[class_name];
  known.insert(known.end(), entries);
}

Builtin find_builtin(const Method& method) {
  if (const Builtin builtin = method.holder->loader->is_boot() ? find_in(boot_builtins, method) : nullptr)
    return builtin;
  return method.is(classfile::kNative) ? find_in(library_natives, method) : nullptr;
}

}  // namespace craton::vm
