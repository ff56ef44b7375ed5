#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cpu-jit/core/writer.hpp"
#include "cpu-jit/simd/lane_mapping.hpp"

namespace craton::jit {

// A place on the stack, which LLVM turns into registers and phis.
struct Variable {
  std::string address;
  std::string type;
};

// A kernel's function as it is being written.
class KernelWriter : public Writer {
 public:
  Variable variable(const std::string& type);
  std::string get(const Variable& variable) { return value("load {}, ptr {}", variable.type, variable.address); }
  void set(const Variable& variable, const std::string& to) {
    line("store {} {}, ptr {}", variable.type, to, variable.address);
  }

  void jump(const std::string& label) { line("br label %{}", label); }
  // Goes on in a new block if `condition` is false.
  void jump_if(const std::string& condition, const std::string& label);
  void jump_unless(const std::string& condition, const std::string& label);
  void repeat_while(const std::function<std::string()>& condition, const std::function<void()>& body);

  const std::string& variables() const { return variables_; }  // For the start of the entry block.

 private:
  std::string variables_;
};

// The lanes that take part in something: a vector of i1.
using Mask = std::string;
inline constexpr const char* kAllLanes = "splat (i1 true)";
inline constexpr const char* kZeros = "zeroinitializer";

// Writes operations on vectors of one length. One lane is a scalar, and is always active.
class Lanes {
 public:
  Lanes(KernelWriter& out, int count, VectorSet vectors) : out(out), count(count), vectors(vectors) {}

  std::string type(ir::Type lane) const { return type_name(lane, count); }
  std::string splat(ir::Type lane, const std::string& scalar) const;
  // The Ints first, first + stride, and so on.
  std::string ramp(const std::string& first, int32_t stride) const;

  // Of an element for each lane. `array` is a vector unless it `is_uniform`.
  std::string addresses(ir::Element element, const std::string& array, bool is_uniform,
                        const std::string& indices) const;

  Mask both(const Mask& x, const Mask& y) const;
  Mask complement(const Mask& mask) const;
  std::string bits(const Mask& mask) const;  // An integer of `count` bits.
  std::string any(const Mask& mask) const;
  // Changes only the lanes in `mask`.
  void set(const Variable& variable, const std::string& to, const Mask& mask) const;

  // As write_arithmetic, but it keeps in vectors two operations that LLVM would make lane by lane.
  std::string arithmetic(const ir::Operation& operation, const std::vector<std::string>& operands,
                         bool by_constant) const;

  KernelWriter& out;
  const int count;
  const VectorSet vectors;

 private:
  std::string divide_ints(ir::Op op, const std::string& dividend, const std::string& divisor) const;
  std::string saturate(ir::Type to, ir::Type from, const std::string& value) const;
};

// A constant vector of Ints, with its type.
std::string int_vector(const std::vector<int32_t>& values);

}  // namespace craton::jit
