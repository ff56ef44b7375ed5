#include "analyzer/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "analyzer/grid.hpp"
#include "analyzer/kernel_body.hpp"
#include "analyzer/range_builder.hpp"

namespace craton::analyzer {
namespace {

using ir::BlockId;
using ir::kNoValue;
using ir::LoopId;
using ir::Op;
using ir::ValueId;
using Proof = Result<void, Rejected>;

// What a plan takes for granted, and so has to guard.
enum class Outlook : uint8_t {
  // No check fails that the host can bound, even one under a branch, and arrays with different names are different.
  Optimistic,
  // Only that the checks pass which Java is sure to make.
  General,
};

TripCount import_trip_count(const LoopNest& nest, const LoopLimit& limit, HostCode& code) {
  return {code.import(nest.fn, limit.first), code.import(nest.fn, limit.step),
          code.import(nest.fn, limit.counted->bound), limit.counted->condition, nest.fn[limit.first].type};
}

class Planner {
 public:
  Planner(const Source& source, ir::Function loop, uint32_t header_bci, const Hints& hints)
      : source_(source), header_bci_(header_bci), hints_(hints), nest_(std::move(loop)), ranges_(nest_, *footprint_) {}

  Result<std::vector<KernelPlan>, Rejected> plan() {
    CRATON_TRY(check_shape());
    CRATON_TRY(classify_variables());
    CRATON_TRY(collect_accesses());
    CRATON_TRY(check_arrays());
    CRATON_TRY(check_reductions());
    mark_exact_stores();
    collect_checks();

    std::vector<GridLoop> grid = choose_grid(nest_, touches_, reductions_);
    std::vector<KernelPlan> plans;
    const bool can_hope =
        can_alias() || std::ranges::any_of(checks_, [](const Check& each) { return each.guard && !each.certain; });
    if (can_hope) plans.push_back(make_plan(grid, Outlook::Optimistic));
    for (; !grid.empty(); grid.pop_back()) plans.push_back(make_plan(grid, Outlook::General));
    if (std::ranges::any_of(plans, [](const KernelPlan& each) { return each.scalars.size() > kMaxScalars; })) {
      return too_large("values from outside", kMaxScalars);
    }
    return plans;
  }

 private:
  struct Check {
    ValueId inst;
    std::optional<Guard> guard;  // If the host can make it.
    bool certain;                // If the guard fails, Java throws.
  };

  Rejected sequential(uint32_t bci, std::string cause, std::string fix) const {
    return source_.reject(Reason::Dependence, bci, std::move(cause), std::move(fix));
  }

  Rejected too_large(std::string_view what, size_t limit) const {
    return source_.reject(Reason::TooLarge, header_bci_, fmt::format("the loop has more than {} {}", limit, what),
                          "split it into several loops");
  }

  std::string name_of(ValueId value) const {
    const ir::Inst& inst = nest_.fn[value];
    return inst.op == Op::Param ? source_.variable(inst.immediate, header_bci_) : "an array";
  }

  Proof check_shape() const {
    if (nest_.state() == kNoValue) return sequential(header_bci_, "the loop never repeats", "remove it");
    if (nest_.loops.irreducible()) {
      return source_.reject(Reason::Unsupported, header_bci_, "a loop has two ways in", "compile it with javac");
    }
    if (nest_.limits[kRoot].kind != LoopLimit::Kind::Fixed) {
      return sequential(header_bci_, "the number of iterations is not known when the loop starts",
                        "step an int or a long by a fixed amount up to a bound held in a local variable");
    }
    for (const ir::Edge exit : nest_.loops[kRoot].exits) {
      const auto tests_here = [&](const LoopLimit& limit) { return limit.counted->test == exit.from; };
      if (std::ranges::any_of(nest_.root_limits, tests_here)) continue;
      return sequential(nest_.fn.terminator(exit.from).bci, "an iteration can end the loop early",
                        "let every iteration run, and use continue to skip its work");
    }
    for (ValueId value = 0; value < nest_.forms.size(); ++value) {
      const ir::Inst& inst = nest_.fn[value];
      if (inst.effect() == ir::Effect::Runtime) {
        return source_.reject(Reason::Unsupported, inst.bci, "the loop works with an object",
                              "move that out of the loop");
      }
      if (inst.type == ir::Type::Ref && !nest_.host.contains(value)) {
        return sequential(inst.bci, "a variable names different arrays in different iterations",
                          "choose the array before the loop, or branch to a statement for each");
      }
    }
    return {};
  }

  // Whatever one iteration hands to the next, or to the code after the loop, is a phi of the header.
  Proof classify_variables() {
    const std::vector<ValueId> slots = nest_.fn[nest_.state()].operands;
    for (uint32_t slot = 0; slot < slots.size(); ++slot) {
      const ValueId value = slots[slot];
      if (value == kNoValue || !nest_.contains(kRoot, value)) continue;
      const std::optional<ir::Induction> induction = ir::find_induction(nest_.fn, nest_.loops, kRoot, value);
      if (induction && nest_.host.contains(induction->step)) {
        const ValueId step = induction->step;
        inductions_.emplace_back(
            slot, induction->subtracts ? nest_.fn.add(ir::kEntry, {Op::Neg, nest_.fn[step].type, {step}}) : step);
        continue;
      }
      std::optional<ReductionChain> chain = find_reduction(nest_, value);
      if (!chain || (ir::is_floating(nest_.fn[value].type) && chain->op != Op::Add)) {
        const ir::Inst& update = nest_.fn[nest_.fn.incoming(value, nest_.loops[kRoot].latches[0])];
        return sequential(
            update.block == ir::kEntry ? header_bci_ : update.bci,
            source_.variable(slot, header_bci_) + " carries a value out of an iteration",
            "declare it inside the loop, or make it an int or long sum, min, max, and, or or xor that the "
            "loop does not otherwise read");
      }
      reductions_.push_back(std::move(*chain));
      reduction_slots_.push_back(slot);
    }
    return {};
  }

  Proof collect_accesses() {
    for (ValueId value = 0; value < nest_.forms.size(); ++value) {
      const ir::Inst inst = nest_.fn[value];
      if (inst.op != Op::Load && inst.op != Op::Store) continue;
      if (touches_.size() == kMaxAccesses) return too_large("array accesses", kMaxAccesses);
      const ValueId array = inst.operands[0];
      Access access = {.array = footprint_->code.import(nest_.fn, array),
                       .subscript = ranges_.subscript(inst.operands[1], inst.block),
                       .writes = inst.op == Op::Store,
                       .exact = false,
                       .name = name_of(array),
                       .where = source_.where(inst.bci)};
      touches_.push_back({value, ranges_.has_bounded_terms(access.subscript)});
      footprint_->accesses.push_back(std::move(access));
      if (std::ranges::count(arrays_, array) == 0) arrays_.push_back(array);
    }
    if (arrays_.size() > kMaxArrays) return too_large("arrays", kMaxArrays);
    for (LoopId loop = 0; loop < nest_.limits.size(); ++loop) {
      footprint_->loops.emplace_back();
      if (nest_.limits[loop].kind == LoopLimit::Kind::Fixed)
        footprint_->loops[loop] = import_trip_count(nest_, nest_.limits[loop], footprint_->code);
    }
    return {};
  }

  Proof check_arrays() const {
    if (reductions_.empty() && std::ranges::none_of(footprint_->accesses, &Access::writes)) {
      return sequential(header_bci_, "the loop writes no array and computes no reduction",
                        "store or return its results");
    }
    const std::optional<Conflict> conflict = find_conflict(nest_, touches_, {kRoot});
    if (!conflict) return {};
    const std::string array = name_of(nest_.fn[conflict->store].operands[0]);
    const ir::Inst& other = nest_.fn[conflict->other];
    if (conflict->kind == Conflict::Kind::Repeated) {
      return sequential(other.bci, "several iterations write the same element of " + array,
                        "give each iteration elements of its own, or accumulate in a local variable");
    }
    if (conflict->kind == Conflict::Kind::Unknown && other.op == Op::Store) {
      return sequential(other.bci, fmt::format("the subscript of a store to {} may repeat", array),
                        "loop over the elements to be written, with a subscript such as a * i + b");
    }
    return sequential(other.bci,
                      fmt::format("an iteration {} {} an element of {} that another writes",
                                  conflict->kind == Conflict::Kind::Unknown ? "may" : "can",
                                  other.op == Op::Load ? "read" : "write", array),
                      "read one array and write another");
  }

  Proof check_reductions() const {
    for (size_t i = 0; i < reductions_.size(); ++i) {
      if (!ir::is_floating(nest_.fn[reductions_[i].phi].type)) continue;
      return source_.reject(Reason::FloatReduction, nest_.fn[reductions_[i].updates[0]].bci,
                            fmt::format("the floating-point sum in {} depends on the order of its terms",
                                        source_.variable(reduction_slots_[i], header_bci_)),
                            "sum fixed-point values in a long, or store the terms and add them up in a second loop");
    }
    return {};
  }

  // Whether `index` takes every value of its form, if one of `blocks` runs in each iteration.
  bool covers_its_form(ValueId index, const std::vector<BlockId>& blocks) const {
    const auto counts_around = [&](const auto& term) {
      return term.first.kind == Variable::Kind::Counter && nest_.loops.contains(term.first.id, blocks[0]);
    };
    return std::ranges::all_of(nest_.forms[index].terms, counts_around) && nest_.always_runs(blocks);
  }

  // Stores to the same element count together, since each arm of a branch may have its own.
  void mark_exact_stores() {
    std::map<std::tuple<ValueId, Form, LoopId, bool>, std::vector<size_t>> groups;
    for (size_t i = 0; i < touches_.size(); ++i) {
      const ir::Inst& inst = nest_.fn[touches_[i].inst];
      const LoopId loop = nest_.loops.innermost(inst.block);
      if (inst.op != Op::Store || nest_.limits[loop].kind != LoopLimit::Kind::Fixed) continue;
      groups[{inst.operands[0], nest_.forms[inst.operands[1]], loop, nest_.is_past_test(loop, inst.block)}].push_back(
          i);
    }
    for (const auto& [key, stores] : groups) {
      std::vector<BlockId> blocks;
      for (const size_t i : stores) blocks.push_back(nest_.fn[touches_[i].inst].block);
      const bool exact = covers_its_form(nest_.fn[touches_[stores[0]].inst].operands[1], blocks);
      for (const size_t i : stores) footprint_->accesses[i].exact = exact;
    }
  }

  void collect_checks() {
    for (ValueId value = 0; value < nest_.forms.size(); ++value) {
      const ir::Inst inst = nest_.fn[value];
      if (inst.effect() != ir::Effect::Throws) continue;
      const ValueId tested = inst.operands.back();
      const std::string where = source_.where(inst.bci);
      if (!nest_.host.contains(tested)) {
        if (inst.op == Op::CheckZero && hints_.div_by_zero && !hints_.automatic) waived_checks_.push_back(value);
        continue;
      }
      Guard guard = {footprint_->code.import(nest_.fn, tested), std::nullopt, ""};
      if (inst.op != Op::CheckBounds) {
        guard.text =
            inst.op == Op::CheckNull ? name_of(tested) + " is null" : fmt::format("the divisor at {} is zero", where);
        checks_.push_back({value, std::move(guard), nest_.always_runs({inst.block})});
        continue;
      }
      guard.subscript = ranges_.subscript(inst.operands[0], inst.block);
      const ValueId array = nest_.fn[tested].op == Op::Length ? nest_.fn[tested].operands[0] : tested;
      guard.text = fmt::format("the subscript of {} at {} may be out of bounds", name_of(array), where);
      const bool bounded = ranges_.is_bounded(*guard.subscript);
      checks_.push_back({value, bounded ? std::optional(std::move(guard)) : std::nullopt,
                         covers_its_form(inst.operands[0], {inst.block})});
    }
  }

  std::vector<ArrayArgument> array_arguments() const {
    std::vector<ArrayArgument> arguments(arrays_.size());
    for (size_t i = 0; i < touches_.size(); ++i) {
      const ir::Inst& inst = nest_.fn[touches_[i].inst];
      const Access& access = footprint_->accesses[i];
      ArrayArgument& argument = arguments[std::ranges::find(arrays_, inst.operands[0]) - arrays_.begin()];
      argument.element = inst.element();
      argument.name = access.name;
      (access.writes ? argument.written : argument.read) = true;
      argument.masked |= access.writes && !access.exact;
    }
    return arguments;
  }

  std::vector<CarriedVariable> carried_variables() const {
    std::vector<CarriedVariable> carried;
    const std::vector<ValueId>& slots = nest_.fn[nest_.state()].operands;
    for (uint32_t slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot] == kNoValue || !nest_.contains(kRoot, slots[slot])) continue;
      carried.push_back({slot, nest_.fn[slots[slot]].type, source_.variable(slot, header_bci_)});
    }
    return carried;
  }

  bool can_alias() const {
    const std::vector<ArrayArgument> arguments = array_arguments();
    return std::ranges::any_of(arguments, [&](const ArrayArgument& each) {
      return each.written && std::ranges::count(arguments, each.element, &ArrayArgument::element) > 1;
    });
  }

  KernelPlan make_plan(const std::vector<GridLoop>& grid, Outlook outlook) {
    const auto host = std::make_shared<HostPlan>();
    for (const auto [loop, tests_last] : grid) {
      HostPlan::Dimension& dimension = host->dimensions.emplace_back(HostPlan::Dimension{loop, {}, tests_last});
      for (const LoopLimit& limit : loop == kRoot ? nest_.root_limits : std::vector{nest_.limits[loop]}) {
        dimension.tests.push_back(import_trip_count(nest_, limit, host->grid_code));
      }
    }
    for (const auto& [slot, step] : inductions_) {
      host->inductions.push_back({slot, nest_.fn[step].type, host->grid_code.import(nest_.fn, step)});
    }
    host->reduction_slots = reduction_slots_;
    host->footprint = footprint_;
    for (const ValueId array : arrays_) host->arrays.push_back(footprint_->code.import(nest_.fn, array));

    BodySpec spec = {grid, reductions_, arrays_, waived_checks_};
    for (const Check& check : checks_) {
      if (!check.guard || (outlook == Outlook::General && !check.certain)) continue;
      host->guards.push_back(*check.guard);
      spec.dropped_checks.push_back(check.inst);
    }

    KernelPlan plan;
    plan.dimensions = grid.size();
    plan.contiguous_dimension = choose_contiguous_dimension(nest_, touches_, grid);
    plan.arrays = array_arguments();
    plan.carried = carried_variables();
    for (const ReductionChain& chain : reductions_) plan.reductions.push_back({chain.op, nest_.fn[chain.phi].type});
    plan.may_alias = outlook == Outlook::General && can_alias();
    build_kernel_body(nest_, spec, plan, *host);
    plan.host = host;
    return plan;
  }

  const Source& source_;
  const uint32_t header_bci_;
  const Hints hints_;
  LoopNest nest_;
  const std::shared_ptr<Footprint> footprint_ = std::make_shared<Footprint>();
  RangeBuilder ranges_;
  std::vector<std::pair<uint32_t, ValueId>> inductions_;  // The slot and the step of each.
  std::vector<ReductionChain> reductions_;
  std::vector<uint32_t> reduction_slots_;
  std::vector<Touch> touches_;  // In the order of the footprint's accesses.
  std::vector<ValueId> arrays_;
  std::vector<Check> checks_;
  std::vector<ValueId> waived_checks_;
};

}  // namespace

Result<std::vector<KernelPlan>, Rejected> plan_nest(const Source& source, ir::Function loop, uint32_t header_bci,
                                                    const Hints& hints) {
  return Planner(source, std::move(loop), header_bci, hints).plan();
}

}  // namespace craton::analyzer
