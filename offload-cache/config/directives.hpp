#pragma once

#include "analyzer/hints/directives.hpp"

namespace craton::vm {
struct Method;
}

// The directives of this process's one VM.
namespace craton::offload {

// Before the VM starts.
void set_directives(analyzer::Directives directives);
const analyzer::Directives& directives();

analyzer::MethodAnnotations annotations_of(const vm::Method& method);

}  // namespace craton::offload
