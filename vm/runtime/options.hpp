#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace craton::vm {

class CompilerHook;
class OffloadHook;

// One -ea or -da option with an argument; later ones win.
struct AssertionRule {
  std::string name;  // With dots, and without a package's trailing "...".
  bool is_package;
  bool enabled;
};

// How to size a heap that is given no size in bytes.
struct RamShares {
  size_t ram = 0;  // 0: all that the process may use.
  double max_percent = 25;
  double min_percent = 50;  // In place of the one above, if this comes to less than 125 MB.
  double initial_percent = 0;
};

// What to do, in this order, the first time that memory runs out.
struct OutOfMemoryActions {
  std::string commands;  // For the shell, joined by semicolons.
  bool crash = false;
  bool exit = false;
};

struct AgentLibrary {
  std::string name;  // Of a library in the JDK or on the system's path, without "lib" and ".so"; or a path.
  bool is_path;
  std::optional<std::string> options;
};

struct Options {
  std::string java_home;  // Empty: JAVA_HOME, else the java on PATH.
  // System properties, in order; later ones win. Module options go here too, as jdk.module.*.
  std::vector<std::pair<std::string, std::string>> properties;
  std::vector<std::string> arguments;  // The options as they were written, for RuntimeMXBean.
  std::string boot_class_path_append;
  std::vector<AgentLibrary> agents;
  bool is_debuggable = false;  // An agent may step through Java code. There must then be no compiler.
  bool disable_attach = false;
  std::optional<bool> allows_dynamic_agents;  // By default they are allowed, with the JDK's warning.
  // Either of these can keep back the file by which `jps` finds a VM.
  bool uses_counters = true;
  bool hides_counters = false;

  size_t max_heap = 0;  // If either of these is 0, it comes from `ram_shares`.
  size_t initial_heap = 0;
  RamShares ram_shares;
  OutOfMemoryActions out_of_memory;
  int marking_threads = 0;   // 0: it follows from the number of processors.
  bool verify_heap = false;  // Collect often, and abort if a store has missed the write barrier.
  // If not 0, the offload hook may protect the pages of a primitive array whose elements take this many bytes.
  size_t smallest_protected_array = 0;
  size_t stack_size = size_t{1} << 20;

  bool user_assertions = false;
  bool system_assertions = false;
  std::vector<AssertionRule> assertion_rules;

  bool enable_preview = false;
  bool finalization = true;
  bool disable_explicit_gc = false;
  bool explains_null_pointers = true;
  bool verify = true;
  bool verbose_class = false;
  bool verbose_gc = false;
  bool handle_signals = true;  // Whether Java may take SIGINT, SIGTERM and the like.

  // These outlive the VM.
  OffloadHook* offload = nullptr;
  CompilerHook* compiler = nullptr;
  // Runs just before System.exit or Runtime.halt ends the process.
  std::function<void(int status)> on_exit;
  // Runs just before the VM aborts the process over a fault of its own, or JNI's FatalError.
  std::function<void()> on_abort;
};

// What the one VM of this process was started with, with the defaults filled in.
const Options& options();

// Once, as the VM starts.
void set_options(Options options);
std::chrono::steady_clock::time_point start_time();

// Runs Options::on_exit.
void tell_host_of_exit(int status) noexcept;
// Prints the message, runs Options::on_abort and aborts. Only for faults that leave no way to go on.
[[noreturn]] void abort_vm(std::string_view message);

}  // namespace craton::vm
