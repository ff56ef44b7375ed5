#include "cpu-jit/methods/front/unit.hpp"

#include "cpu-jit/methods/front/linked_world.hpp"
#include "cpu-jit/methods/front/nested_locks.hpp"
#include "cpu-jit/methods/front/validity.hpp"
#include "ir/passes/passes.hpp"
#include "ir/passes/pipeline.hpp"

namespace craton::jit {
namespace {

// A frame does not grow, and a callee that runs for long polls. So does a loop around a call.
void drop_stack_checks(ir::Function& fn) {
  const ir::Dominators dominators(fn);
  std::vector<bool> has_checked(fn.blocks.size());
  for (const ir::BlockId block : dominators.order()) {
    has_checked[block] = block != ir::kEntry && has_checked[dominators.parent(block)];
    const std::vector<ir::ValueId>& insts = fn.blocks[block].insts;
    for (size_t i = 0; i < insts.size(); ++i) {
      if (fn[insts[i]].op != ir::Op::CheckStack) continue;
      if (has_checked[block] && fn[insts[i + 1]].op == ir::Op::Call) fn[insts[i]].block = ir::kNoBlock;
      has_checked[block] = true;
    }
  }
  fn.sweep();
}

}  // namespace

bool Unit::is_never_null(ir::ValueId object) const {
  const ir::Inst& made = fn[object];
  const bool is_receiver =
      made.op == ir::Op::Param && made.immediate == 0 && !code->point.method->is_static() && !starts_at_loop();
  return is_receiver || made.op == ir::Op::Allocate || fn.constant(object).value_or(0) != 0;
}

// Not for null, nor in an object that is still young because nothing since its allocation can have collected.
bool Unit::needs_barrier(const ir::Inst& store) const {
  if (fn.constant(store.operands.back()) == 0) return false;
  const ir::Inst& holder = fn[store.operands[0]];
  if (holder.op != ir::Op::Allocate || holder.operands.size() > 1 || holder.block != store.block) return true;
  const std::vector<ir::ValueId>& block = fn.blocks[store.block].insts;
  const auto next = std::find_if(std::ranges::find(block, store.operands[0]) + 1, block.end(), [&](ir::ValueId id) {
    return &fn[id] == &store || (fn[id].effect() == ir::Effect::Runtime && fn[id].op != ir::Op::Fence);
  });
  return &fn[*next] != &store;
}

const vm::CallSite* Unit::site_at(ir::Position position) {
  const vm::CallSite*& site = sites[position];
  if (site != nullptr) return site;
  const ir::Inlining* inlining = position.inlining != 0 ? &inlinings[position.inlining - 1] : nullptr;
  const vm::CallSite made = inlining != nullptr
                                ? vm::CallSite{&method_of(inlining->method), position.bci, site_at(inlining->call)}
                                : vm::CallSite{code->point.method, position.bci, nullptr};
  return site = &code->sites.emplace_front(made);
}

uint32_t Unit::encode_exit(ir::ValueId state, const std::function<size_t(ir::ValueId)>& word_of) {
  using Kind = vm::ValueSource::Kind;
  std::vector<vm::ValueSource> words;
  words.reserve(fn[state].operands.size());
  for (const ir::ValueId operand : fn[state].operands) {
    const std::optional<ir::Bits> bits = fn.constant(operand);
    const ir::Type type = fn[operand].type;
    const Kind kind = type == ir::Type::Int || type == ir::Type::Float ? Kind::HalfWord : Kind::Word;
    words.push_back({bits ? Kind::Constant : kind, bits ? static_cast<uint64_t>(*bits) : word_of(operand)});
  }
  return vm::encode(exits[fn[state].immediate], words, code->exits);
}

void simplify_unit(Unit& unit) {
  ir::Function& fn = unit.fn;
  ir::after_step("inline", fn);
  ir::step("drop_validity_checks", fn, drop_validity_checks);
  ir::simplify(fn);
  ir::step("drop_stack_checks", fn, drop_stack_checks);
  ir::step("elide_nested_locks", fn, [&](ir::Function&) { elide_nested_locks(unit); });
}

}  // namespace craton::jit
