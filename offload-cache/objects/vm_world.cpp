#include "offload-cache/objects/vm_world.hpp"

#include <algorithm>

#include "vm/loader/dispatch.hpp"
#include "vm/loader/linking.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/thread.hpp"

// A failure is never left in a constant pool, where the program would find it before its time.
namespace craton::offload {
namespace {

using analyzer::ClassId;
using jit::describe;
using jit::id_or_none;

// Verifying may load classes, and a program could tell if a loader of its own were asked.
bool may_link_early(const vm::Class& klass) {
  return klass.state != vm::Class::State::Loaded || klass.loader->mortal_object() == nullptr;
}

bool initializes_without_code(const vm::Class* klass) {
  if (klass == nullptr || klass->is_initialized()) return true;
  if (klass->state > vm::Class::State::Linked || klass->declared_method("<clinit>") != nullptr) return false;
  return klass->is_interface() || (initializes_without_code(klass->super) &&
                                   std::ranges::all_of(klass->all_interfaces, initializes_without_code));
}

// Null if the question throws.
template <typename Ask>
auto quietly(vm::Thread& thread, const Ask& ask) -> decltype(ask()) try {
  return ask();
} catch (const vm::JavaThrow&) {
  thread.exception = nullptr;
  return nullptr;
}

}  // namespace

ClassId VmWorld::find_named(ClassId from, std::string_view name) {
  // No other loader may define a class in java/, though it could refuse to hand one on.
  const bool is_jdk = from == ClassId::None || name[0] == '[';
  vm::Loader& loader = is_jdk ? vm::Loader::boot() : *class_of(from).loader;
  if (const vm::Class* loaded = loader.find_loaded(name)) return id_of(*loaded);
  if (loader.mortal_object() != nullptr)
    return name.starts_with("java/") ? find_named(ClassId::None, name) : ClassId::None;
  return id_or_none(quietly(thread_, [&] { return &vm::load_class(thread_, loader, name); }));
}

ClassId VmWorld::resolve_class(const ir::Method& from, uint16_t index) {
  vm::Class& accessor = class_of(from.holder);
  if (const vm::Class* resolved = vm::resolved_class(*jit::method_of(from).edition, index)) return id_of(*resolved);
  const ClassId found = find_class(from.holder, source_of(from).pool.class_name(index));
  if (found == ClassId::None) return found;
  return id_or_none(quietly(thread_, [&] {
    vm::check_class_access(thread_, accessor, class_of(found));
    return &class_of(found);
  }));
}

std::optional<analyzer::Field> VmWorld::resolve_field(const ir::Method& from, uint16_t index) {
  if (const std::optional<analyzer::Field> linked = LinkedWorld::resolve_field(from, index)) return linked;
  vm::Class& accessor = class_of(from.holder);
  const classfile::MemberRef named = source_of(from).pool.member(index);
  const ClassId holder = resolve_class(from, named.class_index);
  if (holder == ClassId::None) return std::nullopt;
  return describe(quietly(
      thread_, [&] { return &vm::resolve_field(thread_, &accessor, class_of(holder), named.name, named.descriptor); }));
}

std::optional<analyzer::Method> VmWorld::resolve_method(const ir::Method& from, uint16_t index) {
  vm::Class& accessor = class_of(from.holder);
  const classfile::MemberRef named = source_of(from).pool.member(index);
  const ClassId holder = resolve_class(from, named.class_index);
  if (holder == ClassId::None) return std::nullopt;
  return describe(quietly(thread_, [&]() -> vm::Method* {
    vm::Method* method = vm::resolved_method(*jit::method_of(from).edition, index);
    if (method == nullptr) {
      const bool names_interface = source_of(from).pool.tag(index) == classfile::Tag::InterfaceMethodref;
      vm::check_kind_of_holder(thread_, class_of(holder), names_interface);
      method = &vm::resolve_method(thread_, &accessor, class_of(holder), named.name, named.descriptor);
    }
    // Only verified code may be translated.
    if (!may_link_early(*method->holder)) return nullptr;
    vm::link(thread_, *method->holder);
    return method;
  }));
}

std::optional<analyzer::Method> VmWorld::select(ClassId receiver, const analyzer::Method& resolved) {
  vm::Class& klass = class_of(receiver);
  vm::Method& method = jit::method_of(resolved);
  if (!klass.is_subtype_of(*method.holder)) return std::nullopt;
  return describe(quietly(thread_, [&] {
    if (!klass.is_array()) vm::link(thread_, klass);
    if (method.holder->is_interface()) return &vm::select_interface_method(thread_, klass, method);
    return method.vtable_index >= 0 ? klass.vtable[method.vtable_index] : &method;
  }));
}

ClassId VmWorld::array_of(ClassId component) {
  return id_or_none(quietly(thread_, [&] { return &vm::array_class_of(thread_, class_of(component)); }));
}

void VmWorld::initialize_if_trivial(ClassId klass) {
  vm::Class& wanted = class_of(klass);
  if (!may_link_early(wanted) || !initializes_without_code(&wanted)) return;
  quietly(thread_, [&] {
    vm::initialize(thread_, wanted);
    return &wanted;
  });
}

}  // namespace craton::offload
