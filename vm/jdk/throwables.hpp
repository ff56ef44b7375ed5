#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vm/runtime/frames.hpp"

// Making and reading java.lang.Throwable.
namespace craton::vm {

// As for throw_new.
Object* new_throwable(Thread& thread, std::string_view class_name, std::string_view message = {},
                      Object* cause = nullptr);
// These two run no Java code.
Object* new_stack_overflow_error(Thread& thread);
Object* new_out_of_memory_error(Thread& thread, std::string_view message);
// Sets aside what is thrown when not even an OutOfMemoryError can be allocated.
void reserve_out_of_memory_error(Thread& thread);

// Throws a copy of a remembered error, with the stack as it is now.
[[noreturn]] void throw_again(Thread& thread, Object* original);

// The message that it was constructed with, or empty.
std::string message_of(Object* throwable);
// As in "java.lang.Thread.run(Thread.java:840)".
std::string describe_frame(const StackEntry& entry);
// Class, message, frames and causes, read without running Java code: it works at any point in start-up.
std::string describe_throwable(Object* throwable);

inline constexpr size_t kMaxBacktraceDepth = 1024;

// Stores the thread's stack in a Throwable, less hidden frames, fillInStackTrace and the throwable's constructors.
void fill_in_backtrace(Thread& thread, Object* throwable);
void copy_backtrace(Object* from, Object* to);

struct Backtrace {
  std::vector<StackEntry> entries;
  bool starts_in_hidden_frame = false;
};
Backtrace backtrace_of(Object* throwable);
// `stored` is what Throwable.backtrace holds.
Backtrace read_backtrace(Array* stored);

}  // namespace craton::vm
