#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "vm/runtime/compiler_hook.hpp"
#include "vm/runtime/frames.hpp"
#include "vm/runtime/ops.hpp"

// A method in the form that the interpreter runs.
namespace craton::vm {

// Linking writes `constant` and then `op` while other threads may be running the instruction. Link itself never reads
// the constant, so they see one state or the other.
struct Insn {
  struct Jump {
    int32_t immediate;  // What a branch compares with, a case's key, or an increment.
    int32_t distance;   // In bytes, from this instruction. In a switch, the number of cases.
  };

  Op op;
  uint16_t a = 0;
  uint16_t b = 0;
  uint16_t c = 0;
  union {
    Slot constant = {0};
    Jump jump;
    uint16_t more[4];
  };

  // A branch has no result, so `a` counts how often it was not taken, and taken. A case counts in the latter.
  const uint8_t& count(bool taken) const { return reinterpret_cast<const uint8_t*>(&a)[taken ? 1 : 0]; }

  const Insn* target() const {
    return reinterpret_cast<const Insn*>(reinterpret_cast<const std::byte*>(this) + jump.distance);
  }
};
static_assert(sizeof(Insn) == 16);

// The bytecode that an instruction came from, and the depth of the operand stack before it.
struct Origin {
  uint16_t bci;
  uint16_t depth;
};

// A frame has this many slots beyond its locals and operands: for an appendix, for swap, and for clearing in pairs.
inline constexpr uint32_t kSpareSlots = 1;

class LoopSite;

struct Translation {
  struct Handler {
    uint32_t start;
    uint8_t times_reached = 0;
    uint64_t reached_from = 0;  // A bit for each bci, modulo 64, at which the exception came.
  };
  struct Label {
    uint32_t bci;
    uint32_t body;  // Past the instructions that offer, count or lock at it.
  };

  std::vector<Insn> code;
  std::vector<Origin> origins;
  size_t ordered_size = 0;                                 // This much of the code is in the order of its bytecodes.
  std::vector<Handler> handlers;                           // In the order of the exception table.
  std::map<uint16_t, std::vector<bool>> reference_locals;  // By bci, where a collection has found a frame.
  // The rest is for the compiler, and empty without one.
  std::vector<Label> labels;
  std::vector<LoopSite*> loops;
  std::vector<std::unique_ptr<EntryPoint>> entry_points;  // The method's start, then its loops.

  // The instruction that does the work of a bytecode which has one, or of a branch.
  const Insn& insn_for(uint32_t bci) const {
    const auto after = std::ranges::upper_bound(std::span(origins).first(ordered_size), bci, {}, &Origin::bci);
    return code[std::to_address(after) - origins.data() - 1];
  }
  // Of a synchronized method. It follows the Tick at the method's start.
  const Insn* lock_instruction() const { return &code[1]; }
  // Null unless that bytecode is the target of a backward jump.
  EntryPoint* loop_entry(uint32_t bci) const {
    const auto found = std::ranges::find(entry_points, static_cast<int32_t>(bci), &EntryPoint::bci);
    return found != entry_points.end() ? found->get() : nullptr;
  }
  // Null unless control can jump to that bytecode.
  const Insn* body_of_label(uint32_t bci) const {
    const auto label = std::ranges::lower_bound(labels, bci, {}, &Label::bci);
    return label != labels.end() && label->bci == bci ? &code[label->body] : nullptr;
  }
};

// Calls `visit(method, translation)` for each method that has been called, of every edition.
template <typename Visit>
void for_each_translation(const Class& klass, const Visit& visit) {
  for (const Edition* edition = klass.latest_edition; edition != nullptr; edition = edition->earlier) {
    for (const Method& method : edition->methods) {
      if (Translation* const translation = method.translation) visit(method, *translation);
    }
  }
}

inline Origin origin_of(const Frame& frame) {
  const Translation& translation = *frame.method->translation.load(std::memory_order_acquire);
  return translation.origins[frame.ip - translation.code.data()];
}

// Slots beyond these hold leftovers.
inline size_t live_slots(const Frame& frame) {
  return frame.ip != nullptr ? frame.method->local_slots + origin_of(frame).depth : frame.method->argument_slots;
}

}  // namespace craton::vm
