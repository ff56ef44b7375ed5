#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "vm/runtime/thread.hpp"

// How the JDK's tools find a VM of the same user, and talk to it. The files' names and formats are theirs.
namespace craton::vm::attach {

// Writes the file of counters by which `jps` and `jcmd` list it, until the VM ends. It fails silently.
void publish_counters();
// Maps that file of any VM. Empty if it cannot be read.
std::span<std::byte> map_counters_of(int pid);

// A tool asks to attach by leaving a file and sending SIGQUIT. Returns whether that is why the signal came, having
// started a thread that listens on a socket.
bool start_listening_if_asked();
// One that an earlier process with this ID has left would keep a tool from asking.
void remove_stale_socket();

struct Reply {
  bool is_success;
  std::string text;
};

// The first word names the operation.
Reply perform(Thread& thread, std::span<const std::string> words);

}  // namespace craton::vm::attach
