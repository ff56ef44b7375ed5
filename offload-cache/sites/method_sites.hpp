#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "offload-cache/sites/lazy_site.hpp"
#include "offload-cache/sites/nest_site.hpp"

namespace craton::offload {

// Those of a method's loops that may be counted, and so are worth a LazySite.
std::vector<MethodLoop> candidate_loops(const vm::Method& method, ir::Function fn, const analyzer::Hints& hints);

// The sites of one method on one set of targets.
struct MethodSites {
  // Null if that loop has none.
  vm::LoopSite* at(uint32_t header_bci);

  std::deque<NestSite> plain;
  std::deque<LazySite> lazy;
};

// A method's verdict, and its sites if there is anywhere to run them.
struct JudgedMethod {
  JudgedMethod(const vm::Method& method, std::optional<analyzer::Verdict> verdict)
      : method(method), record(method, std::move(verdict)) {}

  const vm::Method& method;
  MethodRecord record;
  MethodSites sites;
};

// Null if the method gets no verdict. Flattening takes far longer than most loops do, so without `wants_verdict` that
// of a method which needs it waits for a long entry.
std::unique_ptr<JudgedMethod> judge_method(vm::Thread& thread, const vm::Method& method,
                                           const analyzer::MethodAnnotations& annotations, const Targets& targets,
                                           bool wants_verdict);

}  // namespace craton::offload
