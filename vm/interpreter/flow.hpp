#pragma once

#include <cstdint>
#include <vector>

#include "classfile/class_file.hpp"

namespace craton::vm {

struct Label {
  int32_t depth = -1;  // Of the operand stack.
  bool starts_loop = false;

  explicit operator bool() const { return depth >= 0; }
};

// By bci: a label at each reachable instruction that control can jump to, and at the method's start. The code has been
// verified, or is trusted.
std::vector<Label> find_labels(const classfile::ClassFile& file, const classfile::MethodInfo& method);

}  // namespace craton::vm
