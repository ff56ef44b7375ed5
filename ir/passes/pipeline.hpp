#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "ir/core/function.hpp"

// A pipeline is a function that lists its steps. Each goes through `step`, so that its result can be printed and
// verified. A test build verifies if CRATONVM_VERIFY_IR is set.
namespace craton::ir {

// From now on, logs the IR after each step that changes it, for methods that match a shell pattern such as "Main.saxpy"
// or "app.*".
void print_steps_of(std::string pattern);

// While one lives, this thread's steps are those of that method, which is named as in "app.Main.saxpy".
class CurrentMethod {
 public:
  explicit CurrentMethod(std::string name);
  CurrentMethod(const CurrentMethod&) = delete;
  CurrentMethod& operator=(const CurrentMethod&) = delete;
  ~CurrentMethod();

  const std::string name;
  const bool is_printed;
  mutable std::string last_printed;

 private:
  const CurrentMethod* const outer_;
};

// For a step that makes a function rather than changing one. It may have left blocks unreachable.
void after_step(std::string_view name, const Function& fn);

// Runs `pass(fn)`, which may return whether it changed anything.
template <typename Pass>
bool step(std::string_view name, Function& fn, const Pass& pass) {
  if constexpr (std::is_void_v<decltype(pass(fn))>) {
    pass(fn);
  } else if (!pass(fn)) {
    return false;
  }
  after_step(name, fn);
  return true;
}

}  // namespace craton::ir
