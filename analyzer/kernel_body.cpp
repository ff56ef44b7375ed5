#include "analyzer/kernel_body.hpp"

#include <algorithm>
#include <map>

#include "analyzer/promotion.hpp"
#include "ir/passes.hpp"

namespace craton::analyzer {
namespace {

using ir::BlockId;
using ir::kEntry;
using ir::kNoValue;
using ir::Op;
using ir::Type;
using ir::ValueId;

// Until the scalars have been picked, a Param is a slot of the frame, and so array argument i goes by ~i.
void name_arrays(ir::Function& fn, const std::vector<ValueId>& arrays) {
  std::map<ValueId, ValueId> arguments;
  for (int64_t i = 0; i < std::ssize(arrays); ++i)
    arguments[arrays[i]] = fn.add(kEntry, {Op::Param, Type::Ref, {}, ~i});
  for (ir::Inst& inst : fn.insts) {
    if (inst.op == Op::Load || inst.op == Op::Store) inst.operands[0] = arguments[inst.operands[0]];
  }
  // The entry block may load from them.
  fn.bring_forward(kEntry, [&](ValueId value) { return fn[value].op == Op::Param; });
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
    fn[check].op = Op::CheckZero;
    fn[check].operands = {flag};
  }
}

// Turns each loop of the grid into the one iteration of it that a point runs. Ids are the nest's throughout.
class Unlooper {
 public:
  Unlooper(const LoopNest& nest, const BodySpec& spec, ir::Function& fn) : nest_(nest), spec_(spec), fn_(fn) {}

  void run() {
    // Innermost first: what an inner loop leaves in a reduction is what the outer one takes round.
    for (size_t d = spec_.grid.size(); d-- > 0;) {
      replace_phis(spec_.grid[d], d);
      cut_back_edge(spec_.grid[d]);
    }
    replacements_.apply(fn_);
  }

 private:
  void replace_phis(const GridLoop& grid_loop, size_t dimension) {
    const ir::Loop& loop = nest_.loops[grid_loop.loop];
    for (const ValueId phi : fn_.phis(loop.header)) {
      const auto chain =
          std::ranges::find_if(spec_.reductions, [&](const ReductionChain& each) -> bool { return each.members[phi]; });
      if (chain == spec_.reductions.end()) {
        replacements_.add(
            phi, value_at_point(*ir::find_induction(nest_.fn, nest_.loops, grid_loop.loop, phi), loop, dimension));
      } else if (grid_loop.loop == kRoot) {
        replacements_.add(phi, fn_.add(kEntry, {Op::Accumulator, fn_[phi].type, {}, chain - spec_.reductions.begin()}));
      } else if (!grid_loop.tests_last) {
        const ValueId result = fn_.incoming(phi, loop.latches[0]);
        for (ir::Inst& user : fn_.insts) {
          if (user.block != ir::kNoBlock && !nest_.loops.contains(grid_loop.loop, user.block)) {
            std::ranges::replace(user.operands, phi, result);
          }
        }
      }
    }
  }

  ValueId value_at_point(const ir::Induction& induction, const ir::Loop& loop, size_t dimension) {
    const Type type = fn_[induction.phi].type;
    ValueId index = fn_.add(kEntry, {Op::GridIndex, Type::Int, {}, static_cast<int64_t>(dimension)});
    if (type == Type::Long) index = fn_.add(loop.preheader, {Op::Convert, type, {index}});
    const ValueId moved = fn_.add(loop.preheader, {Op::Mul, type, {index, induction.step}});
    return fn_.add(loop.preheader, {induction.subtracts ? Op::Sub : Op::Add, type, {induction.start, moved}});
  }

  void cut_back_edge(const GridLoop& grid_loop) {
    const ir::Loop& loop = nest_.loops[grid_loop.loop];
    const ir::CountedLoop& counted = *nest_.limits[grid_loop.loop].counted;
    if (grid_loop.tests_last) return fn_.keep_only_edge(counted.test, counted.exit);
    const BlockId latch = loop.latches[0];
    if (grid_loop.loop == kRoot) {
      for (const LoopLimit& limit : nest_.root_limits) fn_.keep_only_edge(limit.counted->test, limit.counted->body);
      ir::Inst& result = fn_[fn_.blocks[counted.exit].insts.back()];
      for (const ReductionChain& chain : spec_.reductions) result.operands.push_back(fn_.incoming(chain.phi, latch));
    }
    fn_.keep_only_edge(counted.test, counted.body);
    fn_.remove_edge(latch, loop.header);
    fn_.add_edge(latch, counted.exit);
  }

  const LoopNest& nest_;
  const BodySpec& spec_;
  ir::Function& fn_;
  ir::Replacements replacements_;
};

// Spells a form from the outside in, so that neighbouring subscripts share all but their constants, and each partial
// sum can leave the loops that do not change it.
ValueId emit_sum(ir::Function& fn, const ir::Loops& loops, const Form& form, ValueId user) {
  ValueId sum = kNoValue;
  const auto add = [&](ValueId term) {
    sum = sum == kNoValue ? term : fn.add_before(user, {Op::Add, Type::Int, {sum, term}});
  };
  const auto add_terms = [&](bool in_loops) {
    for (const auto& [variable, coefficient] : form.terms) {
      ValueId value = variable.id;
      if ((loops.innermost(fn[value].block) != ir::kNoLoop) != in_loops) continue;
      if (fn[value].type == Type::Long) value = fn.add_before(user, {Op::Convert, Type::Int, {value}});
      add(fn.add_before(user, {Op::Mul, Type::Int, {value, coefficient.emit(fn)}}));
    }
  };
  const Polynomial constant(form.base.constant_term());
  add_terms(false);
  add((form.base - constant).emit(fn));
  add_terms(true);
  add(constant.emit(fn));
  return sum;
}

void reassociate_subscripts(ir::Function& fn) {
  const ir::Loops loops(fn, ir::Dominators(fn));
  const HostValues host(fn);
  std::vector<Form> forms(fn.insts.size());
  for (ValueId value = 0; value < forms.size(); ++value) {
    if (ir::is_integer(fn[value].type)) forms[value] = expand(fn, host, value, forms);
  }
  const std::vector<std::vector<ValueId>> users = ir::find_users(fn);
  const auto is_subscript_of = [&](ValueId value, ValueId user) {
    const Op op = fn[user].op;
    if (op == Op::Store) return fn[user].operands[2] != value;
    return op == Op::Load || (op == Op::CheckBounds && fn[user].operands[1] != value);
  };
  for (ValueId value = 0; value < forms.size(); ++value) {
    if (fn[value].type != Type::Int || host.contains(value)) continue;
    for (const ValueId user : users[value]) {
      if (!is_subscript_of(value, user)) continue;
      const ValueId sum = emit_sum(fn, loops, forms[value], user);
      std::ranges::replace(fn[user].operands, value, sum);
    }
  }
  // The coefficients went to the end of the entry block, which may use them.
  fn.bring_forward(kEntry, [&](ValueId value) { return host.contains(value); });
}

// Moves all that the host can compute out of the kernel, and passes what the rest needs of it as Params.
void pick_scalars(ir::Function& fn, KernelPlan& plan, HostPlan& host_plan) {
  const ir::Function original = fn;
  const HostValues host(original);
  const std::vector<std::vector<ValueId>> users = ir::find_users(original);
  for (ValueId value = 0; value < users.size(); ++value) {
    const Type type = original[value].type;
    if (!host.contains(value) || original.constant(value) ||
        std::ranges::all_of(users[value], [&](ValueId user) { return host.contains(user); })) {
      continue;
    }
    if (type == Type::Ref) {
      fn[value].immediate = ~fn[value].immediate;
      continue;
    }
    ir::Inst replacement = {Op::Param, type == Type::Bool ? Type::Int : type, {}, std::ssize(plan.scalars)};
    plan.scalars.push_back(replacement.type);
    host_plan.scalars.push_back(host_plan.scalar_code.import(original, value));
    if (type == Type::Bool) {
      const ValueId flag = fn.add_before(value, replacement);
      replacement = {Op::Compare, type, {flag, fn.add_constant(Type::Int, 0)}, static_cast<int64_t>(ir::Condition::Ne)};
    }
    replacement.block = kEntry;
    fn[value] = std::move(replacement);
  }
  ir::remove_dead_code(fn);
}

}  // namespace

void build_kernel_body(const LoopNest& nest, const BodySpec& spec, KernelPlan& plan, HostPlan& host) {
  ir::Function fn = nest.fn;
  fn.erase(nest.state());
  for (const ValueId check : spec.dropped_checks) fn.erase(check);
  name_arrays(fn, spec.arrays);
  lower_null_checks(fn);
  Unlooper(nest, spec, fn).run();
  ir::optimize(fn);
  reassociate_subscripts(fn);
  ir::optimize(fn);
  promote_elements(fn, plan.may_alias);
  ir::optimize(fn);
  pick_scalars(fn, plan, host);
  ir::optimize(fn);
  plan.may_fault =
      std::ranges::any_of(fn.insts, [](const ir::Inst& inst) { return inst.effect() == ir::Effect::Throws; });
  plan.body = std::move(fn);
}

}  // namespace craton::analyzer
