#include "vm/gc/reference_locals.hpp"

#include <map>
#include <set>

#include "classfile/bytecode.hpp"
#include "classfile/descriptor.hpp"
#include "vm/runtime/code.hpp"

namespace craton::vm {
namespace {

using classfile::Flow;
using classfile::Opcode;
using Locals = std::vector<bool>;

Locals on_entry(const Method& method) {
  Locals locals;
  if (!method.is_static()) locals.push_back(true);
  classfile::for_each_parameter(method.descriptor, [&](std::string_view descriptor) {
    const Type type = classfile::type_of(descriptor);
    locals.insert(locals.end(), classfile::slot_count(type), type == Type::Reference);
  });
  locals.resize(method.local_slots);
  return locals;
}

// A forward data-flow analysis, as the verifier's but with two types.
class Analysis {
 public:
  explicit Analysis(const Method& method) : code_(*method.info->code) { reach(0, on_entry(method)); }

  // Empty for a method with subroutines.
  Locals before(uint32_t wanted) {
    merges_.insert(wanted);
    for (uint32_t bci = 0; bci < code_.bytecode.size();) {
      const classfile::Instruction at = classfile::decode(code_.bytecode, bci);
      if (classfile::info(at.opcode).flow == Flow::Subroutine) return {};
      for (const uint32_t target : jump_targets(code_.bytecode, at)) merges_.insert(target);
      bci = at.next;
    }
    for (const classfile::ExceptionHandler& each : code_.handlers) merges_.insert(each.handler);
    while (!work_.empty()) follow(work_.extract(work_.begin()).value());
    return known_[wanted];
  }

 private:
  void reach(uint32_t bci, const Locals& locals) {
    const auto [entry, is_new] = known_.try_emplace(bci, locals);
    if (is_new) work_.insert(bci);
    for (size_t i = 0; !is_new && i < locals.size(); ++i) {
      if (locals[i] || !entry->second[i]) continue;
      entry->second[i] = false;
      work_.insert(bci);
    }
  }

  void follow(uint32_t bci) {
    Locals locals = known_[bci];
    bool has_changed = true;
    do {
      for (const classfile::ExceptionHandler& each : code_.handlers) {
        if (bci == each.start || (has_changed && bci > each.start && bci < each.end)) reach(each.handler, locals);
      }
      const classfile::Instruction at = classfile::decode(code_.bytecode, bci);
      const classfile::OpcodeInfo& info = classfile::info(at.opcode);
      has_changed = is_store(at.opcode);
      if (has_changed) std::fill_n(locals.begin() + at.index, info.pops, at.opcode == Opcode::Astore);
      for (const uint32_t target : jump_targets(code_.bytecode, at)) reach(target, locals);
      if (!falls_through(at.opcode)) return;
      bci = at.next;
    } while (!merges_.contains(bci));
    reach(bci, locals);
  }

  const classfile::Code& code_;
  std::set<uint32_t> merges_;
  std::map<uint32_t, Locals> known_;
  std::set<uint32_t> work_;
};

}  // namespace

const std::vector<bool>* reference_locals(const Frame& frame) {
  // The moves that fall into a label bear its bci, but read locals as the code before it has left them.
  const Op op = frame.ip->op;
  if (op == Op::Move || op == Op::Move2 || op == Op::Move3) return nullptr;
  auto& known = frame.method->translation.load()->reference_locals;
  const uint16_t bci = origin_of(frame).bci;
  auto found = known.find(bci);
  if (found == known.end()) found = known.emplace(bci, Analysis(*frame.method).before(bci)).first;
  return found->second.empty() ? nullptr : &found->second;
}

}  // namespace craton::vm
