#include "vm/jdk/scope_pins.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

struct Pins {
  std::mutex mutex;
  std::condition_variable one_has_gone;
  std::vector<const Object*> scopes;
};
Pins& pins = *new Pins;

}  // namespace

ScopePin::ScopePin(const Object& scope) : scope_(&scope) {
  const std::scoped_lock lock(pins.mutex);
  pins.scopes.push_back(scope_);
}

ScopePin::~ScopePin() {
  if (scope_ == nullptr) return;
  const std::scoped_lock lock(pins.mutex);
  pins.scopes.erase(std::ranges::find(pins.scopes, scope_));
  pins.one_has_gone.notify_all();
}

void wait_until_unpinned(Thread& thread, const Object& scope) {
  const SafeRegion region(thread);
  std::unique_lock lock(pins.mutex);
  pins.one_has_gone.wait(lock, [&] { return std::ranges::count(pins.scopes, &scope) == 0; });
}

}  // namespace craton::vm
