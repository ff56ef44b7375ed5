#pragma once

#include <stdexcept>
#include <string_view>

#include "vm/runtime/object.hpp"

namespace craton::vm {

class Thread;

// A Java exception on its way through C++ frames; the throwable itself is the thread's `exception`. Any function
// that takes a Thread may throw it. It must be caught before it reaches C code.
struct JavaThrow {};

// The VM cannot go on, or cannot start. Code at the library's edge turns it into an error for the host.
struct FatalError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void throw_object(Thread& thread, Object* throwable);
// `class_name` names a boot class, with slashes. An empty message is null.
[[noreturn]] void throw_new(Thread& thread, std::string_view class_name, std::string_view message = {},
                            Object* cause = nullptr);

// For a handler of JavaThrow: returns the throwable and clears it.
Object* take_exception(Thread& thread);

[[noreturn]] void throw_null_pointer(Thread& thread);
[[noreturn]] void throw_index_out_of_bounds(Thread& thread, int32_t index, int32_t length);
// These two run no Java code.
[[noreturn]] void throw_stack_overflow(Thread& thread);
[[noreturn]] void throw_out_of_memory(Thread& thread, std::string_view message);

// Sets the thread's exception for a failure in C++: OutOfMemoryError for an allocation, and otherwise InternalError.
void raise_in_java(Thread& thread, const std::exception& error);
// Turns the C++ exception being handled into the thread's pending Java exception.
void leave_pending(Thread& thread);

template <typename T>
T* non_null(Thread& thread, T* pointer) {
  if (pointer == nullptr) throw_null_pointer(thread);
  return pointer;
}

}  // namespace craton::vm
