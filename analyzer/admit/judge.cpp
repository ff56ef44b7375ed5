#include "analyzer/admit/judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/admit/rules.hpp"
#include "analyzer/flatten/flatten.hpp"
#include "analyzer/plan/planner.hpp"
#include "analyzer/plan/specialization.hpp"
#include "analyzer/prove/loop_nest.hpp"
#include "classfile/bytecode.hpp"
#include "ir/build/builder.hpp"
#include "ir/passes/pipeline.hpp"

namespace craton::analyzer {
namespace {

// Each loop is analysed with all that is in it, so the effort grows with the number of loops and with their depth.
constexpr size_t kMaxLoops = 64;
constexpr uint32_t kMaxLoopDepth = 8;

// In instructions of IR, summed over the loops analysed. Enclosed nests are only fallbacks, so they have their own.
constexpr size_t kEffort = 16000;
constexpr size_t kEffortForEnclosed = 4000;

// Takes the loop's size from what is left, if it is enough.
bool afford(const ir::Function& fn, const ir::Loop& loop, size_t& left) {
  size_t size = 0;
  for (const ir::BlockId block : loop.blocks) size += fn.blocks[block].insts.size();
  if (size > left) return false;
  left -= size;
  return true;
}

Rejected no_loop(const Source& source) {
  return source.reject(Reason::NoLoop, 0, "it has no loop", "put @GpuKernel on the method that holds the loop");
}

// The rejection to report for a method is that of its first loop, unless another has no dependence in its way.
bool says_more(const Rejected& next, const std::optional<Rejected>& so_far) {
  return !so_far || (so_far->reason == Reason::Dependence && next.reason != Reason::Dependence);
}

bool gets_verdict(const classfile::MethodInfo& method, const MethodAnnotations& annotations) {
  // Code that does not decode is the verifier's to report.
  return !annotations.excluded && method.code && classfile::check_instructions(method.code->bytecode);
}

// Judges the loops of a method that the rules have let through.
class LoopJudge {
 public:
  // The loops are flattened if there is a world.
  LoopJudge(const Source& source, ir::Function fn, const Hints& hints, const Surroundings& surroundings)
      : source_(source), body_(std::move(fn)), hints_(hints), surroundings_(surroundings) {}

  Result<void, Rejected> check_size() const {
    const std::vector<ir::Loop>& loops = body_.loops.all();
    if (loops.size() <= kMaxLoops &&
        std::ranges::all_of(loops, [](const ir::Loop& loop) { return loop.depth <= kMaxLoopDepth; })) {
      return {};
    }
    return source_.reject(
        Reason::TooLarge, 0,
        fmt::format("it has more than {} loops, or nests them more than {} deep", kMaxLoops, kMaxLoopDepth),
        "split it into several methods");
  }

  // With `refusal`, that is the verdict on each.
  std::vector<LoopVerdict> judge(const Rejected* refusal) {
    std::vector<LoopVerdict> verdicts;
    std::vector<bool> covered(body_.loops.all().size());  // The loop, or one around it, is a nest.
    for (ir::LoopId id = 0; id < covered.size(); ++id) {
      const ir::Loop& loop = body_.loops[id];
      const Nest located = locate_nest(source_, body_.fn, loop);
      const bool enclosed = covered[id] = loop.parent != ir::kNoLoop && covered[loop.parent];
      if (located.latch_bcis.empty()) continue;
      Result<Nest, Rejected> nest = refusal != nullptr ? *refusal : plan(id, located, enclosed);
      if (nest) {
        nest->enclosed = enclosed;
        covered[id] = true;
      }
      verdicts.push_back(
          {located.where, located.header_bci, enclosed, nest ? Verdict(Eligible{{*std::move(nest)}}) : nest.error()});
    }
    return verdicts;
  }

 private:
  Result<Nest, Rejected> plan(ir::LoopId id, Nest nest, bool enclosed) {
    if (!afford(body_.fn, body_.loops[id], enclosed ? effort_for_enclosed_ : effort_)) {
      return source_.reject(Reason::TooLarge, nest.header_bci, "its loops are too long to analyse them all",
                            "split it into several methods");
    }
    const ir::CurrentMethod current(source_.title());
    ir::after_step("build", body_.fn);
    if (surroundings_.world != nullptr) {
      return flatten(*surroundings_.world, nullptr, {surroundings_.holder, &source_.method}, body_, id, hints_).nest;
    }
    Result<std::vector<KernelPlan>, Rejected> plans =
        plan_nest(source_, extract_loop(body_.fn, body_.loops, id), nest.header_bci, hints_);
    if (!plans) return plans.error();
    nest.plans = *std::move(plans);
    mark_named_values(source_, body_, id, nullptr, nest.plans);
    return nest;
  }

  const Source& source_;
  const ir::Body body_;
  const Hints& hints_;
  const Surroundings surroundings_;
  size_t effort_ = kEffort;
  size_t effort_for_enclosed_ = kEffortForEnclosed;
};

// Fails if the method is rejected as a whole.
Result<std::vector<LoopVerdict>, Rejected> judge_loops(const Source& source, const Hints& hints,
                                                       const Surroundings& surroundings) {
  Result<ir::Function, Rejected> fn = admit(source, hints);
  const bool flattens = !fn && hints.automatic && surroundings.world != nullptr;
  if (flattens) fn = admit_for_flattening(source);
  if (!fn) return fn.error();
  LoopJudge judge(source, *std::move(fn), hints, flattens ? surroundings : Surroundings{});
  CRATON_TRY(judge.check_size());
  return judge.judge(nullptr);
}

}  // namespace

std::optional<Verdict> judge(const classfile::ClassFile& owner, const classfile::MethodInfo& method,
                             const MethodAnnotations& annotations, const Surroundings& surroundings) {
  if (!gets_verdict(method, annotations)) return std::nullopt;
  const Source source = {owner, method};
  if (!classfile::jumps_back(method.code->bytecode))
    return annotations.kernel ? std::optional<Verdict>(no_loop(source)) : std::nullopt;
  Result<std::vector<LoopVerdict>, Rejected> loops = judge_loops(source, annotations.hints, surroundings);
  if (!loops) return loops.error();
  Eligible eligible;
  std::optional<Rejected> rejected;
  for (LoopVerdict& loop : *loops) {
    if (auto* const one = std::get_if<Eligible>(&loop.verdict)) {
      eligible.nests.push_back(std::move(one->nests[0]));
    } else if (says_more(std::get<Rejected>(loop.verdict), rejected)) {
      rejected = std::get<Rejected>(loop.verdict);
    }
  }
  if (eligible.nests.empty()) return rejected.value_or(no_loop(source));
  std::ranges::sort(eligible.nests, {}, &Nest::header_bci);
  return eligible;
}

std::vector<LoopVerdict> judge_each_loop(const classfile::ClassFile& owner, const classfile::MethodInfo& method,
                                         const MethodAnnotations& annotations, const Surroundings& surroundings) {
  if (!gets_verdict(method, annotations) || !classfile::jumps_back(method.code->bytecode)) return {};
  const Source source = {owner, method};
  Result<std::vector<LoopVerdict>, Rejected> loops = judge_loops(source, annotations.hints, surroundings);
  if (loops) return *std::move(loops);
  Result<ir::Function> fn = ir::build_function(owner, method);
  if (!fn) return {{source.where(0), 0, false, loops.error()}};
  return LoopJudge(source, *std::move(fn), annotations.hints, {}).judge(&loops.error());
}

bool needs_flattening(const classfile::ClassFile& owner, const classfile::MethodInfo& method,
                      const MethodAnnotations& annotations) {
  return annotations.hints.automatic && gets_verdict(method, annotations) &&
         classfile::jumps_back(method.code->bytecode) && !admit({owner, method}, annotations.hints);
}

}  // namespace craton::analyzer
