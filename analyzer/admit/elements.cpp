#include "analyzer/admit/elements.hpp"

#include <algorithm>
#include <map>

namespace craton::analyzer {

bool has_scalar_element(const ir::Body& body, ir::LoopId loop) {
  struct Uses {
    bool is_written = false;
    bool varies = false;
    bool has_own_element = false;
    bool has_integers = false;
  };
  const ir::Function& fn = body.fn;
  std::vector<bool> varies(fn.insts.size());
  std::map<ir::ValueId, Uses> arrays;
  for (const ir::BlockId block : body.loops[loop].blocks) {
    for (const ir::ValueId value : fn.blocks[block].insts) {
      const ir::Inst& inst = fn[value];
      const auto is_varying = [&](ir::ValueId each) -> bool { return each != ir::kNoValue && varies[each]; };
      varies[value] = inst.effect() != ir::Effect::Pure || std::ranges::any_of(inst.operands, is_varying);
      const bool writes = inst.op == ir::Op::Store || inst.op == ir::Op::PutElement;
      if ((!writes && inst.op != ir::Op::Load) || varies[inst.operands[0]]) continue;
      Uses& uses = arrays[inst.operands[0]];
      uses.is_written |= writes;
      uses.varies |= varies[inst.operands[1]];
      uses.has_own_element |= !varies[inst.operands[1]] && body.loops.innermost(block) == loop;
      uses.has_integers |= ir::is_integer(inst.type);
    }
  }
  return std::ranges::any_of(arrays, [](const auto& array) {
    const Uses& uses = array.second;
    return uses.has_own_element && (uses.is_written ? !uses.varies : uses.has_integers);
  });
}

}  // namespace craton::analyzer
