#include "cpu-jit/methods/code_cache.hpp"

#include <algorithm>
#include <utility>

#include "cpu-jit/core/engine.hpp"
#include "cpu-jit/methods/title.hpp"
#include "vm/loader/loader.hpp"
#include "vm/threads/continuation.hpp"
#include "vm/threads/registry.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::jit {
namespace {

using Code = CodeCache::Code;
using State = Code::State;

// A call site whose target keeps changing is cheaper to read than to compile again for.
constexpr int kMostChanges = 4;
// Between sweeps the cache grows by this much, and by a quarter.
constexpr size_t kLeastGrowth = size_t{512} << 10;

vm::Loader& loader_of(const Code& code) { return vm::Loader::keeper_of(*code.point.method->holder); }

bool serves_calls(const vm::EntryPoint& point) { return !is_loop(point) && !point.method->is_obsolete(); }

// With a guess for its other records.
size_t size_of(const Code& code) { return sizeof(Code) + 2 * code.text.extent.size() + code.exits.size(); }

// Any word that points into code may be a return address. A stopped thread's stack has holes that a sanitizer has
// poisoned, and may change in frames of native code.
[[gnu::no_sanitize("address", "thread")]] void spare_running(const void* begin, const void* end,
                                                             std::vector<Code*>& dead) {
  for (const auto* word = static_cast<const uint8_t* const volatile*>(begin); word < end; ++word) {
    const uint8_t* const address = *word;
    if (dead.empty()) return;
    if (address < dead.front()->text.extent.data() || address > std::to_address(dead.back()->text.extent.end()))
      continue;
    const auto after = std::ranges::upper_bound(dead, address, {}, [](Code* code) { return code->text.extent.data(); });
    if (after != dead.begin() && address <= std::to_address(after[-1]->text.extent.end())) dead.erase(after - 1);
  }
}

}  // namespace

Code& CodeCache::begin(vm::EntryPoint& point) {
  const std::scoped_lock lock(mutex_);
  return all_.emplace_back(point);
}

bool CodeCache::assume(Code& code, const void* fact) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(code.assumed, fact) != 0) return true;
  Fact& known = facts_[fact];
  if (known.changes >= kMostChanges) return false;
  code.assumed.push_back(fact);
  known.dependents.push_back(&code);
  return true;
}

void CodeCache::keep_constants(Code& code, std::vector<vm::Object*> constants) {
  std::ranges::sort(constants);
  std::vector<vm::Object*> distinct(constants.begin(), std::ranges::unique(constants).begin());
  loader_of(code).retain(distinct);
  code.constants = std::move(distinct);
}

bool CodeCache::install(Code& code, MachineText text) {
  code.exits.shrink_to_fit();
  vm::EntryPoint& point = code.point;
  const std::scoped_lock lock(mutex_);
  code.text = std::move(text);
  code.state = State::Retired;
  bytes_ += size_of(code);
  if (!code.is_valid) return false;
  if (Code* const earlier = std::exchange(installed_[&point], &code)) earlier->state = State::Retired;
  code.state = State::Installed;
  point.code = code.text.entry;
  if (serves_calls(point)) point.method->declared().compiled = code.text.body;
  return true;
}

void CodeCache::abandon(Code& code) {
  const std::scoped_lock lock(mutex_);
  code.is_valid = false;
  code.state = State::Retired;
  bytes_ += size_of(code);
}

bool CodeCache::is_relied_on(const void* fact) const {
  const auto known = facts_.find(fact);
  return known != facts_.end() &&
         std::ranges::any_of(known->second.dependents, [](const Code* code) { return code->is_valid.load(); });
}

[[gnu::no_sanitize("thread")]] void CodeCache::retire(Code& code) {
  if (code.state != State::Installed) return;
  vm::EntryPoint& point = code.point;
  code.state = State::Retired;
  installed_.erase(&point);
  point.code = nullptr;
  point.notice_at = 0;
  if (serves_calls(point)) point.method->declared().compiled = vm::hooks.call_interpreter;
}

void CodeCache::invalidate_dependents(const void* fact) {
  if (!is_relied_on(fact)) return;
  Fact& known = facts_[fact];
  ++known.changes;
  ++vm::invalidations;
  for (Code* code : std::exchange(known.dependents, {})) {
    code->is_valid = false;
    if (code->state == State::Installed) kLog.log(LogLevel::Info, "invalidated {}", title_of(code->point));
    retire(*code);
  }
}

void CodeCache::change(vm::Thread& thread, const void* fact, const std::function<void()>& apply) {
  if (const std::scoped_lock lock(mutex_); !is_relied_on(fact)) return apply();
  const vm::StoppedWorld world(thread);
  const std::scoped_lock lock(mutex_);
  invalidate_dependents(fact);
  apply();
}

// The method's own code stays valid, for the activations that have begun.
void CodeCache::redefined(vm::Method& method) {
  const std::scoped_lock lock(mutex_);
  invalidate_dependents(&method.replacement);
  method.compiled = vm::hooks.call_interpreter;
}

void CodeCache::forget_assumptions(Code& code) {
  for (const void* fact : code.assumed) {
    const auto known = facts_.find(fact);
    if (known == facts_.end()) continue;
    std::erase(known->second.dependents, &code);
    if (known->second.dependents.empty() && known->second.changes < kMostChanges) facts_.erase(known);
  }
}

template <typename IsDead>
void CodeCache::disown_if(IsDead is_dead) {
  for (auto next = all_.begin(); next != all_.end();) {
    const auto code = next++;
    if (!is_dead(*code)) continue;
    retire(*code);
    forget_assumptions(*code);
    loader_of(*code).release(code->constants);
    bytes_ -= size_of(*code);
    dead_.splice(dead_.end(), all_, code);
  }
  bytes_after_sweep_ = std::min(bytes_after_sweep_, bytes_);
}

// A frame keeps its class loaded, so no thread is in this code.
void CodeCache::forget_unloaded() {
  const std::scoped_lock lock(mutex_);
  disown_if([](const Code& code) { return loader_of(code).is_unloaded(); });
}

// A thread never stops between finding code and calling it.
void CodeCache::find_dead_code(vm::Thread& thread) {
  const vm::StoppedWorld world(thread);
  const std::scoped_lock lock(mutex_);
  std::vector<Code*> idle;
  for (Code& code : all_) {
    if (code.state == State::Retired && !code.text.extent.empty()) idle.push_back(&code);
  }
  std::ranges::sort(idle, {}, [](const Code* code) { return code->text.extent.data(); });
  for (const vm::Thread* each : vm::attached_threads()) {
    if (each->os_thread == 0) continue;
    const void* const top = each == &thread ? __builtin_frame_address(0) : each->stopped_at->stack_pointer;
    if (top != nullptr) spare_running(top, each->native_stack_top, idle);
  }
  vm::for_each_parked_continuation([&](const vm::Continuation& each) {
    spare_running(each.anchor.load()->stack_pointer, each.native_stack_top, idle);
  });
  std::ranges::sort(idle);
  disown_if([&](Code& code) {
    return code.state == State::Retired && (code.text.extent.empty() || std::ranges::binary_search(idle, &code));
  });
  bytes_after_sweep_ = bytes_;
}

void CodeCache::free_dead_code(vm::Thread& thread) {
  std::unique_lock lock(mutex_);
  if (bytes_ >= bytes_after_sweep_ + std::max(kLeastGrowth, bytes_after_sweep_ / 4)) {
    lock.unlock();
    find_dead_code(thread);
    lock.lock();
  }
  const std::list<Code> dead = std::exchange(dead_, {});
  lock.unlock();
  if (dead.empty()) return;
  const vm::SafeRegion region(thread);
  size_t bytes = 0;
  for (const Code& code : dead) {
    bytes += code.text.extent.size();
    if (code.text.free) code.text.free();
  }
  if (bytes > 0) kLog.log(LogLevel::Info, "freed {} bytes of dead code", bytes);
}

}  // namespace craton::jit
