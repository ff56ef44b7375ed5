#include "vm/threads/continuation.hpp"

#include <bit>
#include <memory>
#include <mutex>
#include <utility>

#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/java_stack.hpp"
#include "vm/threads/registry.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

// Threads take the lock as Java code, so none has it while the world is stopped.
struct Records {
  std::mutex mutex;
  std::vector<Continuation*> all;
  std::vector<Continuation*> spare;  // It has room for all.
  std::atomic<Continuation*> last_to_have_run = nullptr;
};

Records& records = *new Records;

Continuation* take_record() try {
  const std::scoped_lock lock(records.mutex);
  if (!records.spare.empty()) {
    Continuation* const record = records.spare.back();
    records.spare.pop_back();
    return record;
  }
  records.all.reserve(std::bit_ceil(records.all.size() + 1));
  records.spare.reserve(records.all.capacity());
  auto fresh = std::make_unique<Continuation>();
  fresh->is_continuation = true;
  if (!give_id(*fresh)) return nullptr;
  return records.all.emplace_back(fresh.release());
} catch (const std::bad_alloc&) {
  return nullptr;
}

// What running Java changes.
void pass_running_state(const Thread& from, Thread& to) {
  to.buffer = from.buffer;
  to.current_object = from.current_object;
  to.scoped_value_cache = from.scoped_value_cache;
}

void lend_os_thread(const Thread& carrier, Thread& to) {
  pass_running_state(carrier, to);
  to.object = carrier.object;
  to.jni_env = carrier.jni_env;
  to.os_thread = carrier.os_thread;
  to.parker = carrier.parker;
}

}  // namespace

Continuation* Continuation::create(Object* owner, Body body) {
  const std::optional<StackPair> stacks = take_stacks();
  Continuation* const made = stacks ? take_record() : nullptr;
  if (made == nullptr) {
    if (stacks) give_back_stacks(*stacks);
    return nullptr;
  }
  made->owner = owner;
  made->body_ = body;
  made->stacks_ = *stacks;
  set_native_stack(*made, stacks->native);
  leave_java(*made);
  const auto run = [](void* record) noexcept {
    Continuation& self = *static_cast<Continuation*>(record);
    enter_java(self);
    self.body_(self);
    leave_java(self);
  };
  made->fiber_.prepare(stacks->native, run, made);
  return made;
}

void Continuation::note_run() {
  if (!std::exchange(has_run_, true)) next_to_have_run_ = records.last_to_have_run.exchange(this);
}

std::span<Slot> Continuation::own_java_stack() const {
  return {reinterpret_cast<Slot*>(stacks_.java.data()), stacks_.java.size() / sizeof(Slot)};
}

void Continuation::use_own_java_stack() {
  move_java_stack(*this, own_java_stack());
  parked_java_stack_ = std::vector<Slot>();
  uses_own_java_stack_ = true;
}

// It has the same room wherever it runs, since compiled code has reserved some for deoptimising.
void Continuation::borrow_java_stack(const Thread& carrier) {
  const std::span<Slot> room = free_java_stack(carrier);
  const size_t size = own_java_stack().size();
  room.size() >= size ? move_java_stack(*this, room.first(size)) : use_own_java_stack();
}

void Continuation::return_java_stack() try {
  constexpr size_t kMostToCopy = 512;
  const size_t size = java_stack_in_use(*this);
  if (size > kMostToCopy) return use_own_java_stack();
  parked_java_stack_.resize(size);
  move_java_stack(*this, parked_java_stack_);
} catch (const std::bad_alloc&) {
  use_own_java_stack();
}

// Whoever stops the world finds it through its carrier, once that is in its safe region.
bool Continuation::run_on(Thread& carrier) {
  note_run();
  lend_os_thread(carrier, *this);
  if (!uses_own_java_stack_) borrow_java_stack(carrier);
  is_mounted_ = true;
  carrier.mounted.store(this, std::memory_order_release);
  {
    const SafeRegion region(carrier);
    set_current(this);
    fiber_.switch_sides();
    set_current(&carrier);
  }
  carrier.mounted.store(nullptr, std::memory_order_release);
  is_mounted_ = false;
  if (!uses_own_java_stack_) return_java_stack();
  pass_running_state(*this, carrier);
  object = current_object = scoped_value_cache = nullptr;
  return fiber_.has_returned();
}

void Continuation::yield() {
  const SafeRegion region(*this);
  fiber_.switch_sides();
}

void Continuation::destroy(bool may_own_lock) {
  if (agent_state != nullptr) agent_hook.load()->forget_thread(*this);
  owner = virtual_thread = exception = nullptr;
  pins = upcalls = 0;
  set_empty_java_stack(*this, {});
  parked_java_stack_ = std::vector<Slot>();
  uses_own_java_stack_ = false;
  note_run();
  give_back_stacks(stacks_);
  const std::scoped_lock lock(records.mutex);
  if (!may_own_lock || give_id(*this)) records.spare.push_back(this);
}

void for_each_parked_continuation(const std::function<void(Continuation&)>& visit) {
  for (Continuation* each : records.all) {
    if (each->owner != nullptr && !each->is_mounted()) visit(*each);
  }
}

void for_each_continuation_that_has_run(const std::function<void(Continuation&)>& visit) {
  for (Continuation* each = records.last_to_have_run; each != nullptr; each = each->next_to_have_run_) visit(*each);
}

void forget_which_continuations_have_run() {
  for (Continuation* next = records.last_to_have_run.exchange(nullptr); next != nullptr;) {
    Continuation& each = *std::exchange(next, next->next_to_have_run_);
    each.has_run_ = false;
    if (each.is_mounted()) each.note_run();
  }
}

}  // namespace craton::vm
