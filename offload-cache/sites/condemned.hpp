#pragma once

#include <functional>
#include <list>

#include "vm/loader/loader.hpp"

// Finds what belongs to classes that are about to be freed. It is for Java code, or a stopped world.
namespace craton::offload {

inline bool is_condemned(const vm::Method& method) { return method.holder->loader->is_condemned(); }

template <typename T, typename MethodOf>
std::list<T> take_condemned(std::list<T>& all, const MethodOf& method_of) {
  std::list<T> taken;
  for (auto next = all.begin(); next != all.end();) {
    const auto each = next++;
    if (is_condemned(std::invoke(method_of, *each))) taken.splice(taken.end(), all, each);
  }
  return taken;
}

}  // namespace craton::offload
