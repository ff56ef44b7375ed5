#include "offload-cache/sites/method_sites.hpp"

#include "analyzer/admit/judge.hpp"
#include "analyzer/admit/rules.hpp"
#include "offload-cache/objects/vm_world.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::offload {
namespace {

// Restructuring takes too long for a method's first call, so a nest that it might help gets a LazySite. The plans of a
// @GpuKernel are all made at once, so that they can be compiled ahead.
std::unique_ptr<JudgedMethod> judge_plain(const vm::Method& method, const analyzer::MethodAnnotations& annotations,
                                          const Targets& targets, bool wants_verdict) {
  const analyzer::Source source = {method.file(), *method.info};
  const bool defers = annotations.hints.automatic && !annotations.kernel;
  std::optional<analyzer::Verdict> verdict =
      analyzer::judge(source.owner, source.method, annotations, {.restructures = wants_verdict || !defers});
  if (!verdict) return nullptr;
  auto judged = std::make_unique<JudgedMethod>(method, std::move(verdict));
  if (targets.is_empty()) return judged;
  if (const analyzer::Eligible* eligible = judged->record.eligible()) {
    for (const analyzer::Nest& nest : eligible->nests) {
      if (!defers || !nest.may_improve) judged->sites.plain.emplace_back(targets, judged->record, nest);
    }
  }
  if (!defers) return judged;
  Result<ir::Function, analyzer::Rejected> fn = analyzer::admit_for_flattening(source);
  if (!fn) return judged;
  for (MethodLoop& loop : candidate_loops(method, *std::move(fn), annotations.hints)) {
    const ir::Loop& shape = loop.body->loops[loop.id];
    if (shape.children.empty() ||
        judged->sites.at(analyzer::locate_nest(source, loop.body->fn, shape).header_bci) != nullptr)
      continue;
    judged->sites.lazy.emplace_back(targets, judged->record, std::move(loop));
  }
  return judged;
}

}  // namespace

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
  vm::LoopSite* const site = find(plain);
  return site != nullptr ? site : find(lazy);
}

std::unique_ptr<JudgedMethod> judge_method(vm::Thread& thread, const vm::Method& method,
                                           const analyzer::MethodAnnotations& annotations, const Targets& targets,
                                           bool wants_verdict) {
  const analyzer::Source source = {method.file(), *method.info};
  if (!analyzer::needs_flattening(source.owner, source.method, annotations)) {
    const vm::SafeRegion region(thread);
    return judge_plain(method, annotations, targets, wants_verdict);
  }
  std::optional<analyzer::Verdict> verdict;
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
