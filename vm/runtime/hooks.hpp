#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "vm/runtime/object.hpp"

namespace craton::vm {

class Thread;
struct Method;

enum class Collection : uint8_t {
  Young,  // Of what has been allocated since the last one.
  Full,
  LastResort,  // A full one that clears every soft reference that it may.
};

// A JVM is recursive: allocating may throw, throwing loads a class, and loading runs Java code, which allocates. These
// are the only calls that go from a folder to one above it. boot/ fills them in before the first class is loaded.
struct Hooks {
  // From jdk/.
  Object* (*new_throwable)(Thread& thread, std::string_view class_name, std::string_view message, Object* cause);
  Object* (*new_stack_overflow_error)(Thread& thread);
  Object* (*new_out_of_memory_error)(Thread& thread, std::string_view message);
  void (*register_finalizer)(Thread& thread, Object* object);

  // From loader/. Only an attached thread may look for a class that has not been loaded.
  Class* (*find_boot_class)(std::string_view name);
  void (*run_initialization)(Thread& thread, Class& klass);
  Method& (*select_method)(Thread& thread, Class& receiver, Method& resolved);

  // From interpreter/.
  Slot (*run_method)(Thread& thread, Method& method, std::span<const Slot> arguments);

  // From compiled/: what Method::compiled is until the method has code.
  void* call_interpreter;

  // From agents/: a jvmtiEnv, or null if there is no memory.
  void* (*new_jvmti_environment)();
  // From gc/.
  void (*collect_stopped)(Thread& thread, Collection kind);
};

[[gnu::visibility("hidden")]] inline constinit Hooks hooks{};

}  // namespace craton::vm
