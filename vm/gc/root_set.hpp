#pragma once

#include <vector>

#include "vm/runtime/hooks.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {

struct RootSet {
  std::vector<Object*> objects;  // Not null, but some may repeat.
  size_t threads = 0;
};

// What the VM and its threads hold, found conservatively on stacks, but not what class loaders hold. It changes no
// mark, and throws std::bad_alloc. The world is stopped.
RootSet find_roots(Thread& self, const StackAnchor& own_anchor);

}  // namespace craton::vm
