#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "vm/runtime/class.hpp"

namespace craton::vm {

// How a call ended. It comes back in two registers.
struct Outcome {
  enum class Status : uint64_t {
    Returned,
    Threw,        // The thread's exception is set.
    Deoptimized,  // Only for the interpreter: the activation goes on as the thread's innermost frames.
  };
  Slot value;
  Status status;
};

// A place where the interpreter can hand an activation to compiled code: the start of a method, or a loop's header.
struct EntryPoint {
  static constexpr int32_t kMethodStart = -1;
  // It takes the frame's slots. The last of them holds the object that a synchronized method has locked.
  using Code = Outcome (*)(Thread* thread, const Slot* slots);

  Method* method;
  int32_t bci;
  std::atomic<Code> code = nullptr;
  // Counted without locks: a lost tick does no harm.
  uint32_t ticks = 0;
  uint32_t notice_at = 0;
  // Code that is to be replaced once it is hot counts down at its entry and in each iteration, and leaves below 0.
  int32_t countdown = INT32_MAX;
  // Of a counted loop: compiled code has seen it make more trips than may pass without a poll.
  std::atomic<bool> has_run_long = false;
  std::atomic<bool> has_failed_predicate = false;  // Of a loop: a check that was made ahead of it has failed.
  std::atomic<bool> has_large_code = false;        // Of a method: callers would gain little by a copy of it.
};

// The most slots, frame records included, that one deoptimisation may need on the Java stack.
inline constexpr size_t kMaxDeoptimizedSlots = 4096;

class CompilerHook {
 public:
  virtual ~CompilerHook() = default;

  // The point's ticks have reached `notice_at`. Each pass through it in the interpreter is one tick, and each
  // deoptimisation of its code several. Called as Java code; it throws nothing.
  virtual void notice(Thread& thread, EntryPoint& point) = 0;
  // The same once its countdown has run out.
  virtual void notice_countdown(Thread& thread, EntryPoint& point) = 0;

  // Calls `apply` once no code relies on `fact`, which is the address of a Method that has no override or of a call
  // site. It may stop the world. `apply` may do no more than a StoppedWorld's owner.
  virtual void change(Thread& thread, const void* fact, const std::function<void()>& apply) = 0;

  // The declared method has just been given a replacement. The world is stopped.
  virtual void redefined(Method& method) = 0;
  // Drops its pointers to the records of classes whose loaders are unloaded, which are then freed; or returns false,
  // and is asked again after the next collection. The world is stopped. A profile may go on naming such a class, of
  // which only `mortal_loader` and `loader->is_unloaded()` can then be read.
  virtual bool try_forget_unloaded() = 0;

  uint32_t first_notice = 0;  // The `notice_at` of a new point.
};

// How often the world has been stopped to invalidate code.
inline std::atomic<uint32_t> invalidations = 0;

// CompilerHook::change, whether or not there is a compiler.
void change_fact(Thread& thread, const void* fact, const std::function<void()>& apply);

}  // namespace craton::vm
