// What agents may ask for. Only those that a debugger needs cost anything, and the VM has had to start with them.
#include <cstring>

#include "vm/agents/entry.hpp"
#include "vm/agents/names.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::agents {
namespace {

CapabilitySet as_set(const jvmtiCapabilities& capabilities) {
  CapabilitySet set;
  std::memcpy(static_cast<void*>(&set), &capabilities, sizeof set);
  return set;
}

void copy_set(CapabilitySet set, jvmtiCapabilities& capabilities) { std::memcpy(&capabilities, &set, sizeof set); }

CapabilitySet potential() {
  jvmtiCapabilities all;
  copy_set({}, all);
  all.can_maintain_original_method_order = all.can_generate_all_class_hook_events = 1;
  all.can_redefine_classes = all.can_redefine_any_class = 1;
  all.can_retransform_classes = all.can_retransform_any_class = all.can_set_native_method_prefix = 1;
  all.can_get_bytecodes = all.can_get_constant_pool = all.can_get_synthetic_attribute = 1;
  all.can_get_source_file_name = all.can_get_line_numbers = all.can_get_source_debug_extension = 1;
  all.can_tag_objects = all.can_generate_object_free_events = all.can_generate_garbage_collection_events = 1;
  if (options().is_debuggable) {
    all.can_suspend = all.can_access_local_variables = 1;
    all.can_generate_breakpoint_events = all.can_generate_single_step_events = all.can_generate_frame_pop_events = 1;
    all.can_generate_method_entry_events = all.can_generate_method_exit_events = 1;
    all.can_generate_field_access_events = all.can_generate_field_modification_events = 1;
    all.can_generate_exception_events = all.can_generate_monitor_events = 1;
    all.can_get_owned_monitor_info = all.can_get_owned_monitor_stack_depth_info = 1;
    all.can_get_current_contended_monitor = 1;
  }
  return as_set(all).set(kCanSupportVirtualThreads, jdk::since(21));
}

void change(Environment& env, CapabilitySet added, CapabilitySet removed) {
  const std::scoped_lock lock(mutex);
  env.capabilities = (env.capabilities | added) & ~removed;
  jvmtiCapabilities now;
  copy_set(env.capabilities, now);
  env.retransforms = now.can_retransform_classes != 0;
  env.knows_virtual_threads = env.capabilities[kCanSupportVirtualThreads];
}

void get_potential(Environment& /*env*/, jvmtiCapabilities& result) { copy_set(potential(), result); }

void get(Environment& env, jvmtiCapabilities& result) {
  const std::scoped_lock lock(mutex);
  copy_set(env.capabilities, result);
}

void add(Environment& env, const jvmtiCapabilities& wanted) {
  const CapabilitySet lacking = as_set(wanted) & ~potential();
  for (size_t bit = 0; bit < lacking.size(); ++bit) {
    if (lacking[bit]) refuse(name_of_capability(bit));
  }
  require(lacking.none(), JVMTI_ERROR_NOT_AVAILABLE);
  change(env, as_set(wanted), {});
}

void relinquish(Environment& env, const jvmtiCapabilities& unwanted) { change(env, {}, as_set(unwanted)); }

}  // namespace

void add_capability_functions(FunctionTable& table) {
  table.GetPotentialCapabilities = entry<get_potential>;
  table.GetCapabilities = entry<get>;
  table.AddCapabilities = entry<add>;
  table.RelinquishCapabilities = entry<relinquish>;
}

}  // namespace craton::vm::agents
