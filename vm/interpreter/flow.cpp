#include "vm/interpreter/flow.hpp"

#include <algorithm>

#include "classfile/bytecode.hpp"
#include "vm/verifier/verifier.hpp"

namespace craton::vm {

using classfile::Flow;

std::vector<Label> find_labels(const classfile::ClassFile& file, const classfile::MethodInfo& method) {
  const classfile::Code& code = *method.code;
  std::vector<Label> labels(code.bytecode.size() + 1);
  std::vector<bool> visited(code.bytecode.size());
  std::vector<uint32_t> work;
  std::optional<std::map<uint32_t, int32_t>> returns;
  auto reach = [&](uint32_t bci, int32_t depth) {
    if (!labels[bci]) work.push_back(bci);
    labels[bci].depth = depth;
  };

  auto follow = [&](uint32_t bci) {
    for (int32_t depth = labels[bci].depth; bci < visited.size() && !visited[bci];) {
      visited[bci] = true;
      const classfile::Instruction instruction = classfile::decode(code.bytecode, bci);
      const classfile::StackEffect effect = classfile::stack_effect(instruction, file.pool);
      depth += effect.pushes - effect.pops;
      const Flow flow = classfile::info(instruction.opcode).flow;
      if (flow != Flow::Next && flow != Flow::Leave) reach(instruction.target, depth);
      if ((flow == Flow::Branch || flow == Flow::Goto) && static_cast<uint32_t>(instruction.target) <= bci) {
        labels[instruction.target].starts_loop = true;
      }
      if (flow == Flow::Subroutine) {
        if (!returns) returns = depths_after_subroutines(file, method);
        if (returns->contains(bci)) reach(instruction.next, returns->at(bci));
      }
      if (flow == Flow::Switch) {
        for (const auto& option : classfile::switch_cases(code.bytecode, instruction)) reach(option.target, depth);
      }
      if (flow != Flow::Next && flow != Flow::Branch) return;
      bci = instruction.next;
    }
  };

  reach(0, 0);
  while (!work.empty()) {
    while (!work.empty()) {
      const uint32_t bci = work.back();
      work.pop_back();
      follow(bci);
    }
    for (const classfile::ExceptionHandler& handler : code.handlers) {
      const auto end = visited.begin() + handler.end;
      if (!labels[handler.handler] && std::find(visited.begin() + handler.start, end, true) != end) {
        reach(handler.handler, 1);
      }
    }
  }
  return labels;
}

}  // namespace craton::vm
