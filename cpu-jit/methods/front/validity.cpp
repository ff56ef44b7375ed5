#include "cpu-jit/methods/front/validity.hpp"

#include <utility>

namespace craton::jit {
namespace {

using ir::Op;

// At a poll the thread leaves the code to stop, and allocating and locking fail if any code is invalidated meanwhile.
bool may_stop(Op op) { return op == Op::Call || op == Op::Offer; }

bool checks_validity(const ir::Function& fn, const ir::Inst& inst) {
  if (inst.op != Op::Require) return false;
  const ir::Inst& flag = fn[inst.operands[0]];
  return flag.op == Op::LoadField && fn.symbol_of(flag) == kIsValid;
}

// Returns whether there is a doubt at the block's end.
template <typename Visit>
bool for_each_needless_check(const ir::Function& fn, ir::BlockId block, bool is_in_doubt, Visit visit) {
  for (const ir::ValueId value : fn.blocks[block].insts) {
    if (checks_validity(fn, fn[value]) && !std::exchange(is_in_doubt, false)) visit(value);
    is_in_doubt |= may_stop(fn[value].op);
  }
  return is_in_doubt;
}

}  // namespace

void drop_validity_checks(ir::Function& fn) {
  if (std::ranges::count(fn.symbols, kIsValid) == 0) return;
  std::vector<bool> starts_in_doubt(fn.blocks.size());
  std::vector<ir::BlockId> work = ir::reverse_postorder(fn);
  while (!work.empty()) {
    const ir::BlockId block = work.back();
    work.pop_back();
    if (!for_each_needless_check(fn, block, starts_in_doubt[block], [](ir::ValueId) {})) continue;
    for (const ir::BlockId next : fn.blocks[block].successors) {
      if (!starts_in_doubt[next]) work.push_back(next);
      starts_in_doubt[next] = true;
    }
  }
  for (ir::BlockId block = 0; block < fn.blocks.size(); ++block) {
    for_each_needless_check(fn, block, starts_in_doubt[block],
                            [&](ir::ValueId check) { fn[check].block = ir::kNoBlock; });
  }
  fn.sweep();
}

}  // namespace craton::jit
