#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "classfile/class_file.hpp"
#include "classfile/descriptor.hpp"

namespace craton::classfile {

// ("java/util/ArrayList", "get") -> "java.util.ArrayList.get"
std::string qualified_name(std::string_view class_name, std::string_view member);

// The descriptor of what a call puts in each of the first local variables. A receiver counts as an Object, and the
// upper half of a long or a double is "V".
std::vector<std::string_view> argument_slots(const MethodInfo& method);

}  // namespace craton::classfile
