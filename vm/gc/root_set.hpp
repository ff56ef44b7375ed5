#pragma once

#include <algorithm>
#include <vector>

#include "vm/runtime/hooks.hpp"
#include "vm/threads/continuation.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {

struct RootSet {
  // None is null, but some may repeat.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (Object* object : objects) visit(object);
    for (const Continuation* each : parked) std::ranges::for_each(each->roots, visit);
  }

  std::vector<Object*> objects;
  std::vector<const Continuation*> parked;  // Those that have run since the last collection.
  size_t threads = 0;
};

// What the VM and its threads hold, found conservatively on stacks, but not what class loaders hold. It changes no
// mark, and throws std::bad_alloc. The world is stopped.
RootSet find_roots(Thread& self, const StackAnchor& own_anchor);

}  // namespace craton::vm
