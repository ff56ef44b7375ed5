#include "vm/lifecycle/shutdown.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>

#include "support/output.hpp"
#include "support/service_thread.hpp"
#include "vm/jdk/known.hpp"
#include "vm/lifecycle/threads.hpp"
#include "vm/lifecycle/transient_files.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/offload_hook.hpp"
#include "vm/runtime/options.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

constinit const KnownMethod kShutdown{"java/lang/Shutdown", "shutdown"};

// A thread that has touched an array reaches no safepoint until the device has computed it.
constexpr std::chrono::seconds kLongestFreeze(2);

// Another thread that comes to end the VM never returns, since two calls of exit() would race.
bool is_first_ending() {
  static std::atomic<pid_t> ender = 0;
  pid_t earlier = 0;
  if (ender.compare_exchange_strong(earlier, gettid())) return true;
  while (earlier != gettid()) pause();
  return false;
}

// Daemon threads may need the offload hook to get at their arrays, so they are stopped first. Nothing may be thrown
// from here: the caller could never run as Java code again to handle it.
void end_java() noexcept try {
  if (!is_first_ending()) return;
  await_until(std::chrono::steady_clock::now() + kLongestFreeze, "craton-freeze", freeze_world);
  remove_transient_files();
  if (options().offload != nullptr) options().offload->shut_down();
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
  if (AgentHook* const agents = agent_hook) agents->vm_ending(thread);
  detach_current_thread(thread);
  end_java();
}

void halt(Thread& thread, int status) {
  if (AgentHook* const agents = agent_hook) agents->vm_ending(thread);
  leave_java(thread);
  end_java();
  tell_host_of_exit(status);
  std::exit(status);
}

}  // namespace craton::vm
