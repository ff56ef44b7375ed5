#pragma once

#include <atomic>
#include <csignal>

namespace craton {

// A handler for SIGSEGV or SIGBUS that lives beside the host's own. It runs with every signal blocked.
class FaultHandler {
 public:
  using Function = void (*)(int number, siginfo_t* info, void* context);

  constexpr FaultHandler(int number, Function function) : number_(number), function_(function) {}

  // Goes in front of whatever handler is installed, unless that is this one.
  void install();
  // For a fault that is none of ours: does what would have happened without this handler.
  void pass_on(siginfo_t* info, void* context) const;

 private:
  const int number_;
  const Function function_;
  std::atomic<const struct sigaction*> next_ = nullptr;
};

}  // namespace craton
