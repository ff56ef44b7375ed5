#pragma once

#include <functional>
#include <initializer_list>

#include "ir/core/lanes.hpp"
#include "ir/inlining/emitter.hpp"

namespace craton::ir {

struct Vec {
  ValueId id;
  Lanes lanes;

  Element element() const { return lanes.element; }
  int bits() const { return 8 * classfile::size_of(lanes.element); }  // Of a lane.
};

// Writes ops on vectors. Arithmetic is on lanes of Java's stack types, so narrow ones are widened first.
// A vector of one lane is a plain number, for which only what goes lane by lane can be written.
class LaneWriter {
 public:
  explicit LaneWriter(Emitter& code) : code_(code) {}

  Vec emit(Op op, Lanes result, std::vector<ValueId> operands, LaneOp how = {});

  Vec splat(Lanes lanes, ValueId scalar) { return emit(Op::Splat, lanes, {scalar}); }
  Vec fill(Lanes lanes, Bits bits) { return splat(lanes, code_.constant(lanes.type(), bits)); }
  Vec constant(Lanes lanes, const std::function<Bits(int lane)>& bits);
  Vec count_up(Lanes lanes) {
    return constant(lanes, [](int lane) { return lane; });
  }
  // A narrow lane comes as an Int, and so does a mask's.
  ValueId extract(Vec vector, ValueId lane);
  Vec insert(Vec vector, ValueId lane, ValueId scalar);

  // Of a scalar op, whose result has the first operand's type unless that is given.
  Vec apply(Op op, std::initializer_list<Vec> operands, Element result = Element::Void, int32_t detail = 0);
  Vec apply(Op op, Vec left, Bits right);
  Vec compare(Condition condition, Vec left, Vec right);
  Vec select(Vec mask, Vec if_set, Vec otherwise);

  // As Java's casts. A mask's lanes are 0 and 1.
  Vec cast(Vec vector, Element to);
  Vec widen(Vec vector);
  Vec widen_unsigned(Vec vector);
  // These two cut the end off, or add zeroes.
  Vec resize(Vec vector, int count);
  Vec reinterpret(Vec vector, Lanes to);
  // The indices are taken modulo the length.
  Vec permute(Vec vector, Vec indices);

  ValueId bits_of_mask(Vec mask) { return code_.emit(Op::BitsOfMask, Type::Long, {mask.id}); }

  // `array` is Void if the memory may be anything. `more` may be a mask, and after that the lanes' indices.
  Vec load(Lanes lanes, ValueId base, ValueId offset, Element array, std::vector<ValueId> more = {});
  void store(Vec vector, ValueId base, ValueId offset, Element array, std::vector<ValueId> more = {});

 private:
  ValueId emit_for_one_lane(Op op, std::vector<ValueId> operands, LaneOp how);

  Emitter& code_;
};

}  // namespace craton::ir
