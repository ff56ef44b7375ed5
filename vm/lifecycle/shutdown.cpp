#include "vm/lifecycle/shutdown.hpp"

#include <cstdlib>
#include <mutex>

#include "support/output.hpp"
#include "vm/jdk/known.hpp"
#include "vm/lifecycle/threads.hpp"
#include "vm/runtime/offload_hook.hpp"
#include "vm/runtime/options.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

constinit const KnownMethod kShutdown{"java/lang/Shutdown", "shutdown"};

// Daemon threads may need the offload hook to get at their arrays, so they are stopped first. Nothing may be thrown
// from here: the caller could never run as Java code again to handle it.
void end_java() noexcept try {
  static std::once_flag once;
  freeze_world();
  if (options().offload != nullptr) std::call_once(once, [] { options().offload->shut_down(); });
} catch (const std::exception& error) {
  print_message(stderr, "cratonvm: could not shut down in order: {}\n", error.what());
}

}  // namespace

void stop_vm(Thread& thread) {
  wait_until_last_non_daemon(thread);
  try {
    kShutdown.call(thread);
  } catch (...) {
    take_exception(thread);
  }
  detach_current_thread(thread);
  end_java();
}

void halt(Thread& thread, int status) {
  leave_java(thread);
  end_java();
  tell_host_of_exit(status);
  std::exit(status);
}

}  // namespace craton::vm
