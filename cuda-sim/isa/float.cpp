// Floating-point arithmetic. Correctly rounded operations are IEEE 754's, and so the host's; the rest follow the ISA.

#include "cuda-sim/isa/handler.hpp"

namespace craton::sim {
namespace {

constexpr std::string_view kFloats = "f32 f64";

template <class T>
T add(T a, T b) {
  return a + b;
}

template <class T>
T subtract(T a, T b) {
  return a - b;
}

template <class T>
T multiply(T a, T b) {
  return a * b;
}

template <class T>
T fused_multiply_add(T a, T b, T c) {
  return std::fma(a, b, c);
}

template <class T>
T divide(T a, T b) {
  return a / b;
}

template <class T>
T reciprocal(T a) {
  return 1 / a;
}

template <class T>
T square_root(T a) {
  return std::sqrt(a);
}

template <class T>
T reciprocal_square_root(T a) {
  return static_cast<T>(1 / std::sqrt(double{a}));
}

// Neither can be relied on to change a NaN's sign, so they do not.
template <class T>
T negate(T a) {
  return std::isnan(a) ? a : -a;
}

template <class T>
T absolute(T a) {
  return std::isnan(a) ? a : std::fabs(a);
}

// A NaN operand is ignored, and -0 is less than +0.
template <class T>
T minimum(T a, T b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

template <class T>
T maximum(T a, T b) {
  return std::isnan(b) || a > b || (a == b && std::signbit(b)) ? a : b;
}

template <float (*kExtreme)(float, float)>
float keeping_nan(float a, float b) {
  return std::isunordered(a, b) ? NAN : kExtreme(a, b);
}

// The sign comes from the first operand.
template <class T>
T copy_sign(T sign, T magnitude) {
  constexpr T kSign = T{1} << (kBits<T> - 1);
  return (sign & kSign) | (magnitude & ~kSign);
}

// Hardware's approximations cannot be reproduced bit for bit. These are at least as close.
float sine(float a) { return static_cast<float>(std::sin(double{a})); }
float cosine(float a) { return static_cast<float>(std::cos(double{a})); }
float hyperbolic_tangent(float a) { return static_cast<float>(std::tanh(double{a})); }
float power_of_two(float a) { return static_cast<float>(std::exp2(double{a})); }
float binary_logarithm(float a) { return static_cast<float>(std::log2(double{a})); }

Type decode_operands(Decoder& decoder, int sources, std::string_view types = kFloats) {
  Type type = decoder.take_type(types);
  if (type == kF32) take_flush(decoder);
  decoder.destination(type);
  for (int i = 0; i < sources; ++i) decoder.source(type);
  return type;
}

bool take_approximation(Decoder& decoder, std::string_view suffixes) {
  if (!decoder.take_any(suffixes)) return false;
  decoder.forbid_if_generated("its result is not correctly rounded");
  if (decoder.peek_type() == kF64) decoder.take("ftz");
  return true;
}

void decode_basic(Decoder& decoder) {
  std::optional<size_t> rounding = decoder.take_any(kRoundings);
  if (!rounding) decoder.forbid_if_generated("ptxas may fuse an operation that has no rounding suffix");
  Type type = decode_operands(decoder, 2);
  if (type == kF32) take_saturate(decoder);
  Handler handler = decoder.opcode() == "add"   ? CUDA_SIM_LIFT(for_float, type, add)
                    : decoder.opcode() == "sub" ? CUDA_SIM_LIFT(for_float, type, subtract)
                                                : CUDA_SIM_LIFT(for_float, type, multiply);
  set_rounded_handler(decoder.instruction, handler, rounding.value_or(0));
}

void decode_fma(Decoder& decoder) {
  Type type = decode_operands(decoder, 3);
  if (type == kF32) take_saturate(decoder);
  set_rounded_handler(decoder.instruction, CUDA_SIM_LIFT(for_float, type, fused_multiply_add),
                      decoder.require_any(kRoundings));
}

void decode_div(Decoder& decoder) {
  bool is_approximate = decoder.peek_type() == kF32 && take_approximation(decoder, "approx full");
  size_t rounding = is_approximate ? 0 : decoder.require_any(kRoundings);
  set_rounded_handler(decoder.instruction, CUDA_SIM_LIFT(for_float, decode_operands(decoder, 2), divide), rounding);
}

void decode_rcp_or_sqrt(Decoder& decoder) {
  size_t rounding = take_approximation(decoder, "approx") ? 0 : decoder.require_any(kRoundings);
  Type type = decode_operands(decoder, 1);
  Handler handler = decoder.opcode() == "rcp" ? CUDA_SIM_LIFT(for_float, type, reciprocal)
                                              : CUDA_SIM_LIFT(for_float, type, square_root);
  set_rounded_handler(decoder.instruction, handler, rounding);
}

void decode_rsqrt(Decoder& decoder) {
  if (!take_approximation(decoder, "approx")) decoder.refuse("needs .approx");
  decoder.instruction.run = CUDA_SIM_LIFT(for_float, decode_operands(decoder, 1), reciprocal_square_root);
}

template <float (*kFunction)(float)>
void decode_transcendental(Decoder& decoder) {
  if (!take_approximation(decoder, "approx")) decoder.refuse("needs .approx");
  decode_operands(decoder, 1, "f32");
  decoder.instruction.run = kLifted<kFunction>;
}

void decode_neg(Decoder& decoder) {
  decoder.instruction.run = CUDA_SIM_LIFT(for_float, decode_operands(decoder, 1), negate);
}

void decode_abs(Decoder& decoder) {
  decoder.instruction.run = CUDA_SIM_LIFT(for_float, decode_operands(decoder, 1), absolute);
}

template <float (*kSingle)(float, float), double (*kDouble)(double, double)>
void decode_extreme(Decoder& decoder) {
  if (decode_operands(decoder, 2) == kF64) {
    decoder.instruction.run = kLifted<kDouble>;
  } else if (decoder.take("NaN")) {
    decoder.require_architecture(80);
    decoder.instruction.run = kLifted<keeping_nan<kSingle>>;
  } else {
    decoder.instruction.run = kLifted<kSingle>;
  }
}

void decode_copysign(Decoder& decoder) {
  Type type = decoder.take_type(kFloats);
  decoder.operands(type, {type, type});
  decoder.instruction.run = CUDA_SIM_LIFT(for_unsigned, type, copy_sign);
}

constexpr Opcode kOpcodes[] = {
    {"add", decode_basic},
    {"sub", decode_basic},
    {"mul", decode_basic},
    {"fma", decode_fma},
    {"mad", decode_fma},
    {"div", decode_div},
    {"rcp", decode_rcp_or_sqrt},
    {"sqrt", decode_rcp_or_sqrt},
    {"rsqrt", decode_rsqrt},
    {"sin", decode_transcendental<sine>},
    {"cos", decode_transcendental<cosine>},
    {"tanh", decode_transcendental<hyperbolic_tangent>},
    {"ex2", decode_transcendental<power_of_two>},
    {"lg2", decode_transcendental<binary_logarithm>},
    {"neg", decode_neg},
    {"abs", decode_abs},
    {"min", decode_extreme<minimum<float>, minimum<double>>},
    {"max", decode_extreme<maximum<float>, maximum<double>>},
    {"copysign", decode_copysign},
};

}  // namespace

std::span<const Opcode> float_opcodes() { return kOpcodes; }

}  // namespace craton::sim
