#pragma once

#include "vm/runtime/class.hpp"

// Call sites and constants that java.lang.invoke links.
namespace craton::vm {

// A linked site: it calls a static method with its own arguments, and then the appendix.
struct CallAdapter {
  Method* method = nullptr;
  Object* appendix = nullptr;  // The caller's loader keeps it, and the error.
  Object* error = nullptr;     // The LinkageError, if linking failed.
  bool has_receiver = false;
  uint16_t appendix_slot = 0;
};

CallAdapter link_dynamic_call(Thread& thread, Edition& edition, uint16_t index);
// For MethodHandle.invoke, invokeExact and the accessors of VarHandle.
CallAdapter link_handle_call(Thread& thread, Class& from, const Method& method, std::string_view descriptor);
bool needs_adapter(const Method& method);

Object* link_method_handle(Thread& thread, Edition& edition, uint16_t index);
Object* link_dynamic_constant(Thread& thread, Edition& edition, uint16_t index);  // Boxed, if it is primitive.
// A MethodType for a descriptor, whose classes are loaded as `from` sees them.
Object* method_type_for(Thread& thread, Class& from, std::string_view descriptor);
// As method_type_for, and checks that `from` may use each class.
Object* resolve_method_type(Thread& thread, Class& from, std::string_view descriptor);

// The signature-polymorphic method of that name, if the class has one. invokeBasic and the linkTo family get a Method
// for each descriptor.
Method* find_polymorphic_method(const Class& klass, std::string_view name, std::string_view descriptor);
// The method that a call of invokeBasic or of a linkTo method goes on to, with the same arguments.
Method& follow_handle(Thread& thread, const Method& intrinsic, const Slot* arguments);

// The method that a java.lang.invoke.MemberName stands for.
inline Method& method_of_member_name(Object* member_name) {
  return *static_cast<Method*>(member_name->native_record<Member>());
}

}  // namespace craton::vm
