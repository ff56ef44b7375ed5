// The instructions that name a class, a member or a constant.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/flatten/translator.hpp"

namespace craton::analyzer::flat {

using classfile::ReferenceKind;
using ir::Op;

Value Translator::translate(const ir::Inst& inst, Values operands) {
  const auto call_as = [&](ReferenceKind kind) { return call_named(top_->method, inst.pool_index(), kind, operands); };
  switch (inst.op) {
    case Op::Caught: return {};
    case Op::InvokeVirtual: return call_as(ReferenceKind::InvokeVirtual);
    case Op::InvokeSpecial: return call_as(ReferenceKind::InvokeSpecial);
    case Op::InvokeStatic: return call_as(ReferenceKind::InvokeStatic);
    case Op::InvokeInterface: return call_as(ReferenceKind::InvokeInterface);
    case Op::InvokeDynamic: return make_lambda(inst.pool_index(), operands);
    case Op::LoadConstant: break;
    default: return Inliner::translate(inst, operands);
  }
  const classfile::Tag tag = file().pool.tag(inst.pool_index());
  if (tag == classfile::Tag::Class) return class_object(link_class(inst));
  if (tag != classfile::Tag::String) {
    code_.abandon(Reason::Invoke, "it loads a constant that a bootstrap method makes", "load it before the loop");
  }
  return Value::of({Referent::Kind::Opaque});
}

ClassId Translator::link_class(const ir::Inst& inst) {
  const std::string_view name = file().pool.class_name(inst.pool_index());
  const ClassId klass = world_.resolve_class(top_->method, inst.pool_index());
  if (klass == ClassId::None) members_.abandon_unlinked(name);
  if (inst.op != Op::New) return klass;
  const classfile::ClassFile* made = world_.file_of(klass);
  if (made == nullptr || (made->access & (classfile::kAbstract | classfile::kInterface)) != 0) {
    members_.abandon_unlinked(name);
  }
  members_.require_initialized(klass);
  return klass;
}

Field Translator::link_field(const ir::Inst& inst) {
  const bool is_static = inst.op == Op::GetStatic || inst.op == Op::PutStatic;
  const bool writes = inst.op == Op::PutStatic || inst.op == Op::PutField;
  const classfile::MemberRef named = file().pool.member(inst.pool_index());
  const auto name = [&] { return classfile::qualified_name(named.class_name, named.name); };
  const std::optional<Field> field = world_.resolve_field(top_->method, inst.pool_index());
  if (!field || field->is(classfile::kStatic) != is_static) members_.abandon_unlinked(name());
  if (writes && field->is(classfile::kFinal) &&
      (field->holder != top_->method.holder || top_->method.info->name != (is_static ? "<clinit>" : "<init>"))) {
    members_.abandon_unlinked(name());
  }
  if (field->is(classfile::kVolatile) && (is_static || may_be_shared(value_of(inst.operands[0])))) {
    code_.abandon(Reason::FieldAccess, "it uses the volatile field " + name(), "copy it to a local before the loop");
  }
  if (is_static) members_.require_initialized(field->holder);
  return *field;
}

Field Translator::field_named(ClassId klass, std::string_view name) {
  const std::vector<Field>& fields = heap_.fields_of(klass);
  const auto found = std::ranges::find(fields, name, [](const Field& each) { return each.info->name; });
  if (found == fields.end()) members_.abandon_unlinked(fmt::format("{}.{}", world_.file_of(klass)->name, name));
  return *found;
}

}  // namespace craton::analyzer::flat
