// The table of JVMTI's functions, and those that concern an environment itself.
#include "vm/agents/environment.hpp"

#include <bit>
#include <chrono>

#include "support/output.hpp"
#include "vm/agents/agents.hpp"
#include "vm/agents/entry.hpp"
#include "vm/agents/events.hpp"
#include "vm/agents/names.hpp"
#include "vm/jdk/installation.hpp"
#include "vm/jdk/properties.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::agents {
namespace {

std::atomic<Environment*> first = nullptr;

[[gnu::noinline]] jvmtiError refuse_function(size_t position) { return refuse(name_of_function(position)); }

template <size_t... kPositions>
FunctionTable refusing_table(std::index_sequence<kPositions...> /*positions*/) {
  using Refusal = jvmtiError (*)();
  return std::bit_cast<FunctionTable>(
      std::array<Refusal, sizeof...(kPositions)>{[] { return refuse_function(kPositions); }...});
}

void dispose(Environment& env) {
  env.enabled = 0;
  std::ranges::fill(env.callbacks, nullptr);
  const std::scoped_lock lock(mutex);
  env.tags.clear();
  env.native_prefixes.clear();
}

void allocate(Environment& /*env*/, jlong bytes, unsigned char*& memory) {
  require(bytes >= 0, JVMTI_ERROR_ILLEGAL_ARGUMENT);
  memory = bytes > 0 ? static_cast<unsigned char*>(std::malloc(bytes)) : nullptr;
  require(memory != nullptr || bytes == 0, JVMTI_ERROR_OUT_OF_MEMORY);
}

void deallocate(Environment& /*env*/, unsigned char* memory) { std::free(memory); }

void get_phase(Environment& /*env*/, jvmtiPhase& result) { result = phase; }

void get_version(Environment& /*env*/, jint& result) {
  result = JVMTI_VERSION_INTERFACE_JVMTI | jdk::installation().feature << JVMTI_VERSION_SHIFT_MAJOR;
}

void get_error_name(Environment& /*env*/, jvmtiError error, char*& result) {
  result = copy_text(name_of_constant("JVMTI_ERROR_", error));
}

void get_property(Environment& /*env*/, const char& key, char*& result) {
  const std::optional<std::string> value = jdk::initial_property(&key);
  require(value.has_value(), JVMTI_ERROR_NOT_AVAILABLE);
  result = copy_text(*value);
}

void get_time(Environment& /*env*/, jlong& nanos) {
  nanos = std::chrono::steady_clock::now().time_since_epoch().count();
}

void set_storage(Environment& env, const void* data) { env.storage = data; }

void get_storage(Environment& env, void*& data) { data = const_cast<void*>(env.storage.load()); }

FunctionTable make_table() {
  FunctionTable table = refusing_table(std::make_index_sequence<sizeof(FunctionTable) / sizeof(void*)>());
  table.DisposeEnvironment = entry<dispose>;
  table.Allocate = entry<allocate>;
  table.Deallocate = entry<deallocate>;
  table.GetPhase = entry<get_phase>;
  table.GetVersionNumber = entry<get_version>;
  table.GetErrorName = entry<get_error_name>;
  table.GetSystemProperty = entry<get_property>;
  table.GetTime = entry<get_time>;
  table.SetEnvironmentLocalStorage = entry<set_storage>;
  table.GetEnvironmentLocalStorage = entry<get_storage>;
  add_capability_functions(table);
  add_class_functions(table);
  add_event_functions(table);
  add_frame_functions(table);
  add_member_functions(table);
  add_object_functions(table);
  add_raw_monitor_functions(table);
  add_thread_functions(table);
  add_transformation_functions(table);
  if (options().is_debuggable) {
    add_probe_functions(table);
    add_suspension_functions(table);
  }
  return table;
}

}  // namespace

jvmtiError refuse(std::string_view what) {
  print_message(stderr, "cratonvm: JVMTI's {} is not supported\n", what);
  return JVMTI_ERROR_NOT_AVAILABLE;
}

void* new_environment() noexcept try {
  static const FunctionTable table = make_table();
  auto* const made = new Environment;
  made->functions = &table;
  const std::scoped_lock lock(mutex);
  std::atomic<Environment*>* end = &first;
  while (*end != nullptr) end = &end->load()->next;
  *end = made;
  install_hook();
  return static_cast<jvmtiEnv*>(made);
} catch (const std::bad_alloc&) {
  return nullptr;
}

Environment* first_environment() { return first; }

}  // namespace craton::vm::agents
