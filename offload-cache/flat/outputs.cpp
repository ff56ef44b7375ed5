#include "offload-cache/flat/outputs.hpp"

#include <algorithm>

#include "offload-cache/flat/vm_world.hpp"

namespace craton::offload {
namespace {

using analyzer::Blueprint;
using Made = Blueprint::Case::Kind;
using vm::Object;
using vm::Slot;

class Maker {
 public:
  Maker(vm::Thread& thread, const analyzer::Layout& layout, Census& census, std::span<const Column> columns)
      : thread_(thread), layout_(layout), census_(census), columns_(columns) {}

  Slot make(const Blueprint& blueprint, size_t position) {
    if (blueprint.cases.empty()) return read(blueprint.column, position);
    if (blueprint.column == analyzer::kNoInput) return Slot::of(make(blueprint.cases[0], position));
    const auto code = read(blueprint.column, position).as<int32_t>();
    return Slot::of(make(*std::ranges::find(blueprint.cases, code, &Blueprint::Case::code), position));
  }

 private:
  Slot read(analyzer::InputId input, size_t position) const {
    const ir::Element element = layout_.inputs[input].element;
    return vm::load_value(element, columns_[input]->data<std::byte>() + position * classfile::size_of(element));
  }

  Object* make(const Blueprint::Case& plan, size_t position) {
    if (plan.kind == Made::Null) return nullptr;
    if (plan.kind == Made::Member) {
      const bool is_table = plan.position != analyzer::kNoInput;
      return census_.members(plan.path)[is_table ? read(plan.position, position).as<int32_t>() : 0];
    }
    vm::Class& klass = class_of(plan.klass);
    if (plan.kind == Made::Array) {
      vm::Array* const array = vm::allocate_array(thread_, klass, static_cast<int32_t>(plan.parts.size()));
      for (size_t i = 0; i < plan.parts.size(); ++i) {
        const Slot element = make(plan.parts[i], position);
        vm::store_value(klass.element_type, array->data<std::byte>() + (i << klass.element_shift), element);
      }
      return array;
    }
    Object* const object = vm::allocate_object(thread_, klass);
    for (size_t i = 0; i < plan.parts.size(); ++i) {
      const vm::Field& field = field_of(plan.fields[i]);
      const Slot value = make(plan.parts[i], position);
      vm::store_value(field.type, field.address(object), value);
    }
    return object;
  }

  vm::Thread& thread_;
  const analyzer::Layout& layout_;
  Census& census_;
  const std::span<const Column> columns_;
};

}  // namespace

void make_objects(vm::Thread& thread, const analyzer::Layout& layout, const analyzer::Output& output, Census& census,
                  std::span<const Column> columns) {
  Maker maker(thread, layout, census, columns);
  const analyzer::Path& path = layout.paths[output.path];
  const bool is_field = path.step == analyzer::Path::Step::Field;
  const size_t stride = is_field ? 1 : census.stride(path.parent);
  const Census::Members holders = census.members(path.parent);
  const std::span<const int32_t> which = columns[output.which]->elements<int32_t>();
  for (size_t position = 0; position < which.size(); ++position) {
    if (which[position] == 0) continue;
    Object* const made = maker.make(output.stores[which[position] - 1], position).as<Object*>();
    Object* const holder = holders[position / stride];
    vm::store_reference(is_field ? holder->at<Object*>(field_of(path.field).offset)
                                 : static_cast<vm::Array*>(holder)->data<Object*>()[position % stride],
                        made);
  }
}

}  // namespace craton::offload
