// Signals for jdk.internal.misc.Signal. A handler only counts its signal; a thread of Java's then dispatches it.

#include <fmt/core.h>
#include <semaphore.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <future>
#include <thread>

#include "support/output.hpp"
#include "vm/attach/attach.hpp"
#include "vm/faults/lost_pages.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/lifecycle/threads.hpp"
#include "vm/natives/exports.hpp"
#include "vm/natives/management/thread_dump.hpp"
#include "vm/runtime/options.hpp"
#include "vm/threads/safepoint.hpp"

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

void print_thread_dump(Thread& thread) {
  const std::string dump = management::dump_threads_as_text(thread, false);
  const SafeRegion region(thread);
  write_text(stdout, dump);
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
  if (number != SIGQUIT) return kDispatch.call(thread, int32_t{number});
  if (!attach::start_listening_if_asked()) print_thread_dump(thread);
} catch (const JavaThrow&) {
  throw std::runtime_error(describe_throwable(take_exception(thread)));
}

// A process inherits the signals that its parent had blocked, and HotSpot's threads block SIGQUIT.
void accept_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&signals, number);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

[[noreturn]] void dispatch_signals(Thread& thread) {
  accept_signals();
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

  attach::remove_stale_socket();
  std::signal(SIGQUIT, note_signal);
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
  if (options().uses_counters && !options().hides_counters) attach::publish_counters();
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
