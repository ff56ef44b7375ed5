#include "vm/threads/fiber.hpp"

#include <boost/context/detail/fcontext.hpp>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#elif defined(__SANITIZE_THREAD__)
#include <sanitizer/tsan_interface.h>
#include <memory>
#include <utility>
#endif

// Boost's `fiber` unwinds the stack that it abandons, which no compiled frame allows. So this uses the switch beneath
// it.
namespace craton::vm {

namespace context = boost::context::detail;

struct Fiber::Switch {
  static void arrive(Fiber& fiber, context::transfer_t from, [[maybe_unused]] void* fake_stack) {
    fiber.other_side_ = from.fctx;
#if defined(__SANITIZE_ADDRESS__)
    const void* bottom = nullptr;
    size_t size = 0;
    __sanitizer_finish_switch_fiber(fake_stack, &bottom, &size);
    fiber.other_stack_ = {static_cast<const std::byte*>(bottom), size};
#endif
  }

  static void to_other_side(Fiber& fiber, [[maybe_unused]] bool comes_back) {
    void* fake_stack = nullptr;
#if defined(__SANITIZE_ADDRESS__)
    __sanitizer_start_switch_fiber(comes_back ? &fake_stack : nullptr, fiber.other_stack_.data(),
                                   fiber.other_stack_.size());
#elif defined(__SANITIZE_THREAD__)
    __tsan_switch_to_fiber(std::exchange(fiber.other_state_, __tsan_get_current_fiber()), 0);
#endif
    const context::transfer_t from = context::jump_fcontext(fiber.other_side_, &fiber);
    arrive(fiber, from, fake_stack);
  }

  static void begin(context::transfer_t from) {
    Fiber& fiber = *static_cast<Fiber*>(from.data);
    arrive(fiber, from, nullptr);
    fiber.body_(fiber.argument_);
    fiber.body_ = nullptr;
    to_other_side(fiber, false);
  }
};

void Fiber::prepare(std::span<std::byte> stack, Body body, void* argument) {
#if defined(__SANITIZE_ADDRESS__)
  __asan_unpoison_memory_region(stack.data(), stack.size());
  other_stack_ = stack;
#elif defined(__SANITIZE_THREAD__)
  if (own_state_ != nullptr) __tsan_destroy_fiber(own_state_);
  other_state_ = own_state_ = __tsan_create_fiber(0);
#endif
  body_ = body;
  argument_ = argument;
  other_side_ = context::make_fcontext(std::to_address(stack.end()), stack.size(), Switch::begin);
}

void Fiber::switch_sides() { Switch::to_other_side(*this, true); }

}  // namespace craton::vm
