#pragma once

#include "vm/runtime/class.hpp"

// Method selection (JVMS 5.4.5 and 5.4.6).
//
// A vtable holds only methods that classes declare. Interface methods, default ones included, are selected on the first
// call for each class of receiver and remembered there, so loading a class costs nothing for them.
namespace craton::vm {

void build_vtable(Thread& thread, Class& klass);

// The maximally specific methods of that name in the class's interfaces, less static and private ones.
std::vector<Method*> most_specific_methods(Class& klass, std::string_view name, std::string_view descriptor);
// The only one of those that is not abstract; null if there is none, IncompatibleClassChangeError if there are several.
Method* default_method(Thread& thread, Class& klass, const Method& resolved);

Method& select_and_remember(Thread& thread, Class& receiver, Method& resolved);

inline size_t dispatch_bucket_of(const Method& resolved) {
  return (resolved.index + reinterpret_cast<uintptr_t>(resolved.holder) / 64) % Class::kDispatchBuckets;
}

// Null before the first call.
inline Method* remembered_selection(const Class& receiver, const Method& resolved) {
  const InterfaceDispatch* known =
      receiver.interface_dispatch[dispatch_bucket_of(resolved)].load(std::memory_order_acquire);
  while (known != nullptr && known->selector != &resolved) known = known->next;
  return known != nullptr ? known->target : nullptr;
}

inline Method& select_interface_method(Thread& thread, Class& receiver, Method& resolved) {
  Method* known = remembered_selection(receiver, resolved);
  return known != nullptr ? *known : select_and_remember(thread, receiver, resolved);
}

// The method that a virtual or interface call of `resolved` runs on an instance of `receiver` (JVMS 5.4.6).
Method& select_method(Thread& thread, Class& receiver, Method& resolved);

[[noreturn]] void throw_abstract_method(Thread& thread, Class& receiver, const Method& resolved);

}  // namespace craton::vm
