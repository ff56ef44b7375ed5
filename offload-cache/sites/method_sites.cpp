#include "offload-cache/sites/method_sites.hpp"

#include "analyzer/admit/judge.hpp"
#include "analyzer/admit/rules.hpp"
#include "offload-cache/objects/vm_world.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::offload {

std::vector<MethodLoop> candidate_loops(const vm::Method& method, ir::Function fn, const analyzer::Hints& hints) {
  const auto body = std::make_shared<const ir::Body>(std::move(fn));
  std::vector<MethodLoop> loops;
  for (ir::LoopId id = 0; id < body->loops.all().size(); ++id) {
    if (MethodLoop loop = {method, body, id, hints}; TripProbe::may_be_counted(loop)) loops.push_back(std::move(loop));
  }
  return loops;
}

vm::LoopSite* MethodSites::at(uint32_t header_bci) {
  const auto find = [&](auto& sites) -> vm::LoopSite* {
    const auto found = std::ranges::find(sites, header_bci, &vm::LoopSite::header_bci);
    return found != sites.end() ? &*found : nullptr;
  };
  return plain.empty() ? find(lazy) : find(plain);
}

std::unique_ptr<JudgedMethod> judge_method(vm::Thread& thread, const vm::Method& method,
                                           const analyzer::MethodAnnotations& annotations, const Targets& targets,
                                           bool wants_verdict) {
  const analyzer::Source source = {*method.holder->file, *method.info};
  std::optional<analyzer::Verdict> verdict;
  if (!analyzer::needs_flattening(source.owner, source.method, annotations)) {
    const vm::SafeRegion region(thread);
    verdict = analyzer::judge(source.owner, source.method, annotations);
    if (!verdict) return nullptr;
    auto judged = std::make_unique<JudgedMethod>(method, std::move(verdict));
    if (const analyzer::Eligible* eligible = judged->record.eligible(); eligible != nullptr && !targets.is_empty()) {
      for (const analyzer::Nest& nest : eligible->nests)
        judged->sites.plain.emplace_back(targets, judged->record, nest);
    }
    return judged;
  }
  Result<ir::Function, analyzer::Rejected> fn = analyzer::admit_for_flattening(source);
  if (!fn) {
    verdict = fn.error();
  } else if (wants_verdict || annotations.kernel || targets.is_empty()) {
    VmWorld world(thread);
    verdict = analyzer::judge(source.owner, source.method, annotations, {&world, id_of(*method.holder)});
  }
  auto judged = std::make_unique<JudgedMethod>(method, std::move(verdict));
  if (!fn || targets.is_empty()) return judged;
  for (MethodLoop& loop : candidate_loops(method, *std::move(fn), annotations.hints)) {
    judged->sites.lazy.emplace_back(targets, judged->record, std::move(loop));
  }
  return judged;
}

}  // namespace craton::offload
