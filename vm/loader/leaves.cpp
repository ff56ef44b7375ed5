#include "vm/loader/leaves.hpp"

#include <forward_list>
#include <unordered_map>

#include "support/log.hpp"
#include "vm/loader/loader.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm {
namespace {

constexpr Logger kLog{"vm.leaves"};

auto& leaves = *new std::unordered_map<std::string_view, std::forward_list<Leaf>>;

Leaf* find_leaf(const Method& method) {
  const bool is_as_shipped = method.holder->loader->is_boot() && !method.is_replacement();
  const auto found = is_as_shipped ? leaves.find(method.holder->name) : leaves.end();
  if (found == leaves.end()) return nullptr;
  for (Leaf& leaf : found->second) {
    if (leaf.name == method.name && (leaf.descriptor.empty() || leaf.descriptor == method.descriptor)) return &leaf;
  }
  return nullptr;
}

}  // namespace

void register_leaves(std::string_view class_name, std::initializer_list<LeafEntry> entries, LeafSetUp set_up) {
  for (const LeafEntry& entry : entries) leaves[class_name].emplace_front(entry, set_up);
}

void prepare_leaf(Thread& thread, const Method& method) try {
  Leaf* const leaf = find_leaf(method);
  if (leaf == nullptr) return;
  if (leaf->set_up != nullptr) leaf->set_up(thread);
  leaf->is_ready.store(true, std::memory_order_release);
  kLog.log(LogLevel::Debug, "{}.{}{} has a leaf", method.holder->name, method.name, method.descriptor);
} catch (const FatalError& error) {
  kLog.log(LogLevel::Info, "{}.{} has no leaf: {}", method.holder->name, method.name, error.what());
}

Leaf* prepared_leaf(const Method& method) {
  Leaf* const leaf = find_leaf(method);
  return leaf != nullptr && leaf->is_ready.load(std::memory_order_acquire) ? leaf : nullptr;
}

}  // namespace craton::vm
