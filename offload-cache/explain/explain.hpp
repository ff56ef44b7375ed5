#pragma once

#include <string>

#include "analyzer/hints/directives.hpp"
#include "offload-cache/explain/explanation.hpp"

namespace craton::offload {

struct ExplainRequest {
  std::string subject;  // These two as for find_program_files.
  std::string libraries;
  std::string java_home;
  analyzer::Directives directives;
};

// Judges every loop and parallel stream of the subject's classes, and runs none of their code. A class that cannot be
// read is part of the explanation; a path that cannot, or the want of a JDK, is an error.
Result<Explanation> explain(const ExplainRequest& request);

}  // namespace craton::offload
