#pragma once

#include <functional>
#include <vector>

#include "vm/runtime/thread.hpp"
#include "vm/threads/fiber.hpp"
#include "vm/threads/stack_pool.hpp"

namespace craton::vm {

// The stacks of a jdk.internal.vm.Continuation, from its first run to its end. It is a Thread of its own, so its frames
// and locks go wherever it goes, and compiled code may keep its address across a yield. What belongs to the OS thread
// is lent to it while it is mounted. At other times it is *parked*, in a safe region.
class Continuation : public Thread {
 public:
  using Body = void (*)(Continuation& self) noexcept;

  // Null if there is no room for one. It must be run before its maker can next be stopped.
  static Continuation* create(Object* owner, Body body);
  static Continuation* of(Thread& thread) {
    return thread.is_continuation ? static_cast<Continuation*>(&thread) : nullptr;
  }

  // Until it yields or its body returns, and says whether that has. Both sides run as Java code.
  bool run_on(Thread& carrier);
  void yield();
  // It is parked, or has returned. If it may still own a lock, its `id` is not used again.
  void destroy(bool may_own_lock);

  // Not across C++ that has called Java, other than its own body: that may keep anything of the OS thread's.
  bool has_native_frame() const { return upcalls > 1; }
  bool can_yield() const { return pins == 0 && !has_native_frame(); }
  bool is_mounted() const { return is_mounted_; }

  Object* owner = nullptr;           // The Java object, whose native record this is. Null in a spare record.
  Object* virtual_thread = nullptr;  // If that is what it runs.
  uint32_t pins = 0;                 // Critical sections that Java has entered.
  // What its stacks held at the first collection after it last ran. Its owner keeps them alive.
  std::vector<Object*> roots;

 private:
  friend void for_each_continuation_that_has_run(const std::function<void(Continuation&)>& visit);
  friend void forget_which_continuations_have_run();

  void note_run();
  std::span<Slot> own_java_stack() const;
  void use_own_java_stack();
  void borrow_java_stack(const Thread& carrier);
  void return_java_stack();

  Body body_ = nullptr;
  StackPair stacks_;
  // A page of its own would double what a shallow one costs. So until it first yields with a deep Java stack, that lies
  // in the free part of its carrier's while it runs, and here while it is parked.
  std::vector<Slot> parked_java_stack_;
  bool uses_own_java_stack_ = false;
  Fiber fiber_;
  bool is_mounted_ = false;
  bool has_run_ = false;
  Continuation* next_to_have_run_ = nullptr;
};

// These need the world stopped. `visit` may destroy what it is given.
void for_each_parked_continuation(const std::function<void(Continuation&)>& visit);
// Since they were last forgotten, spare records included. One that is mounted is never forgotten.
void for_each_continuation_that_has_run(const std::function<void(Continuation&)>& visit);
void forget_which_continuations_have_run();

}  // namespace craton::vm
