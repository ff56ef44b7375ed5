#pragma once

#include <cratonvm/cratonvm.hpp>

#include <string>

#include "classfile/modified_utf8.hpp"
#include "vm/runtime/class.hpp"

// The host's values as the VM's, and back. All of it runs as Java code; a wrong type is a cratonvm::Error.
namespace craton::embed {

using cratonvm::detail::Value;

// What it takes to pass a value as some type (JLS 5.3).
enum class Conversion : uint8_t { Widening, Boxing, Impossible };
Conversion conversion_of(vm::Thread& thread, const Value& value, vm::Class& type);

// Subtyping (JLS 4.10), which among primitive types is widening.
bool is_subtype(const vm::Class& narrow, const vm::Class& wide);

vm::Slot to_slot(vm::Thread& thread, const Value& value, vm::Class& type);
Value to_value(vm::Type type, vm::Slot slot);

// The object behind a handle, which must be of that type and not null.
vm::Object* instance_of(const cratonvm::Object& handle, vm::Class& type);

// All three give standard UTF-8.
std::string text_of(vm::Object* string);
std::string name_of(const vm::Class& type);  // As in source code.
std::string type_name_of(const Value& value);

// A name that the host gave, as the VM spells it.
using classfile::to_modified_utf8;

}  // namespace craton::embed
