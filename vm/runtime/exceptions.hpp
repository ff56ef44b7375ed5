#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "vm/runtime/object.hpp"

namespace craton::vm {

class Thread;
struct StackEntry;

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
Object* new_throwable(Thread& thread, std::string_view class_name, std::string_view message = {},
                      Object* cause = nullptr);

// Throws a copy of a remembered error, with the stack as it is now.
[[noreturn]] void throw_again(Thread& thread, Object* original);

// For a handler of JavaThrow: returns the throwable and clears it.
Object* take_exception(Thread& thread);

[[noreturn]] void throw_null_pointer(Thread& thread);
[[noreturn]] void throw_index_out_of_bounds(Thread& thread, int32_t index, int32_t length);
[[noreturn]] void throw_class_cast(Thread& thread, Class& from, Class& to);
// These two run no Java code.
[[noreturn]] void throw_stack_overflow(Thread& thread);
[[noreturn]] void throw_out_of_memory(Thread& thread, std::string_view message);
// Sets aside the error that is thrown when not even that can be allocated.
void reserve_out_of_memory_error(Thread& thread);

template <typename T>
T* non_null(Thread& thread, T* pointer) {
  if (pointer == nullptr) throw_null_pointer(thread);
  return pointer;
}

// The message that it was constructed with, or empty.
std::string message_of(Object* throwable);
// As in "java.lang.Thread.run(Thread.java:840)".
std::string describe_frame(const StackEntry& entry);
// Class, message, frames and causes, read without running Java code: it works at any stage of start-up.
std::string describe_throwable(Object* throwable);

}  // namespace craton::vm
