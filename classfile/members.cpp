#include "classfile/members.hpp"

namespace craton::classfile {

std::string qualified_name(std::string_view class_name, std::string_view member) {
  return binary_name(class_name).append(".").append(member);
}

std::vector<std::string_view> argument_slots(const MethodInfo& method) {
  std::vector<std::string_view> slots;
  if ((method.access & kStatic) == 0) slots.emplace_back("Ljava/lang/Object;");
  for_each_parameter(method.descriptor, [&](std::string_view parameter) {
    slots.push_back(parameter);
    if (slot_count(type_of(parameter)) == 2) slots.emplace_back("V");
  });
  return slots;
}

}  // namespace craton::classfile
