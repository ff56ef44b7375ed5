#include "vm/jdk/throwables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "classfile/modified_utf8.hpp"
#include "vm/heap/out_of_memory.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/runtime/thread.hpp"

namespace craton::vm {
namespace {

constinit const KnownClass kOutOfMemoryError{"java/lang/OutOfMemoryError"};
constinit const KnownClass kStackOverflowError{"java/lang/StackOverflowError"};
constinit const KnownField<Object*> kMessage{"java/lang/Throwable", "detailMessage"};
constinit const KnownField<Object*> kCause{"java/lang/Throwable", "cause"};
constinit const KnownField<Array*> kBacktrace{"java/lang/Throwable", "backtrace"};
constinit const KnownField<int32_t> kDepth{"java/lang/Throwable", "depth"};
constinit const KnownClass kLongArray{"[J"};
constinit const KnownClass kObjectArray{"[Ljava/lang/Object;"};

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

// A backtrace is a long[]: whether it starts in a hidden frame, then each method's address above its bci. If
// any of those classes can be unloaded, it is instead an Object[] of that array and their loaders.
constexpr int kBciBits = 16;

uint64_t pack(const StackEntry& entry) { return reinterpret_cast<uintptr_t>(entry.method) << kBciBits | entry.bci; }
StackEntry unpack(uint64_t word) { return {reinterpret_cast<Method*>(word >> kBciBits), static_cast<uint16_t>(word)}; }

}  // namespace

Object* new_throwable(Thread& thread, std::string_view class_name, std::string_view message, Object* cause) {
  if (reserved_out_of_memory == nullptr) throw FatalError(fmt::format("{}: {}", class_name, message));
  Class& klass = *KnownClass(class_name);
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

Object* new_stack_overflow_error(Thread& thread) { return construct_without_java(thread, *kStackOverflowError, {}); }

Object* new_out_of_memory_error(Thread& thread, std::string_view message) {
  if (reserved_out_of_memory == nullptr) throw FatalError(too_little_memory);
  act_on_out_of_memory(thread, message);
  static thread_local bool is_reporting = false;
  if (std::exchange(is_reporting, true)) return reserved_out_of_memory;
  Object* error = nullptr;
  try {
    error = construct_without_java(thread, *kOutOfMemoryError, message);
  } catch (...) {  // There is no room in the heap, or outside it.
    error = reserved_out_of_memory;
  }
  is_reporting = false;
  return error;
}

void reserve_out_of_memory_error(Thread& thread) {
  reserved_out_of_memory = make_permanent(construct_without_java(thread, *kOutOfMemoryError, "Java heap space"));
}

void throw_again(Thread& thread, Object* original) {
  if (!has_boot_loader(original->klass())) throw_object(thread, original);
  throw_new(thread, original->klass().name, message_of(original), cause_of(original));
}

std::string message_of(Object* throwable) {
  Object* message = kMessage.get(throwable);
  return message != nullptr ? to_modified_utf8(message) : std::string();
}

std::string describe_frame(const StackEntry& entry) {
  const Class& holder = *entry.method->holder;
  const std::string_view source = entry.method->latest_source().file->source_file;
  std::string place(source.empty() ? "Unknown Source" : source);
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

void fill_in_backtrace(Thread& thread, Object* throwable) {
  StackWalk walk(thread);
  std::optional<StackEntry> entry = walk.next();
  for (const std::string_view own_method : {"fillInStackTrace", "<init>"}) {
    while (entry && entry->method->name == own_method && is_instance(throwable, *entry->method->holder)) {
      entry = walk.next();
    }
  }
  std::vector<Object*> loaders;  // Their frames keep them alive.
  std::vector<uint64_t> words{entry && entry->method->is_hidden};
  for (; entry && words.size() <= kMaxBacktraceDepth; entry = walk.next()) {
    if (entry->method->is_hidden) continue;
    words.push_back(pack(*entry));
    Object* loader = entry->method->holder->mortal_loader;
    if (loader != nullptr && std::ranges::count(loaders, loader) == 0) loaders.push_back(loader);
  }
  Array* backtrace = allocate_array(thread, *kLongArray, static_cast<int32_t>(words.size()));
  std::ranges::copy(words, backtrace->data<uint64_t>());
  kDepth.set(throwable, backtrace->length - 1);
  if (!loaders.empty()) {
    Array* holder = allocate_array(thread, *kObjectArray, static_cast<int32_t>(loaders.size() + 1));
    store_reference(holder->data<Object*>()[0], std::exchange(backtrace, holder));
    for (size_t i = 0; i < loaders.size(); ++i) store_reference(holder->data<Object*>()[i + 1], loaders[i]);
  }
  kBacktrace.set(throwable, backtrace);
}

void copy_backtrace(Object* from, Object* to) {
  kBacktrace.set(to, kBacktrace.get(from));
  kDepth.set(to, kDepth.get(from));
}

Backtrace backtrace_of(Object* throwable) { return read_backtrace(kBacktrace.get(throwable)); }

Backtrace read_backtrace(Array* stored) {
  if (stored == nullptr) return {};
  Array* words = stored->klass().element_type == Type::Reference ? stored->data<Array*>()[0] : stored;
  Backtrace backtrace{{}, words->data<uint64_t>()[0] != 0};
  for (const uint64_t word : words->elements<uint64_t>().subspan(1)) backtrace.entries.push_back(unpack(word));
  return backtrace;
}

}  // namespace craton::vm
