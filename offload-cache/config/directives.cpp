#include "offload-cache/config/directives.hpp"

#include "vm/runtime/class.hpp"

namespace craton::offload {
namespace {

// Never destroyed: daemon threads may read them until the process ends.
analyzer::Directives& current = *new analyzer::Directives;

}  // namespace

void set_directives(analyzer::Directives directives) { current = std::move(directives); }

const analyzer::Directives& directives() { return current; }

analyzer::MethodAnnotations annotations_of(const vm::Method& method) {
  return current.annotations_of(*method.holder->file, *method.info);
}

}  // namespace craton::offload
