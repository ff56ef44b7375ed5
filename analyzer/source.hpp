#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "analyzer/verdict.hpp"
#include "classfile/class_file.hpp"
#include "ir/loops.hpp"

namespace craton::analyzer {

// The method being judged, in the words of its source.
struct Source {
  const classfile::ClassFile& owner;
  const classfile::MethodInfo& method;
  // For a flattened loop, whose frame is not the method's.
  std::span<const std::string> slot_names = {};
  std::span<const uint32_t> scratch_slots = {};  // Arrays whose contents matter neither before nor after a launch.

  // "Scan.java:12", or as much of that as the class file tells.
  std::string where(uint32_t bci) const;
  // The variable's name if the class was compiled with -g, and otherwise "parameter 2" or "local 5".
  std::string variable(uint32_t slot, uint32_t bci) const;
  Rejected reject(Reason reason, uint32_t bci, std::string cause, std::string fix) const;
};

// A nest that has no plans yet. A loop that only exception edges close has no latch, and is none to the interpreter.
Nest locate_nest(const Source& source, const ir::Function& fn, const ir::Loop& loop);

}  // namespace craton::analyzer
