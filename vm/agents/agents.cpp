// Loads the agents, and sends them their events.

#include "vm/agents/agents.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>

#include "vm/agents/environment.hpp"
#include "vm/jdk/installation.hpp"
#include "vm/jni/env.hpp"
#include "vm/loader/transformation.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::agents {
namespace {

jni::LocalReferences& locals_of(Thread& thread) { return static_cast<jni::Env*>(jni::env_of(thread))->locals; }

// Each environment gets what the one before it has made.
bool transform(Thread& thread, Loader& loader, Definition& definition) {
  bool is_changed = false;
  for (Environment* const env : environments()) {
    const jvmtiEventClassFileLoadHook hook = env->class_file_load.callback_if_enabled();
    if (hook == nullptr) continue;
    const jni::LocalReferences::CallFrame frame(locals_of(thread));
    auto* const loader_handle = jni::new_local(thread, loader.object());
    auto* const domain = jni::new_local(thread, definition.protection_domain);
    const std::string name(definition.name);
    jint size = 0;
    unsigned char* bytes = nullptr;
    {
      const SafeRegion region(thread);
      hook(env, jni::env_of(thread), nullptr, loader_handle, name.empty() ? nullptr : name.c_str(), domain,
           static_cast<jint>(definition.bytes.size()), definition.bytes.data(), &size, &bytes);
    }
    if (bytes == nullptr) continue;
    const std::unique_ptr<unsigned char, decltype(&std::free)> owner(bytes, std::free);
    definition.bytes.assign(bytes, bytes + size);
    is_changed = true;
  }
  return is_changed;
}

}  // namespace

Result<void> load(JavaVM* vm) {
  if (options().agents.empty()) return {};
  const std::string path = jdk::installation().home + "/lib/libinstrument.so";
  void* const library = dlopen(path.c_str(), RTLD_NOW);
  void* const entry = library != nullptr ? dlsym(library, "Agent_OnLoad") : nullptr;
  if (entry == nullptr) return Error{fmt::format("-javaagent needs the JDK's module java.instrument: {}", dlerror())};
  for (std::string agent : options().agents) {
    // On failure it has printed the cause.
    if (reinterpret_cast<decltype(&Agent_OnLoad)>(entry)(vm, agent.data(), nullptr) != JNI_OK)
      return Error{fmt::format("the agent {} could not be loaded", agent)};
  }
  return {};
}

void start(Thread& thread) {
  phase = JVMTI_PHASE_LIVE;
  set_transformer(transform);
  for (Environment* const env : environments()) {
    const jvmtiEventVMInit callback = env->vm_init.callback_if_enabled();
    if (callback == nullptr) continue;
    const jni::LocalReferences::CallFrame frame(locals_of(thread));
    auto* const handle = jni::new_local(thread, thread.object);
    const SafeRegion region(thread);
    callback(env, jni::env_of(thread), handle);
  }
}

}  // namespace craton::vm::agents
