#include "analyzer/flatten/objects/raw_range.hpp"

#include <bit>

#include "ir/build/intrinsics.hpp"

namespace craton::analyzer::flat {
namespace {

using classfile::size_of;
using ir::Element;
using ir::kNoValue;
using ir::Op;
using ir::Type;
using ir::ValueId;

// The widest element that an access can be made of.
Element unit_for(Element element, int32_t size) {
  if (size == size_of(element)) return element;
  return size == 1 ? Element::Byte : size == 2 ? Element::Short : Element::Int;
}

Type bits_type(Element element) { return size_of(element) == 8 ? Type::Long : Type::Int; }

ValueId converted(Code& code, ValueId integer, Type type) {
  return code.fn[integer].type == type ? integer : code.emit(Op::Convert, type, {integer});
}

ValueId to_bits(Code& code, ValueId value) {
  const Type type = code.fn[value].type;
  return ir::is_integer(type) ? value : code.emit(Op::Bitcast, ir::counterpart(type), {value});
}

ValueId from_bits(Code& code, ValueId bits, Element element) {
  if (ir::is_floating(ir::type_of(element))) return code.emit(Op::Bitcast, ir::type_of(element), {bits});
  return code.narrowed(code.primitive(bits), element).id;
}

struct Terms {
  ValueId of_host;
  ValueId others;
};

Terms split_sum(Code& code, ValueId value, int depth) {
  const ir::Inst inst = code.fn[value];
  const ValueId zero = code.constant(inst.type, 0);
  if (code.is_host(value)) return {value, zero};
  if (depth > 0 && inst.op == Op::Convert && code.fn[inst.operands[0]].type == Type::Int) {
    const Terms narrow = split_sum(code, inst.operands[0], depth - 1);
    return {converted(code, narrow.of_host, inst.type), converted(code, narrow.others, inst.type)};
  }
  if (depth == 0 || (inst.op != Op::Add && inst.op != Op::Sub)) return {zero, value};
  const Terms left = split_sum(code, inst.operands[0], depth - 1);
  const Terms right = split_sum(code, inst.operands[1], depth - 1);
  return {code.emit(inst.op, inst.type, {left.of_host, right.of_host}),
          code.emit(inst.op, inst.type, {left.others, right.others})};
}

}  // namespace

ValueId quotient_of(Code& code, ValueId value, int64_t divisor, int depth) {
  if (divisor == 1) return value;
  const ir::Inst inst = code.fn[value];
  if (inst.op == Op::Const) {
    return inst.immediate % divisor == 0 ? code.constant(inst.type, inst.immediate / divisor) : kNoValue;
  }
  if (depth == 0) return kNoValue;
  if (inst.op == Op::Convert && code.fn[inst.operands[0]].type == Type::Int) {
    const ValueId narrow = quotient_of(code, inst.operands[0], divisor, depth - 1);
    return narrow != kNoValue ? converted(code, narrow, inst.type) : kNoValue;
  }
  if (inst.op != Op::Add && inst.op != Op::Sub && inst.op != Op::Mul && inst.op != Op::Shl) return kNoValue;
  const ValueId left = inst.operands[0];
  const ValueId right = inst.op == Op::Shl
                            ? code.emit(Op::Shl, inst.type, {code.constant(inst.type, 1), inst.operands[1]})
                            : inst.operands[1];
  if (right == value) return kNoValue;
  const ValueId of_left = quotient_of(code, left, divisor, depth - 1);
  const ValueId of_right = quotient_of(code, right, divisor, depth - 1);
  if (inst.op == Op::Add || inst.op == Op::Sub) {
    return of_left != kNoValue && of_right != kNoValue ? code.emit(inst.op, inst.type, {of_left, of_right}) : kNoValue;
  }
  if (of_left != kNoValue) return code.emit(Op::Mul, inst.type, {of_left, right});
  return of_right != kNoValue ? code.emit(Op::Mul, inst.type, {left, of_right}) : kNoValue;
}

ValueId quotient_at_entry(Code& code, Members& members, ValueId value, int32_t divisor) {
  if (const ValueId plain = quotient_of(code, value, divisor); plain != kNoValue) return plain;
  constexpr int kDepth = 4;
  const Type type = code.fn[value].type;
  const auto [of_host, others] = split_sum(code, value, kDepth);
  const ValueId quotient = quotient_of(code, others, divisor, 2 * kDepth + 4);
  const ValueId rest = code.emit(Op::And, type, {of_host, code.constant(type, divisor - 1)});
  if (quotient == kNoValue || (code.fn.constant(rest) ? code.fn.constant(rest) != 0 : !members.is_zero_at_entry(rest)))
    return kNoValue;
  // Another thread may change a field after it has been inspected.
  code.require(code.compare(ir::Condition::Eq, rest, code.constant(type, 0)));
  const ValueId shift = code.integer(std::countr_zero(static_cast<uint32_t>(divisor)));
  return code.emit(Op::Add, type, {quotient, code.emit(Op::Shr, type, {of_host, shift})});
}

RawPlace::RawPlace(Code& code, Members& members, Range range, Offset offset, Element element)
    : code_(code),
      members_(members),
      element_(element),
      memory_(members.memory_of(range.path, range.is_segment, unit_for(element, offset.size), range.origin)),
      parts_(size_of(element) / size_of(unit())),
      index_(offset.count) {
  const int32_t scale = offset.size / size_of(unit());
  if (scale > 1) index_ = code.emit(Op::Mul, Type::Int, {index_, code.integer(scale)});
}

RawPlace RawPlace::after(int32_t accesses) const {
  RawPlace place = *this;
  place.index_ = place.index_of(accesses * parts_);
  return place;
}

// The array has under 2^31 bytes. So an index within it is that of the offset, however either has wrapped as an Int.
void RawPlace::check_bounds() {
  ValueId limit = code_.emit(Op::Length, Type::Int, {members_.parameter(memory_)});
  if (parts_ > 1) {
    limit = code_.emit(Op::Sub, Type::Int, {limit, code_.integer(parts_ - 1)});
    limit = code_.emit(Op::Max, Type::Int, {limit, code_.integer(0)});
  }
  code_.emit(Op::CheckBounds, Type::Void, {index_, limit});
}

ValueId RawPlace::load(ValueId is_big_endian) {
  if (unit() == element_) return in_order(members_.load(memory_, index_), is_big_endian);
  const Type type = bits_type(element_);
  const int32_t width = 8 * size_of(unit());
  ValueId bits = kNoValue;
  for (int32_t i = 0; i < parts_; ++i) {
    ValueId part = converted(code_, to_bits(code_, members_.load(memory_, index_of(i))), type);
    if (i + 1 < parts_) part = code_.emit(Op::And, type, {part, code_.constant(type, (int64_t{1} << width) - 1)});
    bits =
        i == 0 ? part : code_.emit(Op::Or, type, {bits, code_.emit(Op::Shl, type, {part, code_.integer(width * i)})});
  }
  return in_order(from_bits(code_, bits, element_), is_big_endian);
}

void RawPlace::store(ValueId value, ValueId is_big_endian) {
  value = in_order(value, is_big_endian);
  if (unit() == element_) return members_.store(memory_, index_, value);
  const ValueId bits = to_bits(code_, value);
  for (int32_t i = 0; i < parts_; ++i) {
    const ValueId part = code_.emit(Op::Ushr, bits_type(element_), {bits, code_.integer(8 * size_of(unit()) * i)});
    members_.store(memory_, index_of(i), from_bits(code_, converted(code_, part, bits_type(unit())), unit()));
  }
}

ValueId RawPlace::index_of(int32_t part) { return code_.emit(Op::Add, Type::Int, {index_, code_.integer(part)}); }

// The value with its bytes reversed, if the flag is set.
ValueId RawPlace::in_order(ValueId value, ValueId is_big_endian) {
  if (element_ == Element::Byte || code_.fn.constant(is_big_endian) == 0) return value;
  const Type type = bits_type(element_);
  const ir::Intrinsic reverse_bytes = *ir::find_intrinsic(
      {0, classfile::box_class(element_for(type)), "reverseBytes", type == Type::Long ? "(J)J" : "(I)I"});
  const ValueId bits = to_bits(code_, value);
  ValueId reversed = ir::emit_formula(code_.fn, code_.flow.block, reverse_bytes, {&bits, 1}, code_.position);
  if (ir::is_narrow(element_)) reversed = code_.emit(Op::Shr, type, {reversed, code_.integer(16)});
  const ValueId is_reversed = code_.compare(ir::Condition::Ne, is_big_endian, code_.integer(0));
  return code_.emit(Op::Select, ir::type_of(element_), {is_reversed, from_bits(code_, reversed, element_), value});
}

}  // namespace craton::analyzer::flat
