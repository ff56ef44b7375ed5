#include "vm/heap/out_of_memory.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <sstream>

#include "support/output.hpp"
#include "vm/runtime/options.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

constexpr int kExitStatus = 3;

// %p is the process, and %% a percent sign.
std::string expand(std::string command) {
  for (size_t at = 0; (at = command.find('%', at)) != std::string::npos; ++at) {
    if (command[at + 1] == 'p') {
      command.replace(at, 2, std::to_string(getpid()));
    } else if (command[at + 1] == '%') {
      command.erase(at, 1);
    }
  }
  return command;
}

void run_in_shell(std::string command) {
  print_message(stdout, "#   Executing /bin/sh -c \"{}\"...\n", command);
  char shell[] = "/bin/sh";
  char option[] = "-c";
  char* const arguments[] = {shell, option, command.data(), nullptr};
  pid_t child = 0;
  if (const int error = posix_spawn(&child, shell, nullptr, nullptr, arguments, environ); error != 0) {
    print_message(stderr, "cratonvm: cannot run {}: {}\n", shell, std::strerror(error));
    return;
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void run_commands(const std::string& commands, std::string_view message) try {
  print_message(stdout, "#\n# java.lang.OutOfMemoryError: {}\n# -XX:OnOutOfMemoryError=\"{}\"\n", message, commands);
  std::istringstream list(commands);
  for (std::string command; std::getline(list >> std::ws, command, ';');) run_in_shell(expand(command));
} catch (const std::bad_alloc&) {
  write_text(stderr, "cratonvm: there is no memory to run -XX:OnOutOfMemoryError\n");
}

}  // namespace

// Scripts look for these lines on stdout. No shutdown hook runs, since it would need memory.
void act_on_out_of_memory(Thread& thread, std::string_view message) {
  const OutOfMemoryActions& actions = options().out_of_memory;
  if (actions.commands.empty() && !actions.crash && !actions.exit) return;
  static std::once_flag once;
  const SafeRegion region(thread);
  std::call_once(once, [&] {
    if (!actions.commands.empty()) run_commands(actions.commands, message);
    if (actions.crash) {
      print_message(stdout, "Aborting due to java.lang.OutOfMemoryError: {}\n", message);
      abort_vm("-XX:+CrashOnOutOfMemoryError");
    }
    if (!actions.exit) return;
    print_message(stdout, "Terminating due to java.lang.OutOfMemoryError: {}\n", message);
    tell_host_of_exit(kExitStatus);
    std::_Exit(kExitStatus);
  });
}

}  // namespace craton::vm
