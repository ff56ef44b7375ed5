// Signals for jdk.internal.misc.Signal. A handler only counts its signal; a thread of Java's then dispatches it.

#include <fmt/core.h>
#include <semaphore.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <future>
#include <thread>

#include "classfile/modified_utf8.hpp"
#include "support/output.hpp"
#include "vm/faults/lost_pages.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/lifecycle/threads.hpp"
#include "vm/natives/exports.hpp"
#include "vm/natives/stacks/stack_traces.hpp"
#include "vm/runtime/options.hpp"
#include "vm/threads/registry.hpp"

namespace craton::vm::jdk {
namespace {

constinit const KnownMethod kDispatch{"jdk/internal/misc/Signal", "dispatch"};

constexpr int32_t kDispatcherPriority = 9;

// Java passes handlers as numbers: SIG_DFL, SIG_IGN, a C function, or one of these.
constexpr intptr_t kRefused = -1;
constexpr intptr_t kJavaHandler = 2;

std::array<std::atomic<uint32_t>, NSIG> pending_signals;
sem_t signal_arrived;

void note_signal(int number) {
  const int saved_errno = errno;
  pending_signals[number].fetch_add(1);
  sem_post(&signal_arrived);
  errno = saved_errno;
}

sighandler_t handler_of(int number) {
  struct sigaction action{};
  return sigaction(number, nullptr, &action) == 0 ? action.sa_handler : SIG_ERR;
}

bool asks_for_shutdown(int number) { return number == SIGHUP || number == SIGINT || number == SIGTERM; }

// Under nohup, or in a shell's background, the parent has decided that the signal shall not end this process.
bool stays_ignored(int number) { return asks_for_shutdown(number) && handler_of(number) == SIG_IGN; }

// Returns the previous handler.
intptr_t set_handler(int number, intptr_t handler) {
  const bool is_reserved = number == SIGFPE || number == SIGILL || number == SIGSEGV || number == SIGQUIT;
  if (is_reserved || !options().handle_signals) return kRefused;
  if (stays_ignored(number)) return reinterpret_cast<intptr_t>(SIG_IGN);
  const sighandler_t previous =
      std::signal(number, handler == kJavaHandler ? note_signal : reinterpret_cast<sighandler_t>(handler));
  if (previous == SIG_ERR) return kRefused;
  return previous == note_signal ? kJavaHandler : reinterpret_cast<intptr_t>(previous);
}

int number_of_signal(std::string_view name) {
  if (name == "IO") return SIGIO;  // The C library knows it as POLL.
  for (int number = 1; number < NSIG; ++number) {
    if (const char* known = sigabbrev_np(number); known != nullptr && known == name) return number;
  }
  return -1;
}

// A write to a closed pipe or past the file size limit must be an IOException, not the end of the process. An empty
// handler, unlike SIG_IGN, is not inherited by child processes.
void survive_failed_writes() {
  for (const int number : {SIGPIPE, SIGXFSZ}) {
    if (handler_of(number) == SIG_DFL) std::signal(number, [](int /*number*/) {});
  }
}

// It runs no Java code, so it works when the program is deadlocked or out of memory.
void print_thread_dump(Thread& thread) {
  std::string dump = "Full thread dump cratonvm:\n\n";
  {
    const StoppedWorld world(thread);
    for (const Thread* other : attached_threads()) {
      if (other->object == nullptr) continue;
      const std::string_view kind = is_virtual(other->object) ? " virtual" : other->is_daemon ? " daemon" : "";
      dump += fmt::format("\"{}\"{}\n", name_of(*other), kind);
      for (const StackEntry entry : stack_of(*other, kMaxBacktraceDepth))
        dump += "\tat " + describe_frame(entry) + '\n';
      dump += '\n';
    }
  }
  const SafeRegion region(thread);
  write_text(stdout, classfile::to_standard_utf8(dump));
}

int next_signal(Thread& thread) {
  const SafeRegion region(thread);
  for (;;) {
    for (int number = 1; number < NSIG; ++number) {
      if (pending_signals[number].load() == 0) continue;
      pending_signals[number].fetch_sub(1);
      return number;
    }
    sem_wait(&signal_arrived);
  }
}

void dispatch(Thread& thread, int number) try {
  if (number == SIGQUIT) return print_thread_dump(thread);
  kDispatch.call(thread, int32_t{number});
} catch (const JavaThrow&) {
  throw std::runtime_error(describe_throwable(take_exception(thread)));
}

[[noreturn]] void dispatch_signals(Thread& thread) {
  for (;;) {
    const int number = next_signal(thread);
    try {
      dispatch(thread, number);
    } catch (const std::exception& error) {
      print_message(stderr, "cratonvm: signal {} could not be handled: {}\n", number, error.what());
    }
  }
}

// initPhase1 installs Java's handlers before the dispatcher starts.
[[maybe_unused]] const int kSemaphoreIsReady = sem_init(&signal_arrived, 0, 0);

}  // namespace

void start_signal_dispatcher(Thread& thread) {
  survive_failed_writes();
  install_lost_page_handler();
  if (!options().handle_signals) return;

  Object* system_group = system_thread_group();
  std::promise<bool> attached;
  std::future<bool> outcome = attached.get_future();
  const SafeRegion region(thread);
  std::thread([system_group, attached = std::move(attached)]() mutable {
    Thread* dispatcher = attach_current_thread("Signal Dispatcher", system_group, true);
    if (dispatcher != nullptr) set_priority(dispatcher->object, kDispatcherPriority);
    attached.set_value(dispatcher != nullptr);
    if (dispatcher != nullptr) dispatch_signals(*dispatcher);
  }).detach();
  if (!outcome.get()) throw FatalError("the signal dispatcher could not start");
  std::signal(SIGQUIT, note_signal);
}

extern "C" {
JNIEXPORT jint JVM_FindSignal(const char* name) { return number_of_signal(name); }
JNIEXPORT void* JVM_RegisterSignal(jint number, void* handler) {
  return reinterpret_cast<void*>(set_handler(number, reinterpret_cast<intptr_t>(handler)));
}
JNIEXPORT jboolean JVM_RaiseSignal(jint number) {
  return options().handle_signals && !stays_ignored(number) && std::raise(number) == 0;
}
}

}  // namespace craton::vm::jdk
