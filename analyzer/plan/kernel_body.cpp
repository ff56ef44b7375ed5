#include "analyzer/plan/kernel_body.hpp"

#include <algorithm>
#include <map>

#include "analyzer/plan/grid_mapping.hpp"
#include "analyzer/plan/promotion.hpp"
#include "analyzer/plan/subscripts.hpp"
#include "ir/passes/passes.hpp"
#include "ir/passes/pipeline.hpp"
#include "support/assert.hpp"

namespace craton::analyzer {
namespace {

using ir::BlockId;
using ir::kEntry;
using ir::kNoValue;
using ir::Op;
using ir::Type;
using ir::ValueId;

void name_arrays(ir::Function& fn, const std::vector<ValueId>& arrays) {
  std::map<ValueId, ValueId> arguments;
  for (int64_t i = 0; i < std::ssize(arrays); ++i) arguments[arrays[i]] = fn.add(kEntry, {Op::Array, Type::Ref, {}, i});
  for (ir::Inst& inst : fn.insts) {
    if (ir::is_access(inst.op)) inst.operands[0] = arguments[inst.operands[0]];
  }
  // The entry block may load from them.
  fn.bring_forward(kEntry, [&](ValueId value) { return fn[value].op == Op::Param || fn[value].op == Op::Array; });
}

// The kernel has no references to test, so the host tells it whether there is an array. A check in the entry block is
// certain to run, and so has become a guard.
void lower_null_checks(ir::Function& fn) {
  for (ValueId check = 0; check < fn.insts.size(); ++check) {
    if (fn[check].op != Op::CheckNull || fn[check].block == ir::kNoBlock) continue;
    const ValueId exists = fn.add(kEntry, {Op::Compare,
                                           Type::Bool,
                                           {fn[check].operands[0], fn.add_constant(Type::Ref, 0)},
                                           static_cast<int64_t>(ir::Condition::Ne)});
    const ValueId flag =
        fn.add(kEntry, {Op::Select, Type::Int, {exists, fn.add_constant(Type::Int, 1), fn.add_constant(Type::Int, 0)}});
    fn[check].op = Op::Require;
    fn[check].operands = {flag};
  }
}

void fold_into_bins(ir::Function& fn, const std::vector<Histogram>& histograms) {
  for (const Histogram& histogram : histograms) {
    for (const auto [op, store, share, branch] : histogram.updates) {
      const ValueId folded = op == Op::Sub ? fn.add_before(store, {Op::Neg, fn[share].type, {share}}) : share;
      fn[store].op = Op::Update;
      fn[store].operands[2] = folded;
      if (branch == kNoValue) continue;
      const ValueId always = fn.add_constant(Type::Bool, fn.blocks[fn[branch].block].successors[0] == fn[store].block);
      fn[branch].operands[0] = always;
    }
  }
}

// Adds a last reduction, which counts the stores to scattered arrays. `fn` is optimised.
void count_scattered_stores(ir::Function& fn, KernelPlan& plan) {
  const ValueId one = fn.add_constant(Type::Long, 1);
  std::vector<ValueId> phis(fn.blocks.size());
  std::vector<ValueId> counts(fn.blocks.size());  // At the end of each block.
  phis[kEntry] = fn.add_before(one, {Op::Accumulator, Type::Long, {}, std::ssize(plan.reductions)});
  plan.reductions.push_back({Op::Add, Type::Long});
  for (BlockId block = 0; block < fn.blocks.size(); ++block) {
    if (block != kEntry) phis[block] = fn.add(block, {Op::Phi, Type::Long});
    ValueId& count = counts[block] = phis[block];
    for (const ValueId value : std::vector(fn.blocks[block].insts)) {
      if (fn[value].op == Op::Store && plan.arrays[fn[fn[value].operands[0]].immediate].scattered) {
        count = fn.add_before(value, {Op::Add, Type::Long, {count, one}});
      }
      if (fn[value].op == Op::Return) fn[value].operands.push_back(count);
    }
  }
  for (BlockId block = 0; block < fn.blocks.size(); ++block) {
    for (const BlockId way : fn.blocks[block].predecessors) fn[phis[block]].operands.push_back(counts[way]);
  }
}

// Moves all that the host can compute out of the kernel, and passes what the rest needs of it as Params.
void pick_scalars(ir::Function& fn, KernelPlan& plan, HostPlan& host_plan) {
  const ir::Function original = fn;
  const HostValues host(original);
  const std::vector<Form> forms = subscript_forms(original, host);
  const std::vector<std::vector<ValueId>> users = ir::find_users(original);
  HostCode code;
  const auto first_step = static_cast<HostId>(host_plan.scalar_code.steps().size());
  for (ValueId value = 0; value < users.size(); ++value) {
    const Type type = original[value].type;
    if (!host.contains(value) || original.constant(value) || original[value].op == Op::Array ||
        std::ranges::all_of(users[value], [&](ValueId user) { return host.contains(user); })) {
      continue;
    }
    CRATON_ASSERT(type != Type::Ref, "a kernel has no references but its arrays");
    ir::Inst replacement = {Op::Param, type == Type::Bool ? Type::Int : type, {}, std::ssize(plan.scalars)};
    plan.scalars.push_back(replacement.type);
    host_plan.scalars.push_back(first_step + code.import(original, value));
    host_plan.scalar_forms.push_back(ir::is_integer(type) ? forms[value].base : Polynomial::of_value(value));
    if (type == Type::Bool) {
      const ValueId flag = fn.add_before(value, replacement);
      replacement = {Op::Compare, type, {flag, fn.add_constant(Type::Int, 0)}, static_cast<int64_t>(ir::Condition::Ne)};
    }
    replacement.block = kEntry;
    fn[value] = std::move(replacement);
  }
  // Another body of the same plan may have come first.
  for (HostCode::Step step : code.steps()) {
    for (HostId& operand : step.operands) operand += first_step;
    host_plan.scalar_code.append(step);
  }
  ir::remove_dead_code(fn);
}

// Changes `fn`, and optimises what comes of it.
template <typename Pass>
void optimized_step(std::string_view name, ir::Function& fn, const Pass& pass) {
  ir::step(name, fn, [&](ir::Function&) { pass(); });
  ir::optimize(fn);
}

// `plan` is complete, and `fn` is its body from before promotion.
std::shared_ptr<KernelPlan> build_in_place(ir::Function fn, KernelPlan plan, std::vector<TableSlot> tables,
                                           HostPlan& host) {
  const auto argument_of = [&](const TableSlot& table) {
    return std::ranges::find(plan.arrays, table.slot, &ArrayArgument::slot);
  };
  // A launch that may be undone writes to copies, and so does a histogram.
  std::erase_if(tables, [&](const TableSlot& table) {
    return argument_of(table)->written && (plan.may_fault || scatters(plan) || argument_of(table)->fold);
  });
  if (tables.empty()) return nullptr;
  const auto optimized = [&](std::string_view name, const auto& pass) { optimized_step(name, fn, pass); };
  // A copy has an element for every position, but a member may be null or short, which only a check rules out.
  const auto is_safe = [](const ir::Inst& /*load*/, bool has_check) { return !has_check; };
  const auto is_member = [](const ir::Inst& load, bool /*has_check*/) { return load.type == Type::Ref; };
  optimized("unclamp_indices", [&] { unclamp_indices(fn, tables); });
  optimized("promote_elements", [&] { promote_elements(fn, plan.may_alias, is_safe); });
  optimized("address_in_place", [&] { address_in_place(fn, tables, plan.arrays); });
  optimized("promote_members", [&] { promote_elements(fn, plan.may_alias, is_member); });
  optimized("pick_scalars", [&] { pick_scalars(fn, plan, host); });
  plan.body = std::move(fn);
  return std::make_shared<KernelPlan>(std::move(plan));
}

}  // namespace

void build_kernel_body(const LoopNest& nest, const BodySpec& spec, KernelPlan& plan, HostPlan& host) {
  ir::Function fn = nest.fn;
  const auto optimized = [&](std::string_view name, const auto& pass) { optimized_step(name, fn, pass); };
  ir::step("drop_guarded_checks", fn, [&](ir::Function&) {
    fn.erase(nest.state());
    for (const ValueId check : spec.dropped_checks) fn.erase(check);
  });
  ir::step("name_arrays", fn, [&](ir::Function&) { name_arrays(fn, spec.arrays); });
  ir::step("lower_null_checks", fn, lower_null_checks);
  if (!spec.histograms.empty())
    ir::step("fold_into_bins", fn, [&](ir::Function&) { fold_into_bins(fn, spec.histograms); });
  optimized("map_to_grid", [&] { map_to_grid(nest, spec.grid, spec.variables, fn, plan, host); });
  if (scatters(plan)) optimized("count_scattered_stores", [&] { count_scattered_stores(fn, plan); });
  optimized("reassociate_subscripts", [&] { reassociate_subscripts(fn); });
  if (!plan.may_alias && !scatters(plan) && ir::step("forward_elements", fn, forward_elements)) ir::optimize(fn);
  ir::Function unpromoted = spec.in_place.empty() ? ir::Function{} : fn;
  optimized("promote_elements",
            [&] { promote_elements(fn, plan.may_alias, [](const ir::Inst&, bool) { return true; }); });
  optimized("pick_scalars", [&] { pick_scalars(fn, plan, host); });
  CRATON_ASSERT(std::ranges::count(fn.insts, Op::Return, &ir::Inst::op) <= 1, "a point has one way to finish");
  plan.may_fault =
      std::ranges::any_of(fn.insts, [](const ir::Inst& inst) { return inst.effect() == ir::Effect::Throws; });
  plan.may_leave = std::ranges::count(fn.insts, Op::ExitUnless, &ir::Inst::op) != 0;
  plan.body = std::move(fn);
  if (!spec.in_place.empty()) plan.in_place = build_in_place(std::move(unpromoted), plan, spec.in_place, host);
}

}  // namespace craton::analyzer
