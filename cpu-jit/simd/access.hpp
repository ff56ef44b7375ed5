#pragma once

#include <string>

#include "cpu-jit/simd/divergence.hpp"
#include "cpu-jit/simd/lanes.hpp"

namespace craton::jit {

// One element of an array for each lane. Only active lanes are sure to be within it, and no other is read or written.
struct Access {
  ir::Element element;
  std::string array;  // A vector if the lanes have different ones.
  bool has_one_array;
  std::string index;  // A vector if its shape is varying, and otherwise lane 0's.
  Shape shape;
  bool often_consecutive;
  Mask mask;
  std::string tags;  // For LLVM's alias analysis.
};

// The value is a scalar if the index is uniform. Some lane must be active.
std::string write_load(const Lanes& lanes, const Access& access);
void write_store(const Lanes& lanes, const Access& access, const std::string& value);
// Folds each lane's value into its element, one lane after another, since several may have the same.
void write_fold(const Lanes& lanes, const Access& access, ir::Op op, const std::string& value);

}  // namespace craton::jit
