#include "cpu-jit/methods/heap_access.hpp"
#include "cpu-jit/methods/layout.hpp"
#include "cpu-jit/methods/scope.hpp"
#include "vm/heap/dead_stack.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/resolution.hpp"

namespace craton::jit {

using classfile::Opcode;
using ir::Op;
using ir::Type;

std::vector<Ref> Scope::operands_of(const ir::Inst& inst) const {
  std::vector<Ref> operands;
  operands.reserve(inst.operands.size());
  for (const ir::ValueId id : inst.operands) operands.push_back(id != ir::kNoValue ? values_[id] : nullptr);
  return operands;
}

Ref Scope::lower(const ir::Inst& inst) {
  const std::vector<Ref> in = operands_of(inst);
  switch (inst.op) {
    case Op::Const: return unit_.constant(inst.type, inst.immediate);
    case Op::Param: return parameters_[inst.immediate];
    case Op::Length: return measure(inst.operands[0]);
    case Op::Load: {
      const Ref value = read_element(unit_, inst.element(), in[0], in[1]);
      if (predicates_ != nullptr)
        predicates_->loaded(value, inst.element(), in[0], in[1], is_typed_before_loop(inst.operands[0]));
      return value;
    }
    case Op::Store: write_element(unit_, inst.element(), in[0], in[1], in[2]); return nullptr;
    case Op::CheckNull: unit_.require_non_null(in[0]); return nullptr;
    case Op::CheckBounds: check_range(in[0], in[1]); return nullptr;
    case Op::CheckZero:
      if (in[0]->constant.value_or(0) == 0)
        unit_.guard(out_.value("icmp ne {} {}, 0", type_name(in[0]->type), in[0]->text));
      return nullptr;
    case Op::NewArray: return allocate_array(unit_, *code_.insn_for(inst.bci).constant.as<vm::Class*>(), in[0]);
    case Op::Bytecode: return lower_bytecode(inst);
    case Op::Caught: {
      const std::string place = unit_.offset("%thread", layout::kException);
      const std::string exception = unit_.load("ptr", place, "exception");
      unit_.store("ptr", "null", place, "exception");
      out_.line("call void {}() nounwind memory(inaccessiblemem: readwrite)",
                address_of(&vm::clear_dead_stack_if_exhausted));
      return unit_.make({.type = Type::Ref, .text = exception, .is_non_null = true});
    }
    default: return lower_arithmetic(inst, in);
  }
}

Ref Scope::lower_arithmetic(const ir::Inst& inst, std::span<const Ref> in) {
  const ir::Operation operation{inst.op, inst.type, in[0]->type, inst.immediate};
  const Ref result = unit_.compute(operation, in);
  if (predicates_ != nullptr) predicates_->computed(result, operation, in);
  return result;
}

void Scope::check_range(Ref index, Ref length) {
  if (predicates_ != nullptr) return predicates_->check_range(index, length);
  check_index(unit_, index, length);
}

// For the instructions that check their own operands.
void Scope::check_element(const ir::Inst& inst) {
  const Ref array = values_[inst.operands[0]];
  unit_.require_non_null(array);
  check_range(values_[inst.operands[1]], measure(inst.operands[0]));
}

Ref Scope::measure(ir::ValueId array) {
  const Ref length = unit_.length_of(values_[array]);
  if (predicates_ != nullptr) predicates_->measured(length, values_[array], is_typed_before_loop(array));
  return length;
}

// Whether the type that the verifier gave it owes nothing to a cast or a dispatch in the predicated loop.
bool Scope::is_typed_before_loop(ir::ValueId value) const {
  if (predicated_loop_ == ir::kNoBlock) return false;
  const ir::Inst& inst = fn_[value];
  if (!body_.loops.at(predicated_loop_).blocks.contains(inst.block)) return true;
  if (inst.op == Op::Load) return is_typed_before_loop(inst.operands[0]);
  if (inst.op != Op::Bytecode) return false;
  const Opcode opcode = classfile::decode(method_.info->code->bytecode, inst.bci).opcode;
  return opcode == Opcode::Getfield || opcode == Opcode::Getstatic;
}

Ref Scope::lower_bytecode(const ir::Inst& inst) {
  const classfile::Instruction at = classfile::decode(method_.info->code->bytecode, inst.bci);
  const std::vector<Ref> in = operands_of(inst);
  switch (at.opcode) {
    case Opcode::Aastore:
      check_element(inst);
      store_reference_element(unit_, in[0], in[1], in[2]);
      return nullptr;
    case Opcode::Bastore:
      check_element(inst);
      store_byte_or_boolean(unit_, in[0], in[1], in[2]);
      return nullptr;
    case Opcode::Monitorenter: lock(unit_, in[0], site_here(), state_during()); return nullptr;
    case Opcode::Monitorexit: unlock(unit_, in[0]); return nullptr;
    default: break;
  }
  if (at.opcode == Opcode::Invokespecial && vm::is_object_constructor(method_.holder->pool().member(at.index)))
    return nullptr;

  const vm::Insn& insn = code_.insn_for(inst.bci);
  if (op_of(insn) != vm::Op::Link) return lower_linked(at, insn, in, inst.type);
  if (at.opcode != Opcode::Checkcast && at.opcode != Opcode::Instanceof) {
    unit_.deoptimize();
    return nullptr;
  }
  // It has seen nothing but null.
  const Ref null = unit_.constant(Type::Ref, 0);
  const Ref operands[] = {in[0], null};
  unit_.guard(
      unit_.compute({Op::Compare, Type::Bool, Type::Ref, static_cast<int64_t>(ir::Condition::Eq)}, operands)->text);
  return at.opcode == Opcode::Checkcast ? null : unit_.constant(Type::Int, 0);
}

Ref Scope::lower_linked(const classfile::Instruction& at, const vm::Insn& insn, std::span<const Ref> in, Type type) {
  auto* const klass = insn.constant.as<vm::Class*>();
  const auto field = [&]() -> const vm::Field& { return *vm::resolved_field(*method_.holder, at.index); };
  switch (at.opcode) {
    case Opcode::Ldc:
    case Opcode::Ldc2W: return unit_.constant(type, ir::truncated(type, insn.constant.bits));
    case Opcode::Getstatic:
    case Opcode::Getfield: {
      const Ref object = in.empty() ? nullptr : in[0];
      const Ref value = read_field(unit_, object, field());
      if (predicates_ != nullptr)
        predicates_->read(value, field(), object, object != nullptr && is_typed_before_loop(fn_[current_].operands[0]));
      return value;
    }
    case Opcode::Putstatic: write_field(unit_, nullptr, field(), in[0]); return nullptr;
    case Opcode::Putfield: write_field(unit_, in[0], field(), in[1]); return nullptr;
    case Opcode::New: return lower_new(*klass);
    case Opcode::Anewarray: return allocate_array(unit_, *klass, in[0]);
    case Opcode::Multianewarray: return allocate_multi_array(unit_, *klass, in);
    case Opcode::Checkcast: {
      const Ref passes = test_instance(unit_, in[0], *klass, true);
      if (passes->constant == 0) {
        unit_.deoptimize();
        return nullptr;
      }
      if (!passes->constant) unit_.guard(passes->text);
      return narrowed(unit_, in[0], *klass, false);
    }
    case Opcode::Instanceof: {
      const Ref operands[] = {test_instance(unit_, in[0], *klass, false), unit_.constant(Type::Int, 1),
                              unit_.constant(Type::Int, 0)};
      return unit_.compute({Op::Select, Type::Int, Type::Bool}, operands);
    }
    default: return lower_call(at, insn, op_of(insn), in);
  }
}

Ref Scope::lower_new(vm::Class& klass) {
  // An exit would allocate again, and the first object would be finalised without ever having been constructed.
  if (klass.has_finalizer) {
    unit_.deoptimize();
    return nullptr;
  }
  std::string origin;
  for (const vm::CallSite* site = &site_here(); site != nullptr; site = site->inlined_at) {
    origin += fmt::format("{}@{} ", static_cast<const void*>(site->method), site->bci);
  }
  constexpr uint32_t kLargestVirtual = 256;
  const bool may_be_virtual = unit_.strategy.virtualizes && klass.instance_size <= kLargestVirtual &&
                              klass.strength == vm::ReferenceStrength::Strong &&
                              !unit_.strategy.escaping.contains(origin);
  return may_be_virtual ? unit_.new_virtual(klass, std::move(origin)) : allocate_object(unit_, klass);
}

}  // namespace craton::jit
