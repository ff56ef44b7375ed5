#include <unordered_set>

#include "vm/heap/spaces.hpp"

namespace craton::vm {
namespace {

std::mutex mutex;
auto& permanent = *new std::vector<Object*>;
auto& global_roots = *new std::unordered_set<const GlobalRoot*>;
auto& root_lists = *new std::unordered_set<const GlobalRootLists*>;

}  // namespace

Object* make_permanent(Object* object) {
  const std::scoped_lock lock(mutex);
  return permanent.emplace_back(object);
}

GlobalRoot::GlobalRoot(Object* object) : object_(object) {
  const std::scoped_lock lock(mutex);
  global_roots.insert(this);
}

GlobalRoot::~GlobalRoot() {
  const std::scoped_lock lock(mutex);
  global_roots.erase(this);
}

GlobalRootLists::GlobalRootLists() {
  const std::scoped_lock lock(mutex);
  root_lists.insert(this);
}

GlobalRootLists::~GlobalRootLists() {
  const std::scoped_lock lock(mutex);
  root_lists.erase(this);
}

void visit_global_roots(const std::function<void(Object*)>& visit) {
  for (Object* object : permanent) visit(object);
  for (const GlobalRoot* root : global_roots) visit(root->get());
  for (const GlobalRootLists* roots : root_lists) {
    for (const std::vector<Object*>& list : roots->lists) {
      for (Object* object : list) visit(object);
    }
  }
}

}  // namespace craton::vm
