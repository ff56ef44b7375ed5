#include "vm/jdk/known.hpp"

#include <fmt/core.h>

#include "vm/runtime/exceptions.hpp"

namespace craton::vm {

Class& KnownClass::find() const {
  Class* klass = hooks.find_boot_class(name_);
  if (klass == nullptr) throw FatalError(fmt::format("the class library has no class {}", name_));
  class_.store(klass, std::memory_order_release);
  return *klass;
}

template <typename M>
M& KnownMember<M>::find() const {
  M* member = nullptr;
  if constexpr (std::is_same_v<M, Field>) {
    member = class_->declared_field(name_, descriptor_);
  } else {
    member = class_->declared_method(name_, descriptor_);
  }
  if (member == nullptr) {
    throw FatalError(fmt::format("the class library has no {}.{}{}", class_->name, name_, descriptor_));
  }
  member_.store(member, std::memory_order_release);
  return *member;
}

template class KnownMember<Field>;
template class KnownMember<Method>;

}  // namespace craton::vm
