#pragma once

#include <ffi.h>

#include "vm/runtime/class.hpp"

namespace craton::vm::jni {

// How a C function receives or returns a value of that type.
inline ffi_type* ffi_type_of(Type type) {
  switch (type) {
    case Type::Boolean: return &ffi_type_uint8;
    case Type::Byte: return &ffi_type_sint8;
    case Type::Char: return &ffi_type_uint16;
    case Type::Short: return &ffi_type_sint16;
    case Type::Int: return &ffi_type_sint32;
    case Type::Long: return &ffi_type_sint64;
    case Type::Float: return &ffi_type_float;
    case Type::Double: return &ffi_type_double;
    case Type::Reference: return &ffi_type_pointer;
    case Type::Void: break;
  }
  return &ffi_type_void;
}

}  // namespace craton::vm::jni
