#pragma once

#include "classfile/class_file.hpp"

// Compares parts of two class files, whose pools may be in any order.
namespace craton::classfile {

bool is_same_constant(const ClassFile& first, uint16_t first_index, const ClassFile& second, uint16_t second_index);

// Whether two methods that have passed verification do the same at each bci. Lines and names of locals may differ.
bool has_same_code(const ClassFile& first, const MethodInfo& first_method, const ClassFile& second,
                   const MethodInfo& second_method);

}  // namespace craton::classfile
