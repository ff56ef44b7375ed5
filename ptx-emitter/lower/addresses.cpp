#include <algorithm>
#include <map>
#include <tuple>

#include "ir/core/loops.hpp"
#include "loops/strides.hpp"
#include "ptx-emitter/lower/builder.hpp"
#include "ptx-emitter/lower/lowering.hpp"

// Java works out an index in 32 bits, where sums may wrap on the way; addresses do not wrap. What makes the two agree
// is that the index of an access that is reached lies in [0, 2^31):
// - If index = root + c and c >= 0, then root has not wrapped, so c can be added to the address instead.
// - If an access is made on two trips in a row, its two indices differ by less than 2^31, and so by exactly its stride.
//   A predicated access that a loop makes on some trip is made on all the earlier ones too.
namespace craton::ptx {
namespace {

using ir::kNoValue;
using ir::Op;
using ir::Type;
using ir::ValueId;

class AddressLowering {
 public:
  explicit AddressLowering(ir::Function& fn) : fn_(fn), dominators_(fn), loops_(fn, dominators_) {}

  void run() {
    std::vector<std::pair<ValueId, Displaced>> accesses;
    for (ValueId value = 0; value < fn_.insts.size(); ++value) {
      if (!ir::is_access(fn_[value].op)) continue;
      const Displaced index = split_displacement(fn_, fn_[value].operands[1], kLargestDisplacement);
      int64_t& lowest = lowest_offsets_[index.root];
      lowest = std::min(lowest, index.offset);
      accesses.emplace_back(value, index);
    }
    for (const auto& [access, index] : accesses) {
      const ValueId address = address_of(access, index);
      ir::Inst& inst = fn_[access];
      inst.op = inst.op == Op::Load ? Op::LoadAt : inst.op == Op::Store ? Op::StoreAt : Op::UpdateAt;
      inst.operands[1] = address;
    }
  }

 private:
  ValueId address_of(ValueId access, const Displaced& index) {
    const int64_t array = array_of(fn_, fn_[access]);
    const int64_t size = classfile::size_of(fn_[access].element());
    Builder here(fn_, access);
    if (index.root == kNoValue) return here.with_constant(Op::Add, base_of(array), index.offset * size);

    const int64_t lowest = lowest_offsets_[index.root];
    ValueId pointer = moving_pointer(fn_[access].block, array, size, index.root);
    if (pointer == kNoValue) pointer = element_address(here, array, size, index.root, lowest);
    return here.with_constant(Op::Add, pointer, (index.offset - lowest) * size);
  }

  ValueId base_of(int64_t array) { return Builder::at_start(fn_).add(Op::AddressOf, Type::Long, {}, array); }

  static ValueId bytes_of(Builder& at, ValueId elements, int64_t size) {
    return at.with_constant(Op::Mul, at.add(Op::Convert, Type::Long, {elements}), size);
  }

  ValueId element_address(Builder& at, int64_t array, int64_t size, ValueId root, int64_t offset) {
    return at.add(Op::Add, Type::Long, {base_of(array), bytes_of(at, at.with_constant(Op::Add, root, offset), size)});
  }

  ValueId moving_pointer(ir::BlockId block, int64_t array, int64_t size, ValueId root) {
    const ir::LoopId id = loops_.innermost(block);
    if (id == ir::kNoLoop || !loops_.contains(id, fn_[root].block)) return kNoValue;
    const ir::Loop& loop = loops_[id];
    if (!dominators_.dominates(block, loop.latches[0])) return kNoValue;
    if (const auto known = pointers_.find({id, array, root}); known != pointers_.end()) return known->second;
    const std::optional<ir::Recurrence> index = recurrences_.try_emplace(id, fn_, loops_, id).first->second.of(root);
    if (!index) return kNoValue;

    Builder preheader = Builder::at_end(fn_, loop.preheader);
    const ValueId first =
        element_address(preheader, array, size, index->start.emit(fn_, loop.preheader), lowest_offsets_[root]);
    const ValueId stride = bytes_of(preheader, index->stride.emit(fn_, loop.preheader), size);
    const ValueId pointer = fn_.add(loop.header, {Op::Phi, Type::Long});
    const ValueId next = Builder::at_end(fn_, loop.latches[0]).add(Op::Add, Type::Long, {pointer, stride});
    for (const ir::BlockId from : fn_.blocks[loop.header].predecessors) {
      fn_[pointer].operands.push_back(from == loop.preheader ? first : next);
    }
    return pointers_[{id, array, root}] = pointer;
  }

  ir::Function& fn_;
  const ir::Dominators dominators_;
  const ir::Loops loops_;
  std::map<ValueId, int64_t> lowest_offsets_;  // By root; never above 0.
  std::map<std::tuple<ir::LoopId, int64_t, ValueId>, ValueId> pointers_;
  std::map<ir::LoopId, ir::Recurrences> recurrences_;
};

}  // namespace

void lower_addresses(ir::Function& fn) { AddressLowering(fn).run(); }

}  // namespace craton::ptx
