// The natives of jdk.internal.vm.Continuation and of java.lang.VirtualThread.
#include "support/log.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/jdk/virtual_threads.hpp"
#include "vm/jni/jni.hpp"
#include "vm/loader/builtins.hpp"
#include "vm/loader/leaves.hpp"
#include "vm/natives/exports.hpp"
#include "vm/natives/registration.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/sync/frame_monitors.hpp"

namespace craton::vm::jdk {
namespace {

constexpr Logger kLog{"vm.threads"};

constexpr std::string_view kContinuation = "jdk/internal/vm/Continuation";
constexpr std::string_view kVirtualThread = "java/lang/VirtualThread";
constinit const KnownMethod kEnter{kContinuation, "enter"};

// What doYield returns.
enum Pinned : int32_t { kNotPinned = 0, kInCriticalSection = 2, kInNativeFrame = 3, kInMonitor = 4 };

// An exception is left for the carrier.
void run_body(Continuation& self) noexcept try { call(self, *kEnter, self.owner, false); } catch (...) {
  leave_pending(self);
}

// It can then never yield, as if it were in a native frame.
void run_on_carriers_stack(Thread& carrier, Object* continuation) {
  static std::atomic_flag has_warned;
  if (!has_warned.test_and_set())
    kLog.log(LogLevel::Warn, "there is no memory for more virtual threads' stacks, so some keep their carriers");
  call(carrier, *kEnter, continuation, false);
}

void enter(Thread& carrier, Object* continuation) {
  const std::atomic_ref place(continuation->native_record<Continuation>());
  Continuation* record = place.load(std::memory_order_relaxed);
  if (record == nullptr) {
    record = Continuation::create(continuation, run_body);
    if (record == nullptr) return run_on_carriers_stack(carrier, continuation);
    place.store(record, std::memory_order_release);
  }
  jni::lend_env(*carrier.jni_env, *record);
  const bool has_returned = record->run_on(carrier);
  jni::lend_env(*carrier.jni_env, carrier);
  if (!has_returned) return;
  Object* const exception = record->exception;
  place.store(nullptr, std::memory_order_release);
  record->destroy(false);
  if (exception != nullptr) throw_object(carrier, exception);
}

// Before 24 a thread keeps its carrier while it waits for a monitor, so the owner of one must keep its own.
int32_t why_pinned(Thread& thread) {
  const Continuation* const self = Continuation::of(thread);
  if (self == nullptr || self->has_native_frame()) return kInNativeFrame;
  if (self->pins > 0) return kInCriticalSection;
  return !since(25) && is_in_synchronized_code(thread) ? kInMonitor : kNotPinned;
}

int32_t yield(Thread& thread) {
  const int32_t reason = why_pinned(thread);
  if (reason == kNotPinned) Continuation::of(thread)->yield();
  return reason;
}

int32_t is_pinned(Thread& thread) { return thread.is_continuation ? why_pinned(thread) : kNotPinned; }

template <int kChange>
Done change_pins(Thread& thread) {
  if (Continuation* const self = Continuation::of(thread)) self->pins += kChange;
  return {};
}

void note_start(Thread& thread, Object* virtual_thread) {
  Continuation* const self = Continuation::of(thread);
  if (self == nullptr) return;
  self->virtual_thread = virtual_thread;
  if (AgentHook* const agents = agent_hook) agents->thread_started(thread);
}

void note_end(Thread& thread) {
  if (AgentHook* const agents = agent_hook; agents != nullptr && thread.is_continuation) agents->thread_ending(thread);
}

// An agent sees a continuation's own frames, whatever its carrier is doing. And there is no Flight Recorder.
Done ignore() { return {}; }

void register_nothing(Thread& /*thread*/) {}

}  // namespace

void register_continuation_builtins() {
  register_builtins(kContinuation, {
                                       {"registerNatives", {}, builtin<register_nothing>},
                                       {"enterSpecial", {}, builtin<enter>},
                                       {"doYield", {}, builtin<yield>},
                                       {"isPinned0", {}, builtin<is_pinned>},
                                   });
  register_leaves(kContinuation, {{"pin", {}, leaf<change_pins<1>>()}, {"unpin", {}, leaf<change_pins<-1>>()}});
  register_builtins(kVirtualThread, {
                                        {"registerNatives", {}, builtin<find_virtual_thread_fields>},
                                        {"takeVirtualThreadListToUnblock", {}, builtin<take_threads_to_unblock>},
                                        {"notifyJvmtiStart", {}, builtin<note_start>},
                                        {"notifyJvmtiEnd", {}, builtin<note_end>},
                                    });
  for (const std::string_view name : {"notifyJvmtiMount", "notifyJvmtiUnmount", "notifyJvmtiHideFrames",
                                      "notifyJvmtiDisableSuspend", "postPinnedEvent"}) {
    register_leaves(kVirtualThread, {{name, {}, leaf<ignore>()}});
  }
}

extern "C" JNIEXPORT jboolean JVM_IsContinuationsSupported() { return JNI_TRUE; }

}  // namespace craton::vm::jdk
