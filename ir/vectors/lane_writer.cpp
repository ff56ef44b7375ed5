#include "ir/vectors/lane_writer.hpp"

namespace craton::ir {
namespace {

Element as_in_memory(Element element) { return element == Element::Boolean ? Element::Byte : element; }

}  // namespace

Vec LaneWriter::emit(Op op, Lanes result, std::vector<ValueId> operands, LaneOp how) {
  how.result = result;
  if (result.count == 1) return {emit_for_one_lane(op, std::move(operands), how), result};
  return {code_.emit(op, Type::Vector, std::move(operands), how.immediate()), result};
}

ValueId LaneWriter::emit_for_one_lane(Op op, std::vector<ValueId> operands, LaneOp how) {
  const Type type = how.result.type();
  if (op == Op::Lanewise) return code_.emit(how.op, type, std::move(operands), how.detail);
  if (op == Op::Splat) return operands[0];
  const ValueId sized = code_.fn[operands[0]].type == type ? operands[0] : code_.emit(Op::Convert, type, {operands[0]});
  return code_.narrowed(code_.primitive(sized), how.result.element).id;
}

Vec LaneWriter::constant(Lanes lanes, const std::function<Bits(int)>& bits) {
  Vec vector = fill(lanes, bits(0));
  for (int lane = 1; lane < lanes.count; ++lane) {
    if (bits(lane) != bits(0)) vector = insert(vector, code_.integer(lane), code_.constant(lanes.type(), bits(lane)));
  }
  return vector;
}

ValueId LaneWriter::extract(Vec vector, ValueId lane) {
  if (vector.element() == Element::Boolean) vector = cast(vector, Element::Byte);
  return code_.emit(Op::ExtractLane, vector.lanes.type(), {vector.id, lane});
}

Vec LaneWriter::insert(Vec vector, ValueId lane, ValueId scalar) {
  if (code_.fn.constant(lane)) return emit(Op::InsertLane, vector.lanes, {vector.id, lane, scalar});
  const Lanes numbers = vector.lanes.of(Element::Byte);
  return select(compare(Condition::Eq, count_up(numbers), splat(numbers, lane)), splat(vector.lanes, scalar), vector);
}

Vec LaneWriter::apply(Op op, std::initializer_list<Vec> operands, Element result, int32_t detail) {
  std::vector<ValueId> ids;
  for (const Vec& operand : operands) ids.push_back(operand.id);
  const Lanes lanes = operands.begin()->lanes;
  return emit(Op::Lanewise, result == Element::Void ? lanes : lanes.of(result), std::move(ids),
              {.op = op, .detail = detail});
}

Vec LaneWriter::apply(Op op, Vec left, Bits right) {
  const bool shifts = op == Op::Shl || op == Op::Shr || op == Op::Ushr;
  return apply(op, {left, fill(shifts ? left.lanes.of(Element::Int) : left.lanes, right)});
}

Vec LaneWriter::compare(Condition condition, Vec left, Vec right) {
  return apply(Op::Compare, {widen(left), widen(right)}, Element::Boolean, static_cast<int32_t>(condition));
}

Vec LaneWriter::select(Vec mask, Vec if_set, Vec otherwise) {
  return apply(Op::Select, {mask, if_set, otherwise}, if_set.element());
}

Vec LaneWriter::cast(Vec vector, Element to) {
  if (vector.element() == to) return vector;
  const auto is_integral = [](Element element) { return !is_floating(type_of(element)); };
  if (is_integral(vector.element()) && is_integral(to)) return emit(Op::Extend, vector.lanes.of(to), {vector.id});
  return cast(apply(Op::Convert, {widen(vector)}, element_for(type_of(to))), to);
}

Vec LaneWriter::widen(Vec vector) { return is_narrow(vector.element()) ? cast(vector, Element::Int) : vector; }

Vec LaneWriter::widen_unsigned(Vec vector) {
  return is_narrow(vector.element()) ? apply(Op::And, widen(vector), (Bits{1} << vector.bits()) - 1) : vector;
}

Vec LaneWriter::resize(Vec vector, int count) {
  if (count == vector.lanes.count) return vector;
  return emit(Op::Resize, {vector.element(), static_cast<uint8_t>(count)}, {vector.id});
}

Vec LaneWriter::reinterpret(Vec vector, Lanes to) {
  if (vector.lanes.bytes() != to.bytes()) {
    vector = resize(reinterpret(vector, {Element::Byte, static_cast<uint8_t>(vector.lanes.bytes())}), to.bytes());
  }
  return vector.lanes == to ? vector : emit(Op::Reinterpret, to, {vector.id});
}

Vec LaneWriter::permute(Vec vector, Vec indices) {
  // The machine's permutations take indices that are as wide as the lanes.
  const Element index =
      is_floating(vector.lanes.type()) ? element_for(counterpart(vector.lanes.type())) : vector.element();
  const Vec wrapped = cast(apply(Op::And, widen(indices), vector.lanes.count - 1), index);
  return emit(Op::Permute, vector.lanes, {vector.id, wrapped.id});
}

Vec LaneWriter::load(Lanes lanes, ValueId base, ValueId offset, Element array, std::vector<ValueId> more) {
  more.insert(more.begin(), {base, offset});
  return cast(emit(Op::LoadLanes, lanes.of(as_in_memory(lanes.element)), std::move(more), {array}), lanes.element);
}

void LaneWriter::store(Vec vector, ValueId base, ValueId offset, Element array, std::vector<ValueId> more) {
  more.insert(more.begin(), {base, offset, cast(vector, as_in_memory(vector.element())).id});
  code_.emit(array != Element::Void ? Op::StoreLanes : Op::WriteLanes, Type::Void, std::move(more),
             LaneOp{array}.immediate());
}

}  // namespace craton::ir
