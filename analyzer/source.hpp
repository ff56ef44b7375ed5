#pragma once

#include <cstdint>
#include <string>

#include "analyzer/verdict.hpp"
#include "classfile/class_file.hpp"

namespace craton::analyzer {

// The method being judged, in the words of its source.
struct Source {
  const classfile::ClassFile& owner;
  const classfile::MethodInfo& method;

  // "Scan.java:12", or as much of that as the class file tells.
  std::string where(uint32_t bci) const;
  // The variable's name if the class was compiled with -g, and otherwise "parameter 2" or "local 5".
  std::string variable(uint32_t slot, uint32_t bci) const;
  Rejected reject(Reason reason, uint32_t bci, std::string cause, std::string fix) const;
};

}  // namespace craton::analyzer
