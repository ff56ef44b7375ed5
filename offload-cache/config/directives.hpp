#pragma once

#include "analyzer/hints/directives.hpp"
#include "vm/runtime/class.hpp"

namespace craton::offload {

// Those of this process's one VM, set before it starts. Never destroyed: daemon threads may read them until the end.
inline analyzer::Directives& directives() {
  static analyzer::Directives& current = *new analyzer::Directives;
  return current;
}

inline analyzer::MethodAnnotations annotations_of(const vm::Method& method) {
  return directives().annotations_of(method.file(), *method.info);
}

}  // namespace craton::offload
