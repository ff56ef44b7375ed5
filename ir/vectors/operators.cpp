#include "ir/vectors/operators.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace craton::ir {
namespace {

// These mean for a lane what they mean for a number.
constexpr std::pair<std::string_view, Op> kPlain[] = {
    {"ABS", Op::Abs}, {"NEG", Op::Neg}, {"SQRT", Op::Sqrt}, {"ADD", Op::Add}, {"SUB", Op::Sub},
    {"MUL", Op::Mul}, {"DIV", Op::Div}, {"MIN", Op::Min},   {"MAX", Op::Max}, {"AND", Op::And},
    {"OR", Op::Or},   {"XOR", Op::Xor}, {"FMA", Op::Fma}};

std::optional<Op> find_plain(std::string_view name) {
  const auto* const found = std::ranges::find(kPlain, name, &std::pair<std::string_view, Op>::first);
  return found != std::end(kPlain) ? std::optional(found->second) : std::nullopt;
}

Bits least_of(int bits) { return static_cast<Bits>(~uint64_t{0} << (bits - 1)); }

// Signed comparisons of the results order the lanes as unsigned.
Vec flip_sign(LaneWriter& out, Vec vector) {
  return out.cast(out.apply(Op::Xor, out.widen(vector), least_of(vector.bits())), vector.element());
}

Vec count_bits(LaneWriter& out, Op op, Vec wide) { return out.apply(op, {wide}, Element::Int); }

Vec reverse_bytes(LaneWriter& out, Vec vector) {
  const Lanes bytes = {Element::Byte, static_cast<uint8_t>(vector.lanes.bytes())};
  const Vec order = out.constant(bytes, [&](int lane) { return lane ^ (vector.bits() / 8 - 1); });
  return out.reinterpret(out.permute(out.reinterpret(vector, bytes), order), vector.lanes);
}

std::optional<Vec> on_bits(LaneWriter& out, std::string_view name, Vec x) {
  const int spare_bits = std::max(32 - x.bits(), 0);
  if (name == "BIT_COUNT") return count_bits(out, Op::BitCount, out.widen_unsigned(x));
  if (name == "LZ_COUNT")
    return out.apply(Op::Sub, count_bits(out, Op::LeadingZeros, out.widen_unsigned(x)), spare_bits);
  if (name == "TZ_COUNT")
    return out.apply(Op::Min, count_bits(out, Op::LeadingZeros, out.apply(Op::Reverse, {out.widen(x)})), x.bits());
  if (name == "REVERSE") return out.apply(Op::Ushr, out.apply(Op::Reverse, {out.widen(x)}), spare_bits);
  return name == "REVERSE_BYTES" ? std::optional(reverse_bytes(out, x)) : std::nullopt;
}

std::optional<Vec> shift(LaneWriter& out, std::string_view name, Vec x, Vec y) {
  const auto by = [&](Op op, Vec count) {
    const Vec masked = out.apply(Op::And, out.cast(count, Element::Int), x.bits() - 1);
    return out.apply(op, {op == Op::Ushr ? out.widen_unsigned(x) : out.widen(x), masked});
  };
  if (name == "LSHIFT") return by(Op::Shl, y);
  if (name == "RSHIFT") return by(Op::Shr, y);
  if (name == "URSHIFT") return by(Op::Ushr, y);
  if (name != "LROTATE" && name != "RROTATE") return std::nullopt;
  Vec back = out.apply(Op::Neg, {out.widen(y)});
  if (name == "RROTATE") std::swap(y, back);
  return out.apply(Op::Or, {by(Op::Shl, y), by(Op::Ushr, back)});
}

// Of narrow lanes, whose exact results fit an Int.
std::optional<Vec> saturate(LaneWriter& out, std::string_view name, Vec x, Vec y) {
  const bool is_unsigned = name == "SUADD" || name == "SUSUB";
  if (!is_narrow(x.element()) || (!is_unsigned && name != "SADD" && name != "SSUB")) return std::nullopt;
  const auto wide = [&](Vec vector) { return is_unsigned ? out.widen_unsigned(vector) : out.widen(vector); };
  const Vec exact = out.apply(name.ends_with("ADD") ? Op::Add : Op::Sub, {wide(x), wide(y)});
  const Bits least = is_unsigned ? 0 : least_of(x.bits());
  return out.apply(Op::Min, out.apply(Op::Max, exact, least), least + (Bits{1} << x.bits()) - 1);
}

std::optional<Vec> apply_wide(LaneWriter& out, std::string_view name, std::span<const Vec> in) {
  if (const std::optional<Op> op = find_plain(name)) {
    if (in.size() == 1) return out.apply(*op, {out.widen(in[0])});
    return in.size() == 2 ? out.apply(*op, {out.widen(in[0]), out.widen(in[1])})
                          : out.apply(*op, {in[0], in[1], in[2]});
  }
  if (!is_integer(in[0].lanes.type())) return std::nullopt;
  if (in.size() == 1) return on_bits(out, name, in[0]);
  if (name == "UMIN" || name == "UMAX") {
    const Vec flipped[] = {out.widen(flip_sign(out, in[0])), out.widen(flip_sign(out, in[1]))};
    const Vec chosen = out.apply(name == "UMIN" ? Op::Min : Op::Max, {flipped[0], flipped[1]});
    return flip_sign(out, out.cast(chosen, in[0].element()));
  }
  const std::optional<Vec> shifted = shift(out, name, in[0], in[1]);
  return shifted ? shifted : saturate(out, name, in[0], in[1]);
}

}  // namespace

std::optional<Vec> apply_operator(LaneWriter& out, std::string_view name, std::span<const Vec> in) {
  const std::optional<Vec> wide = apply_wide(out, name, in);
  return wide ? std::optional(out.cast(*wide, in[0].element())) : std::nullopt;
}

std::optional<Vec> compare_lanes(LaneWriter& out, std::string_view name, Vec left, Vec right) {
  if (name.starts_with('u')) return compare_lanes(out, name.substr(1), flip_sign(out, left), flip_sign(out, right));
  constexpr std::string_view kConditions[] = {"eq", "ne", "lt", "ge", "gt", "le"};
  const auto* const found = std::ranges::find(kConditions, name);
  if (found == std::end(kConditions)) return std::nullopt;
  return out.compare(static_cast<Condition>(found - kConditions), left, right);
}

std::optional<LaneReduction> find_reduction(std::string_view name, Element element) {
  const std::optional<Op> op = find_plain(name);
  if (!op) return std::nullopt;
  const auto either = [&](double floating, Bits integral) {
    if (element == Element::Float) return LaneReduction{*op, bits_of(static_cast<float>(floating))};
    return LaneReduction{*op, element == Element::Double ? bits_of(floating) : integral};
  };
  const Bits least = least_of(8 * classfile::size_of(element));
  switch (*op) {
    case Op::Add:
    case Op::Or:
    case Op::Xor: return either(-0.0, 0);
    case Op::Mul: return either(1, 1);
    case Op::And: return either(0, -1);
    case Op::Min: return either(INFINITY, ~least);
    case Op::Max: return either(-INFINITY, least);
    default: return std::nullopt;
  }
}

}  // namespace craton::ir
