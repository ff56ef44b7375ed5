// The instructions that the IR leaves opaque: those that name a class, a field or a constant.

#include <fmt/core.h>

#include "analyzer/flatten/translator.hpp"

namespace craton::analyzer::flat {

using classfile::Opcode;
using ir::Op;
using ir::Type;

Value Translator::translate_bytecode(const ir::Inst& inst, std::span<const Value> operands) {
  using enum Opcode;
  const classfile::Instruction in = classfile::decode(top_->method.info->code->bytecode, inst.bci);
  const classfile::ConstantPool& pool = file().pool;
  switch (in.opcode) {
    case Getstatic:
    case Putstatic:
    case Getfield:
    case Putfield: return access_field(in, operands);
    case Invokevirtual:
    case Invokespecial:
    case Invokestatic:
    case Invokeinterface: return translate_call(inst, in, operands);
    case Invokedynamic: return make_lambda(in.index, operands);
    case New: return instantiate(in.index);
    case Anewarray: {
      const std::string_view name = pool.class_name(in.index);
      return make_array(name[0] == '[' ? "[[" : "[L", world_.array_of(resolve_class(in.index)), operands);
    }
    case Multianewarray: return make_array(std::string(pool.class_name(in.index)), resolve_class(in.index), operands);
    case Aastore:
      code_.emit(Op::CheckBounds, Type::Void, {operands[1].id, objects_.length_of(operands[0]).id});
      objects_.put_element(origin(), operands[0], operands[1].id, ir::Element::Reference, operands[2]);
      return {};
    case Bastore:
      objects_.put_element(origin(), operands[0], operands[1].id, ir::Element::Byte, operands[2]);
      return {};
    case Instanceof: return objects_.is_instance(operands[0], resolve_class(in.index));
    case Checkcast: objects_.check_cast(operands[0], resolve_class(in.index)); return operands[0];
    case Monitorenter:
    case Monitorexit: code_.abandon(Reason::Monitor, "it has a synchronized block", "take the lock around the loop");
    default: break;
  }
  if (pool.tag(in.index) == classfile::Tag::Class) {
    resolve_class(in.index);
  } else if (pool.tag(in.index) != classfile::Tag::String) {
    code_.abandon(Reason::Invoke, "it loads a constant that a bootstrap method makes", "load it before the loop");
  }
  return Value::of({Referent::Kind::Opaque});
}

void Translator::abandon_unlinked(std::string_view name) {
  members_.layout.has_unlinked = true;
  code_.abandon(Reason::Unsupported, fmt::format("it uses {}, which cannot be linked", classfile::binary_name(name)),
                "put its class on the class path");
}

ClassId Translator::resolve_class(uint16_t index) {
  const ClassId klass = world_.resolve_class(top_->method.holder, index);
  if (klass == ClassId::None) abandon_unlinked(file().pool.class_name(index));
  return klass;
}

Value Translator::access_field(const classfile::Instruction& in, std::span<const Value> operands) {
  const bool is_static = in.opcode == Opcode::Getstatic || in.opcode == Opcode::Putstatic;
  const bool writes = in.opcode == Opcode::Putstatic || in.opcode == Opcode::Putfield;
  const classfile::MemberRef named = file().pool.member(in.index);
  const auto name = [&] { return fmt::format("{}.{}", classfile::binary_name(named.class_name), named.name); };
  const std::optional<Field> field = world_.resolve_field(top_->method.holder, in.index);
  if (!field || field->is(classfile::kStatic) != is_static) abandon_unlinked(name());
  if (writes && field->is(classfile::kFinal) &&
      (field->holder != top_->method.holder || top_->method.info->name != (is_static ? "<clinit>" : "<init>"))) {
    abandon_unlinked(name());
  }
  if (field->is(classfile::kVolatile)) {
    code_.abandon(Reason::FieldAccess, "it uses the volatile field " + name(), "copy it to a local before the loop");
  }
  if (is_static) members_.require_initialized(field->holder);
  const Value holder = is_static ? Value::of(Members::statics()) : operands[0];
  if (!writes) return objects_.get_field(holder, *field);
  objects_.put_field(origin(), holder, *field, operands.back());
  return {};
}

Value Translator::instantiate(uint16_t index) {
  const ClassId klass = resolve_class(index);
  const classfile::ClassFile* made = world_.file_of(klass);
  if (made == nullptr || (made->access & (classfile::kAbstract | classfile::kInterface)) != 0) {
    abandon_unlinked(file().pool.class_name(index));
  }
  members_.require_initialized(klass);
  return objects_.new_object(origin(), klass);
}

Value Translator::make_array(const std::string& descriptor, ClassId klass, std::span<const Value> lengths) {
  if (klass == ClassId::None) abandon_unlinked("an array class");
  return objects_.new_array(origin(), klass, descriptor, lengths);
}

}  // namespace craton::analyzer::flat
