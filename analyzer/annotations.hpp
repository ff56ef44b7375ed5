#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "classfile/class_file.hpp"

// The annotations of craton.gpu. They only advise, so one that is damaged, or an element that is unknown, is ignored.
namespace craton::analyzer {

// The rules that a method's AdmissionHints lift.
struct Hints {
  bool allocation = false;
  bool div_by_zero = false;
  bool intrinsic_calls = false;
  bool fp_reassociation = false;
  bool automatic = false;
};

enum class GridShape : uint8_t { Elementwise, RowPerThread, BlockReduction };

// As the programmer wrote them: they may be negative or too large. 0 leaves the choice to the VM.
struct LaunchHints {
  GridShape grid = GridShape::Elementwise;
  int32_t block_x = 0;
  int32_t block_y = 0;
  int32_t block_z = 0;
  int32_t shared_bytes = 0;
};

struct MethodAnnotations {
  bool kernel = false;  // Has @GpuKernel.
  Hints hints;
  LaunchHints launch;
  std::optional<std::string> excluded;      // The reason of its @GpuExclude, in modified UTF-8.
  std::vector<uint32_t> specialized_slots;  // Where the parameters that `specialize` names arrive.
  std::vector<std::string> remarks;  // For the user: what was made of each element that cannot be taken at its word.
};

MethodAnnotations read_method_annotations(const classfile::ClassFile& owner, const classfile::MethodInfo& method);

// The `warmup` of the class's @EnableGpuAsync, if it has one.
std::optional<int32_t> read_warmup(const classfile::ClassFile& file);

}  // namespace craton::analyzer
