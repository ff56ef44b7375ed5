#include "vm/jdk/virtual_threads.hpp"

#include <condition_variable>
#include <mutex>

#include "vm/jdk/known.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm::jdk {
namespace {

constexpr std::string_view kName = "java/lang/VirtualThread";
constinit const KnownField<Object*> kContinuation{kName, "cont"};
constinit const KnownField<int32_t> kState{kName, "state"};
// Since 24.
constinit const KnownField<Object*> kNextToUnblock{kName, "next"};
constinit const KnownField<bool> kIsToBeUnblocked{kName, "onWaitingList"};
constinit const KnownField<bool> kIsNotified{kName, "notified"};
constinit const KnownField<int64_t> kTimeout{kName, "timeout"};

// Values of VirtualThread.state.
enum State : int32_t {
  kNew = 0,
  kRunning = 2,
  kParked = 4,
  kParkedOnCarrier = 5,
  kParkedTimed = 7,
  kParkedTimedOnCarrier = 8,
  kBlocking = 12,
  kBlocked = 13,
  kAboutToWait = 15,
  kWaiting = 16,
  kAboutToWaitTimed = 17,
  kWaitingTimed = 18,
  kTerminated = 99,
  kIsBeingWalked = 1 << 8,
};

std::mutex mutex;
auto& one_is_to_be_unblocked = *new std::condition_variable;
Array* first_to_unblock = nullptr;  // Its one element. Java code holds the lock only where it cannot be stopped.

template <typename T>
bool exchange_if(const KnownField<T>& field, Object* object, T expected, T value) {
  return std::atomic_ref(*static_cast<T*>(field->address(object))).compare_exchange_strong(expected, value);
}

Object* const& list_to_unblock() { return *first_to_unblock->data<Object*>(); }

}  // namespace

void find_virtual_thread_fields(Thread& thread) {
  find_now(kContinuation, kState);
  if (!since(25)) return;
  find_now(kNextToUnblock, kIsToBeUnblocked, kIsNotified, kTimeout);
  first_to_unblock = allocate_array(thread, *KnownClass("[Ljava/lang/Object;"), 1);
  make_permanent(first_to_unblock);
}

Continuation* continuation_of(Object* virtual_thread) {
  return load_shared(kContinuation.get(virtual_thread)->native_record<Continuation>());
}

ThreadStatus status_of_virtual(Object* virtual_thread) {
  switch (kState.get(virtual_thread) & ~kIsBeingWalked) {
    case kNew: return ThreadStatus::New;
    case kTerminated: return ThreadStatus::Terminated;
    case kParked:
    case kParkedOnCarrier: return ThreadStatus::Parked;
    case kParkedTimed:
    case kParkedTimedOnCarrier: return ThreadStatus::ParkedTimed;
    case kBlocked: return ThreadStatus::Blocked;
    case kWaiting: return ThreadStatus::Waiting;
    case kWaitingTimed: return ThreadStatus::WaitingTimed;
    default: break;
  }
  const Continuation* const record = continuation_of(virtual_thread);
  return record != nullptr && record->object != nullptr ? status_of(record->object) : ThreadStatus::Runnable;
}

Continuation* as_unmountable(Thread& thread) {
  Continuation* const self = Continuation::of(thread);
  const bool can = self != nullptr && since(25) && self->can_yield() && self->virtual_thread == self->current_object &&
                   kState.get(self->virtual_thread) == kRunning;
  return can ? self : nullptr;
}

void unmount_until_unblocked(Continuation& self) {
  kState.set(self.virtual_thread, kBlocking);
  self.yield();
}

void prepare_to_wait(Continuation& self, Timeout timeout) {
  kIsNotified.set(self.virtual_thread, false);
  if (timeout) kTimeout.set(self.virtual_thread, std::chrono::ceil<std::chrono::milliseconds>(*timeout).count());
  kState.set(self.virtual_thread, timeout ? kAboutToWaitTimed : kAboutToWait);
}

// If it is still on its way off its carrier, Java sees the flag and makes this change itself.
void note_notified(Continuation& waiter) {
  exchange_if(kIsNotified, waiter.virtual_thread, false, true);
  for (const int32_t state : {kWaiting, kWaitingTimed})
    exchange_if<int32_t>(kState, waiter.virtual_thread, state, kBlocked);
}

void unblock(Object* virtual_thread) {
  if (!exchange_if(kIsToBeUnblocked, virtual_thread, false, true)) return;
  const std::scoped_lock lock(mutex);
  kNextToUnblock.set(virtual_thread, list_to_unblock());
  store_reference(list_to_unblock(), virtual_thread);
  one_is_to_be_unblocked.notify_one();
}

Object* take_threads_to_unblock(Thread& thread) {
  {
    const SafeRegion region(thread);
    std::unique_lock lock(mutex);
    one_is_to_be_unblocked.wait(lock, [] { return list_to_unblock() != nullptr; });
  }
  const std::scoped_lock lock(mutex);
  Object* const first = list_to_unblock();
  store_reference(list_to_unblock(), nullptr);
  return first;
}

}  // namespace craton::vm::jdk
