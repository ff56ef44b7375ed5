#include "vm/interpreter/profile.hpp"

#include "vm/runtime/code.hpp"

namespace craton::vm {
namespace {

// Never true of both of a pair, so a compiler that reads the profile meanwhile still finds a way on.
bool is_rare(uint32_t count, uint32_t other) {
  constexpr uint32_t kMostOfRare = 24;
  return count != 0 && count <= kMostOfRare && count * 8 <= other;
}

bool is_branch(Op op) { return op >= Op::IfIntEq && op <= Op::IfDoubleLe; }

}  // namespace

[[gnu::no_sanitize("thread")]] void forget_rare_events(const Translation& translation) {
  for (const Insn& insn : translation.code) {
    const Op op = std::atomic_ref(const_cast<Op&>(insn.op)).load();
    for (const bool way : {false, true}) {
      if (is_branch(op) && is_rare(insn.count(way), insn.count(!way))) const_cast<uint8_t&>(insn.count(way)) = 0;
      if (op != Op::InvokeVirtual && op != Op::InvokeInterface) continue;
      CallProfile& profile = *insn.constant.as<CallProfile*>();
      const size_t one = way ? 1 : 0;
      if (is_rare(profile.counts[one] + profile.others, profile.counts[1 - one]))
        profile.classes[one] = profile.counts[one] = profile.others = 0;
    }
  }
}

}  // namespace craton::vm
