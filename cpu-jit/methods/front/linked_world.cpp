#include "cpu-jit/methods/front/linked_world.hpp"

#include <algorithm>
#include <iterator>

#include "cpu-jit/methods/front/facts.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/resolution.hpp"

namespace craton::jit {

using ir::ClassId;

vm::Field& field_of(const ir::Field& field) {
  const vm::Class& holder = class_of(field.holder);
  return holder.fields[field.info - holder.file->fields.data()];
}

vm::Method& method_of(const ir::Method& method) {
  const vm::Edition* edition = class_of(method.holder).latest_edition.load(std::memory_order_acquire);
  const auto has_it = [&](std::span<const classfile::MethodInfo> infos) {
    return std::less_equal()(&infos.front(), method.info) && std::less_equal()(method.info, &infos.back());
  };
  while (edition->earlier != nullptr && !has_it(edition->file->methods)) edition = edition->earlier;
  return edition->methods[method.info - edition->file->methods.data()];
}

std::optional<ir::Field> describe(const vm::Field* field) {
  if (field == nullptr) return std::nullopt;
  return ir::Field{id_of(*field->holder), &field->info()};
}

std::optional<ir::Method> describe(const vm::Method* method) {
  if (method == nullptr || method->info != &method->file().methods[method->index]) return std::nullopt;
  return ir::Method{id_of(*method->holder), method->info};
}

ClassId LinkedWorld::find_named(ClassId from, std::string_view name) {
  if (name[0] == '[') return array_of(id_of(vm::primitive_class(classfile::type_of(name.substr(1)))));
  return id_or_none((from == ClassId::None ? vm::Loader::boot() : *class_of(from).loader).find_loaded(name));
}

ClassId LinkedWorld::resolve_class(const ir::Method& from, uint16_t index) {
  return id_or_none(vm::resolved_class(*method_of(from).edition, index));
}

std::optional<ir::Field> LinkedWorld::resolve_field(const ir::Method& from, uint16_t index) {
  return describe(vm::resolved_field(*method_of(from).edition, index));
}

std::optional<ir::Method> LinkedWorld::resolve_method(const ir::Method& from, uint16_t index) {
  return describe(vm::resolved_method(*method_of(from).edition, index));
}

std::optional<ir::Method> LinkedWorld::select(ClassId receiver, const ir::Method& resolved) {
  return describe(known_target(class_of(receiver), method_of(resolved)));
}

std::vector<ClassId> LinkedWorld::interfaces_of(ClassId klass) {
  std::vector<ClassId> interfaces;
  std::ranges::transform(class_of(klass).all_interfaces, std::back_inserter(interfaces), id_or_none);
  return interfaces;
}

ClassId LinkedWorld::component_of(ClassId array) {
  const vm::Class* component = class_of(array).component;
  return id_or_none(component != nullptr && !component->is_primitive() ? component : nullptr);
}

}  // namespace craton::jit
