#include "cpu-jit/simd/lanes.hpp"

namespace craton::jit {

using ir::Op;
using ir::Type;

Variable KernelWriter::variable(const std::string& type) {
  Variable variable = {new_name(), type};
  variables_ += fmt::format("  {} = alloca {}\n", variable.address, type);
  return variable;
}

void KernelWriter::jump_if(const std::string& condition, const std::string& label) {
  const std::string rest = new_label();
  line("br i1 {}, label %{}, label %{}", condition, label, rest);
  begin_block(rest);
}

void KernelWriter::jump_unless(const std::string& condition, const std::string& label) {
  jump_if(value("xor i1 {}, true", condition), label);
}

void KernelWriter::repeat_while(const std::function<std::string()>& condition, const std::function<void()>& body) {
  const std::string header = new_label();
  const std::string exit = new_label();
  jump(header);
  begin_block(header);
  jump_unless(condition(), exit);
  body();
  jump(header);
  begin_block(exit);
}

std::string Lanes::splat(Type lane, const std::string& scalar) const {
  if (count == 1) return scalar;
  const std::string first = out.value("insertelement {} poison, {} {}, i32 0", type(lane), type_name(lane), scalar);
  return out.value("shufflevector {0} {1}, {0} poison, {2} {3}", type(lane), first, type(Type::Int), kZeros);
}

std::string Lanes::ramp(const std::string& first, int32_t stride) const {
  std::vector<int32_t> offsets(count);
  for (int lane = 0; lane < count; ++lane) offsets[lane] = static_cast<int32_t>(int64_t{stride} * lane);
  return out.value("add {}, {}", int_vector(offsets), splat(Type::Int, first));
}

std::string Lanes::addresses(ir::Element element, const std::string& array, bool is_uniform,
                             const std::string& indices) const {
  return out.value("getelementptr {}, {} {}, {} {}", element_name(element), is_uniform ? "ptr" : type(Type::Ref), array,
                   type(Type::Int), indices);
}

Mask Lanes::both(const Mask& x, const Mask& y) const {
  return x == kAllLanes ? y : out.value("and {} {}, {}", type(Type::Bool), x, y);
}

Mask Lanes::complement(const Mask& mask) const { return out.value("xor {} {}, {}", type(Type::Bool), mask, kAllLanes); }

std::string Lanes::bits(const Mask& mask) const {
  return out.value("bitcast {} {} to i{}", type(Type::Bool), mask, count);
}

std::string Lanes::any(const Mask& mask) const { return out.value("icmp ne i{} {}, 0", count, bits(mask)); }

void Lanes::set(const Variable& variable, const std::string& to, const Mask& mask) const {
  if (mask == kAllLanes) return out.set(variable, to);
  const std::string old = out.get(variable);
  out.set(variable, out.value("select {0} {1}, {2} {3}, {2} {4}", type(Type::Bool), mask, variable.type, to, old));
}

std::string Lanes::arithmetic(const ir::Operation& operation, const std::vector<std::string>& operands,
                              bool by_constant) const {
  const bool divides = operation.op == Op::Div || operation.op == Op::Rem;
  if (divides && operation.result == Type::Int && !by_constant) {
    return divide_ints(operation.op, operands[0], operands[1]);
  }
  if (operation.op == Op::Convert && ir::is_floating(operation.operand) && ir::is_integer(operation.result)) {
    return saturate(operation.result, operation.operand, operands[0]);
  }
  return write_arithmetic(out, operation, operands, count);
}

// A double's quotient of two ints truncates to the exact one. Only MIN_VALUE / -1 does not fit.
std::string Lanes::divide_ints(Op op, const std::string& dividend, const std::string& divisor) const {
  const std::string ints = type(Type::Int);
  const std::string doubles = type(Type::Double);
  const std::string x = out.value("sitofp {} {} to {}", ints, dividend, doubles);
  const std::string y = out.value("sitofp {} {} to {}", ints, divisor, doubles);
  const std::string whole = out.value("fptosi {} {} to {}", doubles, out.value("fdiv {} {}, {}", doubles, x, y), ints);
  const Mask negates = out.value("icmp eq {} {}, {}", ints, divisor, literal(Type::Int, -1, count));
  const std::string choices[] = {negates, out.value("sub {} {}, {}", ints, kZeros, dividend),
                                 out.value("freeze {} {}", ints, whole)};
  std::string quotient = write_arithmetic(out, {Op::Select, Type::Int, Type::Bool}, choices, count);
  if (op == Op::Div) return quotient;
  return out.value("sub {} {}, {}", ints, dividend, out.value("mul {} {}, {}", ints, quotient, divisor));
}

std::string Lanes::saturate(Type to, Type from, const std::string& value) const {
  const ir::Bits largest = to == Type::Int ? INT32_MAX : INT64_MAX;
  const double limit = to == Type::Int ? 0x1p31 : 0x1p63;
  std::string result = out.value("fptosi {} {} to {}", type(from), value, type(to));
  const auto unless = [&](std::string_view test, double bound, ir::Bits instead) {
    const ir::Bits bits = from == Type::Float ? ir::bits_of(static_cast<float>(bound)) : ir::bits_of(bound);
    const std::string choices[] = {out.value("fcmp {} {} {}, {}", test, type(from), value, literal(from, bits, count)),
                                   literal(to, instead, count), result};
    result = write_arithmetic(out, {Op::Select, to, Type::Bool}, choices, count);
  };
  unless("oge", limit, largest);
  unless("ole", -limit, ~largest);
  unless("uno", 0, 0);
  return result;
}

std::string int_vector(const std::vector<int32_t>& values) {
  std::string text;
  for (const int32_t value : values) text += fmt::format("{}i32 {}", text.empty() ? "" : ", ", value);
  return fmt::format("<{} x i32> <{}>", values.size(), text);
}

}  // namespace craton::jit
