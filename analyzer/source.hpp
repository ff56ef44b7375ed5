#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "analyzer/verdict.hpp"
#include "classfile/class_file.hpp"
#include "ir/loops.hpp"

namespace craton::analyzer {

// A method has fewer than 2^16 bytes. In a flattened loop, the bits of a bci above those number the line of an inlined
// callee, from 1, and the rest is the bci of the call.
inline constexpr uint32_t kInlinedLineUnit = 1 << 16;

// The method being judged, in the words of its source.
struct Source {
  const classfile::ClassFile& owner;
  const classfile::MethodInfo& method;
  // For a flattened loop, whose frame is not the method's.
  std::span<const std::string> slot_names = {};
  std::span<const uint32_t> scratch_slots = {};  // Arrays whose contents matter neither before nor after a launch.
  std::span<const SourceLine> inlined_lines = {};

  std::optional<SourceLine> line(uint32_t bci) const;  // In the callee, for code that has been inlined.
  // "Scan.java:12", or as much of that as the class file tells.
  std::string where(uint32_t bci) const;
  // The variable's name if the class was compiled with -g, and otherwise "parameter 2" or "local 5".
  std::string variable(uint32_t slot, uint32_t bci) const;
  Rejected reject(Reason reason, uint32_t bci, std::string cause, std::string fix) const;
};

// A nest that has no plans yet. A loop that only exception edges close has no latch, and is none to the interpreter.
Nest locate_nest(const Source& source, const ir::Function& fn, const ir::Loop& loop);

}  // namespace craton::analyzer
