#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "ptx-emitter/lower/builder.hpp"
#include "ptx-emitter/lower/lowering.hpp"

namespace craton::ptx {
namespace {

using ir::Op;
using ir::ValueId;

constexpr int kAlignmentBits = std::countr_zero(unsigned{kVectorBytes});

// What is known of an integer: its lowest `count` bits are those of `bits`.
struct LowBits {
  uint32_t bits = 0;
  int count = 0;

  int zeros() const { return std::min(std::countr_zero(bits), count); }
};

LowBits in_common(LowBits a, LowBits b) {
  return {a.bits, std::min({a.count, b.count, std::countr_zero(a.bits ^ b.bits)})};
}

LowBits product(LowBits a, LowBits b) {
  return {a.bits * b.bits, std::min({a.count + b.zeros(), b.count + a.zeros(), kAlignmentBits})};
}

class Alignments {
 public:
  // A loop's phi is first taken to be like its start, and then loses bits until every trip agrees.
  explicit Alignments(const ThreadCode& code) : code_(code), known_(code.fn.insts.size()) {
    for (bool changed = true; std::exchange(changed, false);) {
      for (ValueId value = 0; value < known_.size(); ++value) {
        if (!ir::is_integer(code.fn[value].type)) continue;
        const LowBits derived = derive(code.fn[value]);
        const LowBits low = in_common(derived, known_[value].value_or(derived));
        changed |= !known_[value] || known_[value]->count != low.count;
        known_[value] = low;
      }
    }
  }

  bool is_aligned(ValueId address, int64_t offset, int bytes) const {
    const LowBits low = *known_[address];
    return (1 << low.count) >= bytes && (low.bits + static_cast<uint64_t>(offset)) % bytes == 0;
  }

 private:
  LowBits derive(const ir::Inst& inst) const {
    const auto operand = [&](size_t i) { return known_[inst.operands[i]].value_or(LowBits{}); };
    switch (inst.op) {
      case Op::Const: return {static_cast<uint32_t>(inst.immediate), kAlignmentBits};
      case Op::AddressOf: return {0, code_.arrays[inst.immediate].is_aligned ? kAlignmentBits : 0};
      case Op::Add: return {operand(0).bits + operand(1).bits, std::min(operand(0).count, operand(1).count)};
      case Op::Sub: return {operand(0).bits - operand(1).bits, std::min(operand(0).count, operand(1).count)};
      case Op::Mul: return product(operand(0), operand(1));
      case Op::And: return {0, std::max(operand(0).zeros(), operand(1).zeros())};
      case Op::Convert: return operand(0);
      case Op::Shl: {
        const std::optional<ir::Bits> count = code_.fn.constant(inst.operands[1]);
        return count && *count >= 0 && *count < 32 ? product(operand(0), {1U << *count, kAlignmentBits}) : LowBits{};
      }
      case Op::Phi: {
        std::optional<LowBits> low;
        for (const ValueId arm : inst.operands) {
          if (known_[arm]) low = in_common(*known_[arm], low.value_or(*known_[arm]));
        }
        return low.value_or(LowBits{});
      }
      default: return {};
    }
  }

  const ThreadCode& code_;
  std::vector<std::optional<LowBits>> known_;
};

// Collects the accesses at constant distances from one address, for as long as nothing comes between them that a load
// may not be moved up past, or a store down past.
class VectorFinder {
 public:
  explicit VectorFinder(const ThreadCode& code) : code_(code), alignments_(code) {}

  std::vector<std::vector<ValueId>> find() && {
    for (const ir::Block& block : code_.fn.blocks) {
      for (const ValueId value : block.insts) {
        const ir::Effect effect = code_.fn[value].effect();
        if (ir::is_access(code_.fn[value].op)) {
          add(value);
        } else if (effect != ir::Effect::Pure && effect != ir::Effect::Pinned) {
          close([](const Run&) { return true; });
        }
      }
    }
    return std::move(vectors_);
  }

 private:
  struct Run {
    Op op;
    ValueId array;  // With the condition on which it is accessed.
    ValueId address;
    bool is_constant;

    auto operator<=>(const Run&) const = default;
  };
  using Members = std::map<int64_t, ValueId>;  // By offset.

  void add(ValueId access) {
    const ir::Inst& inst = code_.fn[access];
    const ArrayUse& array = code_.arrays[array_of(code_.fn, inst)];
    const Displaced address = split_displacement(code_.fn, inst.operands[1], kLargestOffset);
    const Run run = {inst.op, inst.operands[0], address.root, array.is_constant};
    close([&](const Run& other) {
      if (other == run) return open_.at(run).contains(address.offset);
      return !run.is_constant && !other.is_constant && (ir::is_store(run.op) || ir::is_store(other.op));
    });
    if (!array.may_race && !ir::is_update(inst.op)) open_[run][address.offset] = access;
  }

  template <typename Predicate>
  void close(Predicate ends) {
    for (auto run = open_.begin(); run != open_.end();) {
      if (ends(run->first)) {
        for (const int width : {4, 2}) take_vectors(run->first.address, run->second, width);
        run = open_.erase(run);
      } else {
        ++run;
      }
    }
  }

  void take_vectors(ValueId address, Members& members, int width) {
    for (const auto& [first, access] : Members(members)) {
      const int size = classfile::size_of(code_.fn[access].element());
      if (width * size > kVectorBytes || !alignments_.is_aligned(address, first, width * size)) continue;
      std::vector<ValueId> vector;
      for (int64_t at = first; at < first + width * size && members.contains(at); at += size) {
        vector.push_back(members[at]);
      }
      if (std::ssize(vector) != width) continue;
      for (int i = 0; i < width; ++i) members.erase(first + i * size);
      vectors_.push_back(std::move(vector));
    }
  }

  const ThreadCode& code_;
  const Alignments alignments_;
  std::map<Run, Members> open_;
  std::vector<std::vector<ValueId>> vectors_;
};

}  // namespace

std::vector<std::vector<ValueId>> find_vectors(const ThreadCode& code) { return VectorFinder(code).find(); }

}  // namespace craton::ptx
