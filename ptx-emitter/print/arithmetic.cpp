#include "ptx-emitter/print/arithmetic.hpp"

#include <fmt/core.h>

#include <bit>
#include <limits>

#include "ir/core/function.hpp"

namespace craton::ptx {
namespace {

using ir::Op;
using ir::Type;

constexpr std::string_view kConditions[] = {"eq", "ne", "lt", "ge", "gt", "le"};

std::string setp(ir::Condition condition) { return fmt::format("setp.{}", kConditions[static_cast<int>(condition)]); }
Operand double_literal(double value) { return literal(Type::Double, ir::bits_of(value)); }

// The sequences for one type, which is that of the first operand.
class Sequences {
 public:
  Sequences(Assembler& out, Type type) : out_(out), type_(type), width_(width_of(type)) {}

  // Without a rounding mode, ptxas fuses a multiplication with an addition.
  Operand exact(std::string_view opcode, std::vector<Operand> sources) {
    return arithmetic(ir::is_floating(type_) ? fmt::format("{}.rn", opcode) : opcode, std::move(sources));
  }

  Operand logic(std::string_view opcode, std::vector<Operand> sources) {
    return out_.compute(type_, bitwise(opcode, type_), std::move(sources));
  }

  Operand subtract(const Operand& a, const Operand& b) {
    return type_ == Type::Int && a.constant == 0 ? negate(b) : exact("sub", {a, b});
  }

  Operand multiply(const Operand& a, const Operand& b) {
    if (ir::is_floating(type_)) return exact("mul", {a, b});
    return b.constant == -1 ? negate(a) : arithmetic("mul.lo", {a, b});
  }

  // A float's neg and abs may change a NaN, so they work on its bits.
  Operand negate(const Operand& a) {
    if (ir::is_floating(type_)) return logic("xor", {a, sign_bit()});
    if (type_ == Type::Long) return arithmetic("neg", {a});
    return arithmetic("add", {logic("not", {a}), number(1)});
  }

  Operand absolute(const Operand& a) {
    if (ir::is_floating(type_)) return logic("and", {a, number(~*sign_bit().constant)});
    const Operand sign = sign_of(a);
    return arithmetic("sub", {logic("xor", {a, sign}), sign});
  }

  // PTX clamps the count, where Java masks it.
  Operand shift(std::string opcode, const Operand& a, const Operand& count) {
    const Operand masked = count.constant ? int_literal(*count.constant & (width_ - 1))
                                          : out_.compute(Type::Int, "and.b32", {count, int_literal(width_ - 1)});
    return out_.compute(type_, std::move(opcode), {a, masked});
  }

  Operand extreme(std::string_view opcode, const Operand& a, const Operand& b) {
    if (type_ == Type::Long) return arithmetic(opcode, {a, b});
    if (type_ == Type::Int) return flip(out_.compute(type_, as_unsigned(opcode, type_), {flip(a), flip(b)}));
    // PTX ignores a NaN, where Java returns it.
    const Operand ignoring = arithmetic(opcode, {a, b});
    const Operand unless_b = select(test("nan", b, b), b, ignoring);
    return select(test("nan", a, a), a, unless_b);
  }

  Operand compare(ir::Condition condition, const Operand& a, const Operand& b) {
    if (ir::is_floating(type_) && condition == ir::Condition::Ne) return test("neu", a, b);
    return out_.compute(Type::Bool, typed(setp(condition), type_), {a, b});
  }

  Operand select(const Operand& condition, const Operand& if_true, const Operand& if_false) {
    if (condition.constant) return *condition.constant != 0 ? if_true : if_false;
    if (type_ != Type::Bool) return arithmetic("selp", {if_true, if_false, condition});
    const Operand unless = arithmetic("not", {condition});
    return arithmetic("or", {arithmetic("and", {condition, if_true}), arithmetic("and", {unless, if_false})});
  }

  Operand divide(const Operand& a, const Operand& b) {
    if (ir::is_floating(type_)) return exact("div", {a, b});
    if (b.constant) return divide_by_constant(a, *b.constant);
    const Operand special = is_zero_or_minus_one(b);
    const Operand quotient = arithmetic("div", {a, select(special, number(1), b)});
    return select(special, negate(a), quotient);
  }

  Operand remainder(const Operand& a, const Operand& b) {
    if (type_ == Type::Double) return double_remainder(a, b);
    if (type_ == Type::Float) {
      Sequences wide(out_, Type::Double);
      const Operand x = convert(Type::Double, a);
      const Operand y = convert(Type::Double, b);
      return wide.convert(Type::Float, wide.double_remainder(x, y));
    }
    if (b.constant) return arithmetic("sub", {a, multiply(divide_by_constant(a, *b.constant), b)});
    return arithmetic("rem", {a, select(is_zero_or_minus_one(b), number(1), b)});
  }

  Operand convert(Type to, const Operand& a) {
    const auto cvt = [&](std::string_view opcode) { return out_.compute(to, typed(typed(opcode, to), type_), {a}); };
    if (ir::is_floating(to)) return cvt(type_ == Type::Float ? "cvt" : "cvt.rn");
    if (ir::is_integer(type_)) return to == Type::Long ? cvt("cvt") : out_.compute(to, "cvt.u32.u64", {a});
    Operand truncated = cvt("cvt.rzi");
    if (type_ == Type::Float && to == Type::Int) return truncated;
    // With a 64-bit side, PTX turns a NaN into the least value.
    return Sequences(out_, to).select(test("nan", a, a), literal(to, 0), truncated);
  }

  Operand narrow(ir::Element element, const Operand& a) {
    if (element == ir::Element::Char) return logic("and", {a, number(0xFFFF)});
    return out_.compute(type_, element == ir::Element::Byte ? "cvt.s32.s8" : "cvt.s32.s16", {a});
  }

  // Maps signed order onto unsigned order, and back.
  Operand flip(const Operand& a) {
    return a.constant ? number(*a.constant ^ *sign_bit().constant) : logic("xor", {a, sign_bit()});
  }

 private:
  Operand arithmetic(std::string_view opcode, std::vector<Operand> sources) {
    return out_.compute(type_, typed(opcode, type_), std::move(sources));
  }

  Operand test(std::string_view relation, const Operand& a, const Operand& b) {
    return out_.compute(Type::Bool, typed(fmt::format("setp.{}", relation), type_), {a, b});
  }

  // An integer as wide as the type.
  Operand number(uint64_t bits) const {
    const Type integer = width_ == 64 ? Type::Long : Type::Int;
    return literal(integer, ir::truncated(integer, bits));
  }
  Operand sign_bit() const { return number(uint64_t{1} << (width_ - 1)); }
  Operand sign_of(const Operand& a) { return arithmetic("shr", {a, int_literal(width_ - 1)}); }

  // PTX leaves both x / 0 and MIN_VALUE / -1 unspecified.
  Operand is_zero_or_minus_one(const Operand& b) {
    return out_.compute(Type::Bool, as_unsigned("setp.le", type_), {arithmetic("add", {b, number(1)}), number(1)});
  }

  // ptxas expands a div in full whatever the divisor. This is Granlund and Montgomery's division by multiplication.
  Operand divide_by_constant(const Operand& a, int64_t divisor) {
    if (divisor == 0 || divisor == 1) return a;
    if (divisor == -1) return negate(a);
    const uint64_t magnitude = divisor < 0 ? 0 - static_cast<uint64_t>(divisor) : divisor;
    const int log = std::bit_width(magnitude - 1);
    const Operand sign = sign_of(a);
    if (std::has_single_bit(magnitude)) {
      const Operand rounding = out_.compute(type_, as_unsigned("shr", type_), {sign, int_literal(width_ - log)});
      const Operand quotient = arithmetic("shr", {arithmetic("add", {a, rounding}), int_literal(log)});
      return divisor < 0 ? negate(quotient) : quotient;
    }
    // The multiplier has one bit too many for a signed operand; adding the dividend makes up for that bit.
    const auto multiplier = static_cast<uint64_t>((__uint128_t{1} << (width_ + log - 1)) / magnitude + 1);
    const Operand high = arithmetic("add", {arithmetic("mul.hi", {a, number(multiplier)}), a});
    const Operand floor = arithmetic("shr", {high, int_literal(log - 1)});
    return divisor < 0 ? arithmetic("sub", {sign, floor}) : arithmetic("sub", {floor, sign});
  }

  // Each round takes away an exact multiple of the divisor, which is first scaled up so that the quotient is finite.
  Operand double_remainder(const Operand& x, const Operand& y) {
    const Operand infinity = double_literal(std::numeric_limits<double>::infinity());
    const Operand nan = double_literal(std::numeric_limits<double>::quiet_NaN());
    const Operand dividend = arithmetic("abs", {x});
    const Operand divisor = arithmetic("abs", {y});
    const Operand finite = select(test("lt", dividend, infinity), dividend, nan);
    const Operand rest = out_.copy(select(test("gt", divisor, double_literal(0)), finite, nan));
    const std::string round = out_.fresh_label("round");
    const std::string scale = out_.fresh_label("scale");
    const std::string reduce = out_.fresh_label("reduce");
    const std::string done = out_.fresh_label("reduced");

    out_.label(round);
    out_.jump_if(test("ltu", rest, divisor), done);
    const Operand scaled = out_.copy(divisor);
    out_.label(scale);
    const Operand larger = exact("mul", {scaled, double_literal(0x1p512)});
    out_.jump_if(test("le", larger, rest), reduce, false);
    out_.move(scaled, larger);
    out_.jump(scale);
    out_.label(reduce);
    const Operand times = arithmetic("cvt.rzi.f64", {arithmetic("div.rz", {rest, scaled})});
    out_.assign(rest, "fma.rn.f64", {arithmetic("neg", {times}), scaled, rest});
    out_.jump(round);
    out_.label(done);
    return arithmetic("copysign", {x, rest});
  }

  Assembler& out_;
  Type type_;
  int width_;
};

}  // namespace

Operand emit_operation(Assembler& out, const ir::Operation& operation, std::span<const Operand> operands) {
  const Type type = operation.op == Op::Select ? operation.result : operation.operand;
  Sequences emit(out, type);
  const Operand& a = operands.front();
  const Operand& b = operands[std::min<size_t>(1, operands.size() - 1)];
  switch (operation.op) {
    case Op::Add: return emit.exact("add", {a, b});
    case Op::Sub: return emit.subtract(a, b);
    case Op::Mul: return emit.multiply(a, b);
    case Op::Div: return emit.divide(a, b);
    case Op::Rem: return emit.remainder(a, b);
    case Op::Neg: return emit.negate(a);
    case Op::Shl: return emit.shift(bitwise("shl", type), a, b);
    case Op::Shr: return emit.shift(typed("shr", type), a, b);
    case Op::Ushr: return emit.shift(as_unsigned("shr", type), a, b);
    case Op::And: return emit.logic("and", {a, b});
    case Op::Or: return emit.logic("or", {a, b});
    case Op::Xor: return emit.logic("xor", {a, b});
    case Op::Min: return emit.extreme("min", a, b);
    case Op::Max: return emit.extreme("max", a, b);
    case Op::Abs: return emit.absolute(a);
    case Op::Sqrt: return emit.exact("sqrt", {a});
    case Op::Fma: return emit.exact("fma", {a, b, operands[2]});
    case Op::Floor: return out.compute(type, "cvt.rmi.f64.f64", {a});
    case Op::Ceil: return out.compute(type, "cvt.rpi.f64.f64", {a});
    case Op::Rint: return out.compute(type, "cvt.rni.f64.f64", {a});
    case Op::MulHigh: return emit.exact("mul.hi", {a, b});
    case Op::Reverse: return emit.logic("brev", {a});
    case Op::BitCount: return out.compute(Type::Int, bitwise("popc", type), {a});
    case Op::LeadingZeros: return out.compute(Type::Int, bitwise("clz", type), {a});
    case Op::Bitcast: return out.compute(operation.result, bitwise("mov", type), {a});
    case Op::Convert: return emit.convert(operation.result, a);
    case Op::Narrow: return emit.narrow(static_cast<ir::Element>(operation.immediate), a);
    case Op::Compare: return emit.compare(static_cast<ir::Condition>(operation.immediate), a, b);
    case Op::Select: return emit.select(a, b, operands[2]);
    default: return {fmt::format("<{} is not arithmetic>", ir::info(operation.op).text)};  // No driver compiles this.
  }
}

Operand emit_opaque_compare(Assembler& out, ir::Condition condition, const Operand& left, const Operand& right) {
  Sequences emit(out, Type::Int);
  return out.compute(Type::Bool, as_unsigned(setp(condition), Type::Int), {emit.flip(left), emit.flip(right)});
}

}  // namespace craton::ptx
