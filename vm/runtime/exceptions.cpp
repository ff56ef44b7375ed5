#include "vm/runtime/exceptions.hpp"

#include <fmt/core.h>

#include <utility>

#include "classfile/modified_utf8.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/modules.hpp"
#include "vm/runtime/known.hpp"
#include "vm/runtime/out_of_memory.hpp"
#include "vm/runtime/strings.hpp"
#include "vm/threads/thread.hpp"

namespace craton::vm {
namespace {

constinit const KnownClass kOutOfMemoryError{"java/lang/OutOfMemoryError"};
constinit const KnownClass kStackOverflowError{"java/lang/StackOverflowError"};
constinit const KnownField<Object*> kMessage{"java/lang/Throwable", "detailMessage"};
constinit const KnownField<Object*> kCause{"java/lang/Throwable", "cause"};

// Null until start-up has come far enough for exceptions.
Object* reserved_out_of_memory = nullptr;

// Made beforehand, since copying it needs no memory.
const FatalError& too_little_memory = *new FatalError("the heap is too small to start in, or memory has run out");

// Throwable accepts an instance on which no constructor has run.
Object* construct_without_java(Thread& thread, Class& klass, std::string_view message) {
  Object* error = allocate_object(thread, klass);
  if (!message.empty()) kMessage.set(error, new_string(thread, message));
  fill_in_backtrace(thread, error);
  return error;
}

Object* cause_of(Object* throwable) {
  Object* cause = kCause.get(throwable);
  return cause != throwable ? cause : nullptr;
}

}  // namespace

void throw_object(Thread& thread, Object* throwable) {
  thread.exception = throwable;
  throw JavaThrow();
}

Object* new_throwable(Thread& thread, std::string_view class_name, std::string_view message, Object* cause) {
  if (reserved_out_of_memory == nullptr) throw FatalError(fmt::format("{}: {}", class_name, message));
  Class& klass = load_class(thread, Loader::boot(), class_name);
  Method* with_message = klass.declared_method("<init>", "(Ljava/lang/String;)V");
  Method* plain = message.empty() ? klass.declared_method("<init>", "()V") : nullptr;
  if (plain == nullptr && with_message == nullptr) throw FatalError(fmt::format("cannot construct a {}", class_name));
  initialize(thread, klass);
  Object* throwable = allocate_object(thread, klass);
  if (plain != nullptr) {
    call(thread, *plain, throwable);
  } else {
    call(thread, *with_message, throwable, message.empty() ? nullptr : new_string(thread, message));
  }
  if (cause != nullptr) kCause.set(throwable, cause);
  return throwable;
}

void throw_new(Thread& thread, std::string_view class_name, std::string_view message, Object* cause) {
  throw_object(thread, new_throwable(thread, class_name, message, cause));
}

void throw_again(Thread& thread, Object* original) {
  if (!original->klass().loader->is_boot()) throw_object(thread, original);
  throw_new(thread, original->klass().name, message_of(original), cause_of(original));
}

Object* take_exception(Thread& thread) { return std::exchange(thread.exception, nullptr); }

void throw_null_pointer(Thread& thread) { throw_new(thread, "java/lang/NullPointerException"); }

void throw_index_out_of_bounds(Thread& thread, int32_t index, int32_t length) {
  throw_new(thread, "java/lang/ArrayIndexOutOfBoundsException",
            fmt::format("Index {} out of bounds for length {}", index, length));
}

void throw_class_cast(Thread& thread, Class& from, Class& to) {
  throw_new(thread, "java/lang/ClassCastException",
            fmt::format("class {} cannot be cast to class {} ({})", from.java_name(), to.java_name(),
                        describe_origins(from, to)));
}

void throw_stack_overflow(Thread& thread) {
  throw_object(thread, construct_without_java(thread, *kStackOverflowError, {}));
}

void throw_out_of_memory(Thread& thread, std::string_view message) {
  if (reserved_out_of_memory == nullptr) throw FatalError(too_little_memory);
  act_on_out_of_memory(thread, message);
  static thread_local bool is_reporting = false;
  if (std::exchange(is_reporting, true)) throw_object(thread, reserved_out_of_memory);
  try {
    thread.exception = construct_without_java(thread, *kOutOfMemoryError, message);
  } catch (...) {  // There is no room in the heap, or outside it.
    thread.exception = reserved_out_of_memory;
  }
  is_reporting = false;
  throw JavaThrow();
}

void reserve_out_of_memory_error(Thread& thread) {
  reserved_out_of_memory = make_permanent(construct_without_java(thread, *kOutOfMemoryError, "Java heap space"));
  link(thread, *kStackOverflowError);
}

std::string message_of(Object* throwable) {
  Object* message = kMessage.get(throwable);
  return message != nullptr ? to_modified_utf8(message) : std::string();
}

std::string describe_frame(const StackEntry& entry) {
  const Class& holder = *entry.method->holder;
  std::string place(holder.file->source_file.empty() ? "Unknown Source" : holder.file->source_file);
  if (entry.method->is(classfile::kNative)) place = "Native Method";
  if (entry.line() >= 0) place += fmt::format(":{}", entry.line());
  return fmt::format("{}.{}({})", holder.java_name(), entry.method->name, place);
}

std::string describe_throwable(Object* throwable) {
  constexpr int kMaxCauses = 16;  // Causes can form a cycle.
  std::string text;
  for (int depth = 0; throwable != nullptr && depth < kMaxCauses; ++depth, throwable = cause_of(throwable)) {
    const std::string message = message_of(throwable);
    text += fmt::format("{}{}{}{}", depth > 0 ? "\nCaused by: " : "", throwable->klass().java_name(),
                        message.empty() ? "" : ": ", message);
    for (const StackEntry& entry : backtrace_of(throwable).entries) text += "\n\tat " + describe_frame(entry);
  }
  return classfile::to_standard_utf8(text);
}

}  // namespace craton::vm
