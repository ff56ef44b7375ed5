#pragma once

#include <cstddef>
#include <span>

namespace craton::vm {

// A function that runs on a stack of its own, and can be left and entered again, on any OS thread. Nothing that it
// keeps across a `yield` may be the address of a thread_local, nor may it yield in a handler of a C++ exception.
class Fiber {
 public:
  using Body = void (*)(void* argument) noexcept;

  // An earlier body that has not returned is abandoned: nothing on its stack is destroyed.
  void prepare(std::span<std::byte> stack, Body body, void* argument);
  // Returns when the body has yielded or returned.
  void resume();
  void yield();
  bool has_returned() const { return body_ == nullptr; }

 private:
  struct Switch;

  Body body_ = nullptr;
  void* argument_ = nullptr;
  void* other_side_ = nullptr;  // The registers of whichever does not run: the fiber, or its resumer.
  // For the sanitizers.
  std::span<const std::byte> other_stack_;
  void* own_state_ = nullptr;
  void* resumer_state_ = nullptr;
};

}  // namespace craton::vm
