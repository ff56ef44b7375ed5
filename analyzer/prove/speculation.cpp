#include "analyzer/prove/speculation.hpp"

#include <algorithm>

#include "analyzer/prove/versions.hpp"
#include "ir/passes/passes.hpp"
#include "ir/passes/pipeline.hpp"

namespace craton::analyzer {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;

enum class Behavior : uint8_t { Changes, Idles, Works };

// What the loop does for as long as `compare` has that outcome.
Behavior behavior_if(const LoopNest& nest, ValueId phi, ValueId compare, bool outcome) {
  const std::vector<ValueId>& slots = nest.fn[nest.state()].operands;
  const auto slot = std::ranges::find(slots, phi) - slots.begin();
  const ir::CurrentMethod trial("a trial copy");  // Its steps are not the method's.
  ir::Function fn = nest.fn;
  fn.replace_uses(compare, fn.add_constant(Type::Bool, outcome));
  ir::optimize(fn);
  const ir::Inst& state = *std::ranges::find(fn.insts, Op::State, &ir::Inst::op);
  const bool repeats = fn.blocks[state.block].predecessors.size() > 1;
  const ir::Inst& variable = fn[state.operands[slot]];
  const auto keeps_outcome = [&](ValueId value) {
    const ir::Inst& test = nest.fn[compare];
    const ir::Bits operands[] = {fn[value].immediate, nest.fn[test.operands[1]].immediate};
    return fn.constant(value) &&
           ir::evaluate({Op::Compare, Type::Bool, variable.type, test.immediate}, operands) == outcome;
  };
  if (variable.op == Op::Phi && std::ranges::none_of(variable.operands, keeps_outcome)) return Behavior::Changes;
  return repeats && std::ranges::count(fn.insts, Op::Store, &ir::Inst::op) != 0 ? Behavior::Works : Behavior::Idles;
}

}  // namespace

std::optional<ir::Function> speculate_invariant(const LoopNest& nest, ValueId phi) {
  const std::vector<ValueId> readers = Versions(nest, phi).readers;
  if (!ir::is_integer(nest.fn[phi].type) || readers.size() != 1 || nest.fn[readers[0]].op != Op::Compare ||
      !nest.fn.constant(nest.fn[readers[0]].operands[1])) {
    return std::nullopt;
  }
  const Behavior behavior =
      std::max(behavior_if(nest, phi, readers[0], true), behavior_if(nest, phi, readers[0], false));
  if (behavior == Behavior::Changes) return std::nullopt;

  ir::Function fn = nest.fn;
  const ir::Loop& root = nest.loops[kRoot];
  const ValueId start = fn.incoming(phi, root.preheader);
  const ValueId is_unchanged =
      fn.add(root.latches[0],
             {Op::Compare, Type::Bool, {nest.next_value(phi), start}, static_cast<int64_t>(ir::Condition::Eq)});
  const ValueId flag =
      fn.add(root.latches[0],
             {Op::Select, Type::Int, {is_unchanged, fn.add_constant(Type::Int, 1), fn.add_constant(Type::Int, 0)}});
  fn.add(root.latches[0], {behavior == Behavior::Idles ? Op::ExitUnless : Op::Require,
                           Type::Void,
                           {flag},
                           0,
                           nest.fn[readers[0]].position});
  fn.replace_uses(phi, start);
  ir::after_step("speculate_invariant", fn);
  ir::optimize(fn);
  return fn;
}

}  // namespace craton::analyzer
