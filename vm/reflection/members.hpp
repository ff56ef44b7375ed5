#pragma once

#include <string_view>

#include "vm/runtime/class.hpp"

// What reflection, JNI and the embedding API share.
namespace craton::vm::jdk {

// Between the VM's members and java.lang.reflect's Method, Constructor and Field.
Object* reflect(Thread& thread, Method& method);
Object* reflect(Thread& thread, Field& field);
Method& unreflect_method(Object* executable);
Field& unreflect_field(Object* field);

// Initialises the class and allocates an instance, unconstructed. Throws as reflection does if it can have none.
Object* instantiate(Thread& thread, Class& klass);

// The method of find_reflected_main.
Method* find_launchable_main(Thread& thread, Class& klass);

inline constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";

// Java parses annotations and signatures itself. These are null if there is no such attribute.
Array* raw_attribute(Thread& thread, const Class& holder, const classfile::Attributes& attributes,
                     std::string_view name);
Object* generic_signature(Thread& thread, const Class& holder, const classfile::Attributes& attributes);

// The class of a field descriptor, as the holder's loader sees it.
Object* mirror_of_type(Thread& thread, const Class& holder, std::string_view descriptor);

}  // namespace craton::vm::jdk
