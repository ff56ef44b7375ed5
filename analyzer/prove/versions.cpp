#include "analyzer/prove/versions.hpp"

namespace craton::analyzer {

using ir::Op;
using ir::ValueId;

std::span<const ValueId> arms_of(const ir::Inst& inst) {
  return std::span(inst.operands).subspan(inst.op == Op::Select ? 1 : 0);
}

Versions::Versions(const LoopNest& nest, ValueId phi, bool with_extremes) : members(nest.users.size()), values{phi} {
  members[phi] = true;
  for (size_t visited = 0; visited < values.size();) {
    for (const ValueId user : nest.users[values[visited++]]) {
      const ir::Inst& inst = nest.fn[user];
      if (inst.op == Op::State || members[user]) continue;
      const bool is_extreme = with_extremes && ir::is_integer(inst.type) && (inst.op == Op::Min || inst.op == Op::Max);
      members[user] = is_extreme || inst.op == Op::Select || (inst.op == Op::Phi && inst.block != nest.fn[phi].block);
      (members[user] ? values : readers).push_back(user);
    }
  }
}

}  // namespace craton::analyzer
