#include "vm/lifecycle/shutdown.hpp"

#include <unistd.h>
#include <cstdlib>
#include <mutex>

#include "support/output.hpp"
#include "vm/jdk/known.hpp"
#include "vm/lifecycle/threads.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/offload_hook.hpp"
#include "vm/runtime/options.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

constinit const KnownMethod kShutdown{"java/lang/Shutdown", "shutdown"};

std::mutex files_mutex;
auto& files_to_remove = *new std::vector<std::string>;
pid_t owner_of_files = 0;  // Not a child that the host has forked.

void remove_files() {
  if (getpid() != owner_of_files) return;
  const std::scoped_lock lock(files_mutex);
  for (const std::string& path : std::exchange(files_to_remove, {})) unlink(path.c_str());
}

// Daemon threads may need the offload hook to get at their arrays, so they are stopped first. Nothing may be thrown
// from here: the caller could never run as Java code again to handle it.
void end_java() noexcept try {
  static std::once_flag once;
  freeze_world();
  remove_files();
  if (options().offload != nullptr) std::call_once(once, [] { options().offload->shut_down(); });
} catch (const std::exception& error) {
  print_message(stderr, "cratonvm: could not shut down in order: {}\n", error.what());
}

}  // namespace

void remove_at_end(std::string path) {
  const std::scoped_lock lock(files_mutex);
  if (std::exchange(owner_of_files, getpid()) == 0) std::atexit(remove_files);
  files_to_remove.push_back(std::move(path));
}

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
