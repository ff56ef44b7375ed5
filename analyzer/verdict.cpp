#include "analyzer/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/loop_nest.hpp"
#include "analyzer/planner.hpp"
#include "analyzer/rules.hpp"
#include "classfile/bytecode.hpp"

namespace craton::analyzer {
namespace {

using classfile::Flow;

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

bool has_loop(classfile::Bytes code) {
  for (uint32_t bci = 0; bci < code.size();) {
    const classfile::Instruction in = classfile::decode(code, bci);
    const Flow flow = info(in.opcode).flow;
    if ((flow == Flow::Branch || flow == Flow::Goto || flow == Flow::Switch) &&
        static_cast<uint32_t>(in.target) <= bci) {
      return true;
    }
    bci = in.next;
  }
  return false;
}

Rejected no_loop(const Source& source) {
  return source.reject(Reason::NoLoop, 0, "it has no loop", "put @GpuKernel on the method that holds the loop");
}

// A loop that only exception edges close has no latch here, and is none to the interpreter.
Nest locate_nest(const ir::Function& fn, const ir::Loop& loop) {
  Nest nest;
  nest.header_bci = fn[find_state(fn, loop.header)].bci;
  for (const ir::BlockId latch : loop.latches) {
    if (fn.terminator(latch).op != ir::Op::Try) nest.latch_bcis.push_back(fn.terminator(latch).bci);
  }
  return nest;
}

// The rejection to report for a method is that of its first loop, unless another has no dependence in its way.
bool says_more(const Rejected& next, const std::optional<Rejected>& so_far) {
  return !so_far || (so_far->reason == Reason::Dependence && next.reason != Reason::Dependence);
}

Verdict judge_loops(const Source& source, const ir::Function& fn, const Hints& hints) {
  const ir::Loops loops(fn, ir::Dominators(fn));
  if (loops.all().size() > kMaxLoops ||
      std::ranges::any_of(loops.all(), [](const ir::Loop& loop) { return loop.depth > kMaxLoopDepth; })) {
    return source.reject(
        Reason::TooLarge, 0,
        fmt::format("it has more than {} loops, or nests them more than {} deep", kMaxLoops, kMaxLoopDepth),
        "split it into several methods");
  }
  Eligible eligible;
  std::optional<Rejected> rejected;
  size_t effort = kEffort;
  size_t effort_for_enclosed = kEffortForEnclosed;
  std::vector<bool> covered(loops.all().size());  // The loop, or one around it, is a nest.
  for (ir::LoopId id = 0; id < covered.size(); ++id) {
    Nest nest = locate_nest(fn, loops[id]);
    nest.enclosed = loops[id].parent != ir::kNoLoop && covered[loops[id].parent];
    covered[id] = nest.enclosed;
    if (nest.latch_bcis.empty()) continue;
    Result<std::vector<KernelPlan>, Rejected> plans =
        afford(fn, loops[id], nest.enclosed ? effort_for_enclosed : effort)
            ? plan_nest(source, extract_loop(fn, loops, id), nest.header_bci, hints)
            : source.reject(Reason::TooLarge, nest.header_bci, "its loops are too long to analyse them all",
                            "split it into several methods");
    if (!plans) {
      if (says_more(plans.error(), rejected)) rejected = plans.error();
      continue;
    }
    covered[id] = true;
    nest.where = source.where(nest.header_bci);
    nest.plans = std::move(*plans);
    eligible.nests.push_back(std::move(nest));
  }
  if (eligible.nests.empty()) return rejected.value_or(no_loop(source));
  std::ranges::sort(eligible.nests, {}, &Nest::header_bci);
  return eligible;
}

std::string describe(const Nest& nest) {
  const KernelPlan& plan = nest.plans[0];
  std::string text = fmt::format("loop at {}, {}-D grid", nest.where, plan.dimensions);
  const auto list = [&](std::string_view verb, const std::vector<std::string_view>& names) {
    if (!names.empty()) text += fmt::format(", {} [{}]", verb, fmt::join(names, ", "));
  };
  std::vector<std::string_view> read;
  std::vector<std::string_view> written;
  std::vector<std::string_view> binned;
  std::vector<std::string_view> scattered;
  std::vector<std::string_view> reduced;
  for (const ArrayArgument& array : plan.arrays) {
    if (array.read && !array.fold) read.emplace_back(array.name);
    if (array.written) (array.fold ? binned : array.scattered ? scattered : written).emplace_back(array.name);
  }
  reduced.reserve(plan.reductions.size());
  for (const Reduction& reduction : plan.reductions) {
    if (reduction.op != ir::Op::Select)
      reduced.push_back(reduction.op == ir::Op::Add ? "sum" : info(reduction.op).text);
  }
  if (!scattered.empty()) reduced.pop_back();
  for (const Selection& selection : plan.selections) {
    reduced.emplace_back(!selection.condition ? "last" : ir::ascends(*selection.condition) ? "arg-min" : "arg-max");
  }
  list("reads", read);
  list("writes", written);
  list("bins", binned);
  list("scatters", scattered);
  list("reduces", reduced);
  return plan.may_leave ? text + ", may leave early" : text;
}

}  // namespace

std::string_view name_of(Reason reason) {
  constexpr std::string_view kNames[] = {
#define X(name) #name,
      CRATON_REJECTION_REASONS(X)
#undef X
  };
  return kNames[static_cast<size_t>(reason)];
}

std::optional<Verdict> judge(const classfile::ClassFile& owner, const classfile::MethodInfo& method,
                             const MethodAnnotations& annotations) {
  // Code that does not decode is the verifier's to report.
  if (annotations.excluded || !method.code || !classfile::check_instructions(method.code->bytecode))
    return std::nullopt;
  const Source source = {owner, method};
  if (!has_loop(method.code->bytecode))
    return annotations.kernel ? std::optional<Verdict>(no_loop(source)) : std::nullopt;
  const Result<ir::Function, Rejected> fn = admit(source, annotations.hints);
  if (!fn) return fn.error();
  return judge_loops(source, *fn, annotations.hints);
}

std::string describe(const Verdict& verdict) {
  if (const auto* rejected = std::get_if<Rejected>(&verdict)) {
    return fmt::format("Rejected({}) {}, {}; {}", name_of(rejected->reason), rejected->where, rejected->cause,
                       rejected->fix);
  }
  std::vector<std::string> nests;
  for (const Nest& nest : std::get<Eligible>(verdict).nests) {
    if (!nest.enclosed) nests.push_back(describe(nest));
  }
  return fmt::format("Eligible({})", fmt::join(nests, "; "));
}

}  // namespace craton::analyzer
