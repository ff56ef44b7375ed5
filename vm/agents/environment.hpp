#pragma once

#include <jvmti.h>

#include <atomic>
#include <vector>

// What the files of this folder share.
namespace craton::vm::agents {

inline std::atomic<jvmtiPhase> phase = JVMTI_PHASE_ONLOAD;

struct Environment : jvmtiEnv {
  // An event is sent if it is enabled and has a callback.
  template <typename Callback>
  struct Event {
    Callback callback_if_enabled() const { return is_enabled ? callback.load() : nullptr; }

    std::atomic<Callback> callback = nullptr;
    std::atomic<bool> is_enabled = false;
  };

  static Environment& of(jvmtiEnv* env) { return *static_cast<Environment*>(env); }

  Event<jvmtiEventVMInit> vm_init;
  Event<jvmtiEventClassFileLoadHook> class_file_load;
  std::atomic<const void*> storage = nullptr;
};

// In the order of their making.
std::vector<Environment*> environments();

// classes.cpp
void add_class_functions(jvmtiInterface_1_& table);

}  // namespace craton::vm::agents
