#pragma once

#include <jvmti.h>

#include <array>
#include <atomic>
#include <bitset>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "vm/runtime/class.hpp"

// What JVMTI keeps for each agent, and the table of its functions.
namespace craton::vm::agents {

inline std::atomic<jvmtiPhase> phase = JVMTI_PHASE_ONLOAD;

// For the containers of every Environment and ThreadState. No holder waits for anything else.
inline std::mutex mutex;

// These came with JDK 21, so the build's jvmti.h may lack them.
inline constexpr int kVirtualThreadStart = 87;
inline constexpr int kVirtualThreadEnd = 88;
inline constexpr size_t kCanSupportVirtualThreads = 44;

inline constexpr int kFirstEvent = JVMTI_MIN_EVENT_TYPE_VAL;
using EventSet = uint64_t;
constexpr EventSet bit_of(int event) { return EventSet{1} << (event - kFirstEvent); }

using CapabilitySet = std::bitset<8 * sizeof(jvmtiCapabilities)>;

// It is never freed.
struct Environment : jvmtiEnv {
  static Environment& of(jvmtiEnv* env) { return *static_cast<Environment*>(env); }

  std::atomic<Environment*> next = nullptr;
  std::atomic<const void*> storage = nullptr;
  std::array<std::atomic<void*>, kVirtualThreadEnd - kFirstEvent + 1> callbacks = {};
  std::atomic<EventSet> enabled = 0;            // For all threads.
  std::atomic<EventSet> ever_for_a_thread = 0;  // The rest need no look at a thread's own.
  std::atomic<bool> retransforms = false;
  std::atomic<bool> knows_virtual_threads = false;

  CapabilitySet capabilities;
  std::vector<std::string> native_prefixes;
  std::unordered_map<Object*, jlong> tags;
  std::set<std::pair<const Method*, uint32_t>> breakpoints;
  std::set<std::pair<const Field*, int>> watches;  // Each with its event.
};

// They are chained in the order of their making.
Environment* first_environment();

// Says so on stderr.
jvmtiError refuse(std::string_view what);

// The functions that came after JDK 17 fill its reserved places, which the specification numbers from 1.
struct FunctionTable : jvmtiInterface_1_ {
  enum class Newer : uint8_t { ClearAllFramePops = 67, SuspendAllVirtualThreads = 118, ResumeAllVirtualThreads };

  template <typename... Args>
  void set(Newer number, jvmtiError (*function)(jvmtiEnv*, Args...)) {
    reinterpret_cast<decltype(function)*>(this)[static_cast<size_t>(number) - 1] = function;
  }
};

// Each fills in one topic of the table.
void add_capability_functions(FunctionTable& table);
void add_class_functions(FunctionTable& table);
void add_event_functions(FunctionTable& table);
void add_frame_functions(FunctionTable& table);
void add_member_functions(FunctionTable& table);
void add_object_functions(FunctionTable& table);
void add_raw_monitor_functions(FunctionTable& table);
void add_thread_functions(FunctionTable& table);
void add_transformation_functions(FunctionTable& table);
// These two only if the VM is debuggable.
void add_probe_functions(FunctionTable& table);
void add_suspension_functions(FunctionTable& table);

}  // namespace craton::vm::agents
