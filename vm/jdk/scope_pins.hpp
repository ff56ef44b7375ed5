#pragma once

#include <utility>

#include "vm/runtime/thread.hpp"

// A thread that closes a shared arena marks its scope closed, waits for the accesses under way, and only then frees the
// memory. A pin is such an access, for code that uses the memory from a safe region or from other threads.
namespace craton::vm {

// Pin first, and then see that the scope is open. The holder keeps the scope alive, and must not close it.
class ScopePin {
 public:
  explicit ScopePin(const Object& scope);
  ScopePin(ScopePin&& other) noexcept : scope_(std::exchange(other.scope_, nullptr)) {}
  ~ScopePin();

 private:
  const Object* scope_;
};

void wait_until_unpinned(Thread& thread, const Object& scope);

}  // namespace craton::vm
