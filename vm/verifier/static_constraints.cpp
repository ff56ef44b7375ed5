#include <algorithm>

#include "classfile/byte_reader.hpp"
#include "classfile/names.hpp"
#include "vm/verifier/method.hpp"

namespace craton::vm::verifier {
namespace {

using classfile::Instruction;
using classfile::Opcode;
using classfile::Tag;

void check_entry(const Instruction& instruction, bool suitable) {
  if (!suitable) reject("Constant {} is not of a kind that this instruction takes", instruction.index);
}

void check_local(const Method& method, const Instruction& instruction) {
  const classfile::OpcodeInfo& opcode = info(instruction.opcode);
  const int slots = std::max({1, +opcode.pops, +opcode.pushes});
  if (instruction.index + slots > method.code.max_locals) reject("Local {} exceeds max_locals", instruction.index);
}

void check_constant(const Method& method, const Instruction& instruction) {
  const classfile::ConstantPool& pool = method.file.pool;
  const Tag tag = pool.tag(instruction.index);
  const bool wide = tag == Tag::Dynamic
                        ? slot_count(classfile::type_of(pool.dynamic(instruction.index).descriptor)) == 2
                        : tag == Tag::Long || tag == Tag::Double;
  const bool too_early = tag == Tag::Class && method.file.major_version < classfile::kJava5;
  check_entry(instruction, is_loadable(tag) && !too_early && wide == (instruction.opcode == Opcode::Ldc2W));
}

void check_field(const Method& method, const Instruction& instruction) {
  const classfile::ConstantPool& pool = method.file.pool;
  check_entry(instruction, pool.tag(instruction.index) == Tag::Fieldref);
  const bool of_instance = instruction.opcode == Opcode::Getfield || instruction.opcode == Opcode::Putfield;
  if (of_instance && pool.member(instruction.index).class_name.starts_with('[')) reject("An array has no fields");
}

bool can_call(Opcode opcode, Tag tag, uint16_t version) {
  if (opcode == Opcode::Invokedynamic) return tag == Tag::InvokeDynamic;
  if (opcode == Opcode::Invokeinterface) return tag == Tag::InterfaceMethodref;
  return tag == Tag::Methodref ||
         (tag == Tag::InterfaceMethodref && opcode != Opcode::Invokevirtual && version >= classfile::kJava8);
}

void check_call(const Method& method, const Instruction& instruction) {
  const classfile::ConstantPool& pool = method.file.pool;
  const Opcode opcode = instruction.opcode;
  check_entry(instruction, can_call(opcode, pool.tag(instruction.index), method.file.major_version));
  const auto [name, descriptor] = pool.name_and_type(pool.second(instruction.index));
  if (name[0] == '<' && (opcode != Opcode::Invokespecial || name != classfile::kConstructorName)) {
    reject("Illegal call to {}", name);
  }
  method.budget.spend(descriptor.size());
  // No method can be declared with so many, and CallShape could not count the most that a descriptor can spell.
  size_t slots = 0;
  classfile::for_each_parameter(descriptor,
                                [&](std::string_view type) { slots += slot_count(classfile::type_of(type)); });
  if (slots > classfile::kMaxParameterSlots)
    reject("The call has more than {} slots of arguments", classfile::kMaxParameterSlots);
  if (info(opcode).operands != classfile::Operands::PoolCall) return;
  const int count = opcode == Opcode::Invokeinterface ? 1 + static_cast<int>(slots) : 0;
  if (instruction.value != count) reject("The count operand is {}, not {}", instruction.value, count);
  if (method.code.bytecode[instruction.next - 1] != 0) reject("The last operand is not zero");
}

void check_class(const Method& method, const Instruction& instruction) {
  check_entry(instruction, method.file.pool.tag(instruction.index) == Tag::Class);
  const std::string_view name = method.file.pool.class_name(instruction.index);
  const auto dimensions = static_cast<int32_t>(name.find_first_not_of('['));
  if (instruction.opcode == Opcode::New && dimensions != 0) reject("{} is an array type", name);
  if (instruction.opcode == Opcode::Anewarray && dimensions == classfile::kMaxArrayDimensions) {
    reject("An array cannot have more than {} dimensions", dimensions);
  }
  if (instruction.opcode == Opcode::Multianewarray && (instruction.value == 0 || instruction.value > dimensions)) {
    reject("Cannot create {} dimensions of {}", instruction.value, name);
  }
}

void check_switch_padding(const Method& method, const Instruction& instruction) {
  if (method.file.major_version >= classfile::kJava7) return;
  for (uint32_t bci = instruction.bci + 1; bci % 4 != 0; ++bci) {
    if (method.code.bytecode[bci] != 0) reject("The padding is not zero");
  }
}

void check_operands(const Method& method, const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Ldc:
    case Opcode::Ldc2W: return check_constant(method, instruction);
    case Opcode::Iinc: return check_local(method, instruction);
    case Opcode::Getstatic:
    case Opcode::Putstatic:
    case Opcode::Getfield:
    case Opcode::Putfield: return check_field(method, instruction);
    case Opcode::Invokevirtual:
    case Opcode::Invokespecial:
    case Opcode::Invokestatic:
    case Opcode::Invokeinterface:
    case Opcode::Invokedynamic: return check_call(method, instruction);
    case Opcode::New:
    case Opcode::Anewarray:
    case Opcode::Multianewarray:
    case Opcode::Checkcast:
    case Opcode::Instanceof: return check_class(method, instruction);
    case Opcode::Tableswitch:
    case Opcode::Lookupswitch: return check_switch_padding(method, instruction);
    case Opcode::Newarray:
      if (instruction.value < 4 || instruction.value > 11) reject("Unknown element type {}", instruction.value);
      return;
    default:
      if (info(instruction.opcode).operands == classfile::Operands::Local) check_local(method, instruction);
  }
}

void check_handler(const Method& method, const classfile::ExceptionHandler& handler) {
  if (!method.starts[handler.start] || !method.starts[handler.end] || !method.starts[handler.handler]) {
    classfile::malformed("The exception handler at {} for {} to {} splits an instruction", handler.handler,
                         handler.start, handler.end);
  }
  const Slot caught = method.caught_by(handler);
  if (!method.types.is_assignable(caught, method.types.throwable())) {
    reject("The catch type {} is not a Throwable", method.types.describe(caught));
  }
}

}  // namespace

void check_static_constraints(Method& method) {
  if (const Result<void> whole = classfile::check_instructions(method.code.bytecode); !whole) {
    reject("{}", whole.error().message);
  }
  method.starts.assign(method.size() + 1, false);
  method.starts[method.size()] = true;
  for (uint32_t bci = 0; bci < method.size();) {
    method.starts[bci] = true;
    const Instruction instruction = method.decode(bci);
    method.at = bci;
    check_operands(method, instruction);
    bci = instruction.next;
  }
  method.at.reset();
  for (const classfile::ExceptionHandler& handler : method.code.handlers) check_handler(method, handler);
}

}  // namespace craton::vm::verifier
