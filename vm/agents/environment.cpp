// The table of JVMTI's functions, and those that concern an environment itself.

#include "vm/agents/environment.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "support/output.hpp"
#include "vm/agents/agents.hpp"

namespace craton::vm::agents {
namespace {

// By position, from the build's jvmti.h. Later releases fill its reserved places, and add none.
constexpr const char* kFunctionNames[] = {CRATON_JVMTI_FUNCTIONS};
static_assert(std::size(kFunctionNames) * sizeof(void*) == sizeof(jvmtiInterface_1_));

std::mutex mutex;
auto& all = *new std::vector<Environment*>;
thread_local std::map<jvmtiEnv*, const void*> thread_storage;

[[gnu::noinline]] jvmtiError refuse(const char* what) {
  print_message(stderr, "cratonvm: JVMTI's {} is not supported\n", what);
  return JVMTI_ERROR_NOT_AVAILABLE;
}

template <size_t... kPositions>
jvmtiInterface_1_ refusing_table(std::index_sequence<kPositions...> /*positions*/) {
  using Refusal = jvmtiError (*)();
  return std::bit_cast<jvmtiInterface_1_>(
      std::array<Refusal, sizeof...(kPositions)>{[] { return refuse(kFunctionNames[kPositions]); }...});
}

// They cost nothing, so every environment has them.
jvmtiError get_capabilities(jvmtiEnv* /*env*/, jvmtiCapabilities* capabilities) {
  std::memset(capabilities, 0, sizeof *capabilities);
  capabilities->can_maintain_original_method_order = 1;
  return JVMTI_ERROR_NONE;
}

// This is how an agent asks what there is, so it prints nothing.
jvmtiError add_capabilities(jvmtiEnv* /*env*/, const jvmtiCapabilities* wanted) {
  jvmtiCapabilities lacking = *wanted;
  lacking.can_maintain_original_method_order = 0;
  const auto is_zero = [](std::byte each) { return each == std::byte{}; };
  return std::ranges::all_of(std::as_bytes(std::span(&lacking, 1)), is_zero) ? JVMTI_ERROR_NONE
                                                                             : JVMTI_ERROR_NOT_AVAILABLE;
}

jvmtiError set_callbacks(jvmtiEnv* env, const jvmtiEventCallbacks* given, jint bytes) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  jvmtiEventCallbacks callbacks = {};
  if (given != nullptr) std::memcpy(&callbacks, given, std::min<size_t>(bytes, sizeof callbacks));
  Environment::of(env).vm_init.callback = callbacks.VMInit;
  Environment::of(env).class_file_load.callback = callbacks.ClassFileLoadHook;
  return JVMTI_ERROR_NONE;
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): JVMTI's own signature.
jvmtiError set_notification(jvmtiEnv* env, jvmtiEventMode mode, jvmtiEvent event, jthread thread, ...) {
  if (thread != nullptr) return refuse("notification of one thread's events");
  if (event != JVMTI_EVENT_VM_INIT && event != JVMTI_EVENT_CLASS_FILE_LOAD_HOOK)
    return refuse("notification of events other than VMInit and ClassFileLoadHook");
  Environment& own = Environment::of(env);
  (event == JVMTI_EVENT_VM_INIT ? own.vm_init.is_enabled : own.class_file_load.is_enabled) = mode == JVMTI_ENABLE;
  return JVMTI_ERROR_NONE;
}

// It gets no more events, but is not freed. With any other result, libinstrument reports a failed assertion when it
// gives up the environment that could not have retransformation.
jvmtiError dispose(jvmtiEnv* env) {
  set_callbacks(env, nullptr, 0);
  return JVMTI_ERROR_NOT_AVAILABLE;
}

jvmtiError allocate(jvmtiEnv* /*env*/, jlong bytes, unsigned char** memory) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  *memory = bytes > 0 ? static_cast<unsigned char*>(std::malloc(bytes)) : nullptr;
  return *memory != nullptr || bytes == 0 ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

jvmtiError set_thread_storage(jvmtiEnv* env, jthread thread, const void* data) try {
  if (thread != nullptr) return refuse("storage of another thread");
  thread_storage[env] = data;
  return JVMTI_ERROR_NONE;
} catch (const std::bad_alloc&) {
  return JVMTI_ERROR_OUT_OF_MEMORY;
}

jvmtiError get_thread_storage(jvmtiEnv* env, jthread thread, void** data) {
  if (thread != nullptr) return refuse("storage of another thread");
  const auto found = thread_storage.find(env);
  *data = found != thread_storage.end() ? const_cast<void*>(found->second) : nullptr;
  return JVMTI_ERROR_NONE;
}

jvmtiInterface_1_ make_table() {
  jvmtiInterface_1_ table = refusing_table(std::make_index_sequence<std::size(kFunctionNames)>());
  table.GetPhase = [](jvmtiEnv*, jvmtiPhase* result) {
    *result = phase;
    return JVMTI_ERROR_NONE;
  };
  table.DisposeEnvironment = dispose;
  table.GetPotentialCapabilities = table.GetCapabilities = get_capabilities;
  table.AddCapabilities = add_capabilities;
  table.SetEventCallbacks = set_callbacks;
  table.SetEventNotificationMode = set_notification;
  table.Allocate = allocate;
  table.Deallocate = [](jvmtiEnv*, unsigned char* memory) {
    std::free(memory);
    return JVMTI_ERROR_NONE;
  };
  table.SetEnvironmentLocalStorage = [](jvmtiEnv* env, const void* data) {
    Environment::of(env).storage = data;
    return JVMTI_ERROR_NONE;
  };
  table.GetEnvironmentLocalStorage = [](jvmtiEnv* env, void** data) {
    *data = const_cast<void*>(Environment::of(env).storage.load());
    return JVMTI_ERROR_NONE;
  };
  table.SetThreadLocalStorage = set_thread_storage;
  table.GetThreadLocalStorage = get_thread_storage;
  add_class_functions(table);
  return table;
}

}  // namespace

bool is_jvmti_version(jint version) {
  return (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI;
}

void* new_environment() noexcept try {
  static const jvmtiInterface_1_ table = make_table();
  const std::scoped_lock lock(mutex);
  all.reserve(all.size() + 1);
  Environment* const made = all.emplace_back(new Environment);
  made->functions = &table;
  return static_cast<jvmtiEnv*>(made);
} catch (const std::bad_alloc&) {
  return nullptr;
}

std::vector<Environment*> environments() {
  const std::scoped_lock lock(mutex);
  return all;
}

}  // namespace craton::vm::agents
