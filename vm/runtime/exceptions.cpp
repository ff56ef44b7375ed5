#include "vm/runtime/exceptions.hpp"

#include <fmt/core.h>

#include <utility>

#include "vm/runtime/options.hpp"
#include "vm/runtime/thread.hpp"

namespace craton::vm {

void throw_object(Thread& thread, Object* throwable) {
  thread.exception = throwable;
  throw JavaThrow();
}

void throw_new(Thread& thread, std::string_view class_name, std::string_view message, Object* cause) {
  throw_object(thread, hooks.new_throwable(thread, class_name, message, cause));
}

Object* take_exception(Thread& thread) { return std::exchange(thread.exception, nullptr); }

void throw_null_pointer(Thread& thread) { throw_new(thread, "java/lang/NullPointerException"); }

void throw_index_out_of_bounds(Thread& thread, int32_t index, int32_t length) {
  throw_new(thread, "java/lang/ArrayIndexOutOfBoundsException",
            fmt::format("Index {} out of bounds for length {}", index, length));
}

void throw_stack_overflow(Thread& thread) { throw_object(thread, hooks.new_stack_overflow_error(thread)); }

void throw_out_of_memory(Thread& thread, std::string_view message) {
  throw_object(thread, hooks.new_out_of_memory_error(thread, message));
}

void raise_in_java(Thread& thread, const std::exception& error) {
  try {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) throw_out_of_memory(thread, "Native memory");
    throw_new(thread, "java/lang/InternalError", error.what());
  } catch (const JavaThrow&) {
    return;
  } catch (const std::bad_alloc& second) {
    raise_in_java(thread, second);
  }
}

void leave_pending(Thread& thread) try {
  try {
    throw;
  } catch (const JavaThrow&) {
    return;
  } catch (const std::exception& error) {
    raise_in_java(thread, error);
  }
} catch (const FatalError& error) {
  // Not even an error can be made, and C has no other way to hear of the failure.
  abort_vm(error.what());
}

}  // namespace craton::vm
