#pragma once

#include "vm/runtime/class.hpp"

// From a class file to a Class: members, layout, method table and mirror.
namespace craton::vm {

// Fills in an edition that has its holder and file.
void build_edition(Edition& edition);
// Fills in a class that has its name, file, loader, module, superclass and interfaces.
void build_class(Thread& thread, Class& klass, bool honour_vm_annotations);

Class& build_array_class(Class& component, Class& object_class, std::vector<Class*> interfaces);
Class& build_primitive_class(Type type);

void create_mirror(Thread& thread, Class& klass, Object* class_data);
void set_mirror_module(Class& klass);

}  // namespace craton::vm
