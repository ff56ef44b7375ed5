// Loads and unloads agents' libraries.
#include "vm/agents/agents.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include "vm/agents/events.hpp"
#include "vm/jdk/installation.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/lifecycle/java_vm.hpp"

namespace craton::vm::agents {
namespace {

constinit const KnownMethod kLoadModule{"jdk/internal/module/Modules", "loadModule"};

auto& libraries = *new std::vector<void*>;  // Under `mutex`.

// Returns what the library's function of that name does.
Result<int> call_library(const AgentLibrary& agent, const char* function) {
  std::string path = agent.is_path ? agent.name : fmt::format("lib{}.so", agent.name);
  const std::string in_jdk = fmt::format("{}/lib/{}", jdk::installation().home, path);
  if (!agent.is_path && access(in_jdk.c_str(), F_OK) == 0) path = in_jdk;
  void* const library = dlopen(path.c_str(), RTLD_LAZY);
  void* const entry = library != nullptr ? dlsym(library, function) : nullptr;
  if (entry == nullptr) return Error{fmt::format("the agent {} could not be loaded: {}", agent.name, dlerror())};
  std::optional<std::string> text = agent.options;
  const int status =
      reinterpret_cast<decltype(&Agent_OnLoad)>(entry)(jni::java_vm(), text ? text->data() : nullptr, nullptr);
  const std::scoped_lock lock(mutex);
  if (status == JNI_OK && std::ranges::count(libraries, library) == 0) libraries.push_back(library);
  return status;
}

}  // namespace

Result<void> load() {
  for (const AgentLibrary& agent : options().agents) {
    const int status = CRATON_TRY_VALUE(call_library(agent, "Agent_OnLoad"));
    // It has printed the cause.
    if (status != JNI_OK)
      return Error{fmt::format("the agent {} could not be loaded",
                               agent.name == "instrument" ? agent.options.value_or("") : agent.name)};
  }
  return {};
}

void start(Thread& thread) {
  phase = JVMTI_PHASE_LIVE;
  post<jvmtiEventVMStart>(thread, JVMTI_EVENT_VM_START,
                          [](const Call& call, auto callback) { call_back(call, callback); });
  post_about_thread(thread, JVMTI_EVENT_VM_INIT);
  if (AgentHook* const agents = agent_hook) agents->thread_started(thread);
}

Result<int> attach(Thread& thread, const AgentLibrary& agent) {
  if (options().allows_dynamic_agents == false) return Error{"-XX:-EnableDynamicAgentLoading forbids loading an agent"};
  if (agent.name == "instrument") kLoadModule.call(thread, new_string(thread, "java.instrument"));
  const jni::LocalReferences::CallFrame frame(thread.jni_env->locals);
  const Result<int> status = [&] {
    const SafeRegion region(thread);
    return call_library(agent, "Agent_OnAttach");
  }();
  thread.exception = nullptr;
  return status;
}

void unload_libraries(Thread& thread) {
  const SafeRegion region(thread);
  std::unique_lock lock(mutex);
  const std::vector<void*> loaded = std::exchange(libraries, {});
  lock.unlock();
  for (void* library : loaded) {
    if (void* const entry = dlsym(library, "Agent_OnUnload"))
      reinterpret_cast<decltype(&Agent_OnUnload)>(entry)(jni::java_vm());
  }
}

}  // namespace craton::vm::agents
