#pragma once

// Makes a Handler out of a plain function over C++ types, such as `uint32_t add(uint32_t, uint32_t)`: operands are read
// from their slots, poison is passed on, and floats get PTX's treatment of denormals and NaNs.

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <type_traits>
#include <utility>

#include "cuda-sim/isa/decoder.hpp"
#include "cuda-sim/machine/thread.hpp"

namespace craton::sim {

template <class T>
inline constexpr unsigned kBits = 8 * sizeof(T);

// The low bits of a register, extended as `type` says.
constexpr uint64_t extend(uint64_t bits, Type type) {
  unsigned unused = 64 - type.bits;
  return type.is_signed() ? static_cast<int64_t>(bits << unused) >> unused : bits << unused >> unused;
}

inline float flush_denormal(float x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x; }

template <class T>
T from_bits(const Instruction& instruction, uint64_t bits) {
  if constexpr (std::is_same_v<T, float>) {
    auto x = std::bit_cast<float>(static_cast<uint32_t>(bits));
    return instruction.flush ? flush_denormal(x) : x;
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

// The bits of an f32 operation's NaN result, which the ISA leaves open.
uint32_t nan_bits(Thread& thread);

template <class T>
uint64_t to_bits(const Instruction& instruction, Thread& thread, T x) {
  if constexpr (std::is_floating_point_v<T>) {
    if (instruction.saturate) x = x > 0 ? std::min(x, T{1}) : 0;
  }
  if constexpr (std::is_same_v<T, float>) {
    return std::isnan(x) ? nan_bits(thread) : std::bit_cast<uint32_t>(instruction.flush ? flush_denormal(x) : x);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(x);
  } else {
    return static_cast<uint64_t>(x);
  }
}

template <class T>
Value to_value(const Instruction& instruction, Thread& thread, T result, Poison poison) {
  return {to_bits(instruction, thread, result), poison};
}

// Only a division can have no result.
template <class T>
Value to_value(const Instruction& instruction, Thread& thread, std::optional<T> result, Poison poison) {
  if (!result && poison == 0) poison = make_poison(Cause::Division, instruction.line);
  return to_value(instruction, thread, result.value_or(0), poison);
}

template <auto Function, class = decltype(Function)>
struct Lifted;

template <auto Function, class Result, class... Operands>
struct Lifted<Function, Result (*)(Operands...)> {
  static const Instruction* run(const Instruction& instruction, Thread& thread) {
    [&]<size_t... I>(std::index_sequence<I...>) {
      Poison poison = 0;
      ((poison = std::max(poison, thread[instruction.slots[I + 1]].poison)), ...);
      Result result = Function(from_bits<Operands>(instruction, thread[instruction.slots[I + 1]].bits)...);
      thread[instruction.slots[0]] = to_value(instruction, thread, result, poison);
    }(std::index_sequence_for<Operands...>());
    return &instruction + 1;
  }
};

template <auto Function>
inline constexpr Handler kLifted = &Lifted<Function>::run;

// These call `choose.operator()<T>()` with the C++ type that stands for `type`.
template <class Choose>
Handler for_unsigned(Type type, Choose choose) {
  if (type.bits == 16) return choose.template operator()<uint16_t>();
  return type.bits == 32 ? choose.template operator()<uint32_t>() : choose.template operator()<uint64_t>();
}

template <class Choose>
Handler for_integer(Type type, Choose choose) {
  if (!type.is_signed()) return for_unsigned(type, choose);
  if (type.bits == 16) return choose.template operator()<int16_t>();
  return type.bits == 32 ? choose.template operator()<int32_t>() : choose.template operator()<int64_t>();
}

template <class Choose>
Handler for_float(Type type, Choose choose) {
  return type.bits == 32 ? choose.template operator()<float>() : choose.template operator()<double>();
}

// The Handler for the instance of a function template that suits `type`. `select` is one of the three above.
#define CUDA_SIM_LIFT(select, type, function) select(type, []<class T>() { return kLifted<function<T>>; })

// In the order of the suffixes "rn rz rm rp".
enum class Rounding : uint8_t { Nearest, Zero, Down, Up };
inline constexpr std::string_view kRoundings = "rn rz rm rp";

// Makes `handler` the instruction's, run under a rounding mode.
void set_rounded_handler(Instruction& instruction, Handler handler, size_t rounding);

// Each takes a suffix that generated code must not use.
void take_flush(Decoder& decoder);
void take_saturate(Decoder& decoder);

// The type of an instruction that computes, where generated code must not use 16 bits.
Type take_arithmetic_type(Decoder& decoder, std::string_view types);

}  // namespace craton::sim
