#pragma once

#include <cstddef>
#include <span>

namespace craton::vm {

// A function that runs on a stack of its own, and can be left and entered again, on any OS thread. Nothing that it
// keeps across a switch may be the address of a thread_local, nor may it switch in a handler of a C++ exception.
class Fiber {
 public:
  using Body = void (*)(void* argument) noexcept;

  // An earlier body that has not returned is abandoned: nothing on its stack is destroyed.
  void prepare(std::span<std::byte> stack, Body body, void* argument);
  // From outside, it runs the body until that switches back or returns.
  void switch_sides();
  bool has_returned() const { return body_ == nullptr; }

 private:
  struct Switch;

  Body body_ = nullptr;
  void* argument_ = nullptr;
  void* other_side_ = nullptr;  // The registers of whichever does not run: the fiber, or its resumer.
#if defined(__SANITIZE_ADDRESS__)
  std::span<const std::byte> other_stack_;
#elif defined(__SANITIZE_THREAD__)
  void* own_state_ = nullptr;
  void* other_state_ = nullptr;
#endif
};

}  // namespace craton::vm
