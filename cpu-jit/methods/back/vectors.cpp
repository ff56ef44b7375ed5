// Vector values, as LLVM's own.

#include <fmt/format.h>

#include "cpu-jit/methods/back/lowering.hpp"
#include "support/machine.hpp"

namespace craton::jit {
namespace {

using ir::Element;
using ir::LaneOp;
using ir::Lanes;
using ir::Op;
using ir::Type;
using ir::ValueId;

std::string lane_name(Element element) { return element == Element::Boolean ? "i1" : element_name(element); }
std::string vector_name(Lanes lanes) { return fmt::format("<{} x {}>", lanes.count, lane_name(lanes.element)); }
int bits_of_lane(Element element) { return element == Element::Boolean ? 1 : 8 * classfile::size_of(element); }

std::string_view reduction_name(Op op, bool is_floating) {
  if (op == Op::Min) return is_floating ? "fminimum" : "smin";
  if (op == Op::Max) return is_floating ? "fmaximum" : "smax";
  if (!is_floating) return info(op).text;
  return op == Op::Add ? "fadd" : "fmul";
}

// Its first lanes, and zeroes after those.
std::string write_resize(Writer& out, const std::string& vector, Lanes from, int count) {
  std::vector<std::string> picks;
  picks.reserve(count);
  for (int i = 0; i < count; ++i) picks.push_back(fmt::format("i32 {}", std::min<int>(i, from.count)));
  return out.value("shufflevector {0} {1}, {0} zeroinitializer, <{2} x i32> <{3}>", vector_name(from), vector, count,
                   fmt::join(picks, ", "));
}

}  // namespace

std::string Lowering::type_of(ValueId value) const {
  return fn_[value].type == Type::Vector ? vector_name(lanes_[value]) : type_name(fn_[value].type);
}

std::string Lowering::lower_vector_op(const ir::Inst& inst) {
  Lanes& lanes = lanes_[&inst - fn_.insts.data()];
  if (inst.op == Op::Phi || inst.op == Op::Select) {
    // Some way in has been written already.
    for (const ValueId operand : inst.operands) lanes = lanes_[operand].count != 0 ? lanes_[operand] : lanes;
    if (inst.op == Op::Phi) return out_.new_name();
  }
  const LaneOp how = LaneOp::of(inst);
  if (inst.op != Op::Select) lanes = how.result;
  const Lanes first = lanes_[inst.operands[0]];
  const auto operand = [&](size_t i) { return typed(inst.operands[i]); };
  const auto as_lane = [&](size_t i) {
    return lane_name(lanes.element) + ' ' +
           (lanes.element == Element::Boolean ? in(i) : narrow(out_, lanes.element, in(i)));
  };
  const auto cast = [&](std::string_view name, const Text& typed_value) {
    return out_.value("{} {} to {}", name, typed_value, vector_name(lanes));
  };
  switch (inst.op) {
    case Op::Lanewise:
      if (how.op != Op::Select) {
        std::vector<Text> operands;
        operands.reserve(inst.operands.size());
        for (const ValueId each : inst.operands) operands.push_back(names_[each]);
        return write_arithmetic(out_, {how.op, lanes.type(), first.type(), how.detail}, operands, lanes.count);
      }
      [[fallthrough]];
    case Op::Select: return out_.value("select {}, {}, {}", operand(0), operand(1), operand(2));
    case Op::Splat: {
      const Text one = out_.value("insertelement {} poison, {}, i32 0", vector_name(lanes), as_lane(0));
      return out_.value("shufflevector {0} {1}, {0} poison, <{2} x i32> zeroinitializer", vector_name(lanes), one,
                        lanes.count);
    }
    case Op::Extend:
      if (bits_of_lane(lanes.element) < bits_of_lane(first.element)) return cast("trunc", operand(0));
      return cast(first.element == Element::Boolean ? "zext" : "sext", operand(0));
    case Op::Reinterpret: return cast("bitcast", operand(0));
    case Op::Resize: return write_resize(out_, in(0), first, lanes.count);
    case Op::ExtractLane: {
      const Text stored = fn_.constant(inst.operands[1]) ? Text() : put_in_buffer(inst.operands[0]);
      return widen(out_, first.element, take_lane(inst.operands[0], stored, operand(1)));
    }
    case Op::InsertLane: return out_.value("insertelement {}, {}, {}", operand(0), as_lane(2), operand(1));
    case Op::ReduceLanes: {
      // With a start and no flags, the lanes are taken in order.
      const bool has_start = ir::is_floating(inst.type) && (how.op == Op::Add || how.op == Op::Mul);
      const Text start = has_start ? fmt::format("{} {}.0, ", type_name(inst.type), how.op == Op::Mul ? 1 : 0) : "";
      return widen(out_, first.element,
                   out_.value("call {} @llvm.vector.reduce.{}({}{})", lane_name(first.element),
                              reduction_name(how.op, ir::is_floating(inst.type)), start, operand(0)));
    }
    case Op::Permute: return permute(lanes);
    case Op::Compress:
      buffer_size_ = std::max<size_t>(buffer_size_, lanes.words());
      out_.line("store {} zeroinitializer, ptr %buffer, align 8", vector_name(lanes));
      out_.line("call void @llvm.masked.compressstore({}, ptr %buffer, {})", operand(0), operand(1));
      return out_.value("load {}, ptr %buffer, align 8", vector_name(lanes));
    case Op::Expand:
      return out_.value("call {0} @llvm.masked.expandload(ptr {1}, {2}, {0} zeroinitializer)", vector_name(lanes),
                        put_in_buffer(inst.operands[0]), operand(1));
    case Op::BitsOfMask: {
      const Text bits = out_.value("bitcast {} to i{}", operand(0), first.count);
      return first.count == 64 ? bits : out_.value("zext i{} {} to i64", first.count, bits);
    }
    case Op::MaskOfBits: {
      const Text bits = lanes.count == 64 ? in(0) : out_.value("trunc {} to i{}", operand(0), lanes.count);
      return cast("bitcast", fmt::format("i{} {}", lanes.count, bits));
    }
    default: return access_lanes(inst.op == Op::LoadLanes ? lanes : lanes_[inst.operands[2]]);
  }
}

// Where LLVM itself takes a vector through the stack, it may count on an alignment that our frames lack.
std::string Lowering::put_in_buffer(ValueId vector) {
  buffer_size_ = std::max<size_t>(buffer_size_, lanes_[vector].words());
  out_.line("store {}, ptr %buffer, align 8", typed(vector));
  return "%buffer";
}

// From where it has been stored, if that is not empty.
std::string Lowering::take_lane(ValueId vector, const Text& stored, const Text& typed_index) {
  if (stored.empty()) return out_.value("extractelement {}, {}", typed(vector), typed_index);
  const Text type = lane_name(lanes_[vector].element);
  return load(type, out_.value("getelementptr {}, ptr {}, {}", type, stored, typed_index), {});
}

// LLVM has no instruction for it, but makes one of this if the vector fits a register.
std::string Lowering::permute(Lanes lanes) {
  const ValueId indices = inst_->operands[1];
  const Text stored = lanes.bytes() > widest_vector_bytes() ? put_in_buffer(inst_->operands[0]) : Text();
  Text result = "poison";
  for (int i = 0; i < lanes.count; ++i) {
    const Text index =
        lane_name(lanes_[indices].element) + ' ' + out_.value("extractelement {}, i32 {}", typed(indices), i);
    result = out_.value("insertelement {} {}, {} {}, i32 {}", vector_name(lanes), result, lane_name(lanes.element),
                        take_lane(inst_->operands[0], stored, index), i);
  }
  return result;
}

std::string Lowering::access_lanes(Lanes lanes) {
  const bool loads = inst_->op == Op::LoadLanes;
  const std::span more = std::span(inst_->operands).subspan(loads ? 2 : 3);
  const bool is_in_array = inst_->element() != Element::Void;
  const Text tag = is_in_array ? tag_of(element_kind(*inst_)) : "";
  const Text type = vector_name(lanes);
  Text address = "ptr " + (is_in_array ? out_.value("getelementptr i8, ptr {}, i64 {}", in(0), in(1)) : raw_address());
  if (more.size() == 2) {
    address = fmt::format("<{} x ptr> {}", lanes.count,
                          out_.value("getelementptr {}, {}, {}", lane_name(lanes.element), address, typed(more[1])));
  }
  if (loads && more.empty()) return out_.value("load {}, {}, align 1{}", type, address, tag);
  if (loads) {
    return out_.value("call {0} @llvm.masked.{1}({2}, i32 1, {3}, {0} zeroinitializer){4}", type,
                      more.size() == 2 ? "gather" : "load", address, typed(more[0]), tag);
  }
  if (more.empty()) {
    out_.line("store {}, {}, align 1{}", typed(inst_->operands[2]), address, tag);
  } else {
    out_.line("call void @llvm.masked.{}({}, {}, i32 1, {}){}", more.size() == 2 ? "scatter" : "store",
              typed(inst_->operands[2]), address, typed(more[0]), tag);
  }
  return {};
}

// Of the array that holds the lanes in an object. `nth` may count on through the words of several copies.
std::string Lowering::word_of_vector(ValueId vector, size_t nth) {
  Lanes lanes = lanes_[vector];
  Text value = names_[vector];
  if (lanes.element == Element::Boolean) {
    value = out_.value("zext {} to {}", typed(vector), vector_name(lanes.of(Element::Byte)));
    lanes.element = Element::Byte;
  }
  if (lanes.bytes() < 8) {
    const auto count = static_cast<uint8_t>(8 / classfile::size_of(lanes.element));
    value = write_resize(out_, value, lanes, count);
    lanes.count = count;
  }
  const Text words = out_.value("bitcast {} {} to <{} x i64>", vector_name(lanes), value, lanes.words());
  return out_.value("extractelement <{} x i64> {}, i32 {}", lanes.words(), words, nth % lanes.words());
}

}  // namespace craton::jit
