#include "vm/gc/unloading.hpp"

#include <algorithm>
#include <memory>

#include "vm/interpreter/profile.hpp"
#include "vm/jni/jni.hpp"
#include "vm/loader/call_sites.hpp"
#include "vm/loader/constraints.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/modules.hpp"
#include "vm/runtime/code.hpp"
#include "vm/runtime/compiler_hook.hpp"
#include "vm/runtime/low_memory.hpp"
#include "vm/runtime/offload_hook.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm {
namespace {

constexpr size_t kFewestTombstonesToFree = 2048;

Class* tombstones = nullptr;  // Chained through `super`.
size_t tombstone_count = 0;
size_t tombstones_to_free = kFewestTombstonesToFree;

CallProfile* profile_of(const Insn& insn) {
  return insn.op == Op::InvokeVirtual || insn.op == Op::InvokeInterface ? insn.constant.as<CallProfile*>() : nullptr;
}

void free_translation(const Method& /*method*/, Translation& translation) {
  for (const Insn& insn : translation.code) {
    delete profile_of(insn);
    if (insn.op == Op::InvokeAdapter) delete insn.constant.as<CallAdapter*>();
  }
  delete &translation;
}

// A living method's profile may name the class, so for a while its address goes on saying that it has died.
void leave_tombstone(Class& klass, Loader& unloaded) {
  for_each_translation(klass, free_translation);
  for (Method& method : klass.methods) jni::forget_native_call(method);
  for (const Edition* edition = klass.latest_edition; edition->earlier != nullptr;) {
    delete[] edition->methods.data();
    delete std::exchange(edition, edition->earlier);
  }
  for (const InterfaceDispatch* entry : klass.interface_dispatch) {
    while (entry != nullptr) delete std::exchange(entry, entry->next);
  }
  delete[] klass.methods.data();
  delete[] klass.fields.data();
  delete[] klass.static_references.data();
  Object* const dead_object = klass.mortal_loader;
  std::destroy_at(&klass);
  std::construct_at(&klass);
  klass.loader = &unloaded;
  klass.mortal_loader = dead_object;
  klass.super = std::exchange(tombstones, &klass);
  ++tombstone_count;
}

void forget_dead_receivers(const Method& /*method*/, const Translation& translation) {
  for (const Insn& insn : translation.code) {
    CallProfile* const profile = profile_of(insn);
    for (size_t i = 0; profile != nullptr && i < profile->classes.size(); ++i) {
      const auto* const klass = reinterpret_cast<const Class*>(uintptr_t{profile->classes[i]});
      if (klass == nullptr || !klass->loader->is_unloaded()) continue;
      profile->classes[i] = 0;
      profile->counts[i] = 0;
    }
  }
}

// It goes through every profile, so it waits for as many tombstones as there are classes.
void free_tombstones() {
  size_t classes = 0;
  Loader::for_each_living_class([&](const Class& klass) {
    ++classes;
    for_each_translation(klass, forget_dead_receivers);
  });
  while (tombstones != nullptr) delete_low(*std::exchange(tombstones, tombstones->super));
  tombstone_count = 0;
  tombstones_to_free = std::max(kFewestTombstonesToFree, classes);
}

}  // namespace

// Those that have died together go together, because their records may point to each other's.
void free_unloaded_classes() {
  if (options().is_debuggable) return;  // A debugger may go on naming their members.
  while (Loader::condemn_unloaded()) {
    if (options().compiler != nullptr && !options().compiler->try_forget_unloaded()) break;
    if (options().offload != nullptr && !options().offload->try_forget_condemned()) break;
    forget_constraints_of_unloaded();
    forget_modules_of_unloaded();
    Loader::free_condemned(leave_tombstone);
  }
  if (tombstone_count >= tombstones_to_free) free_tombstones();
}

}  // namespace craton::vm
