#include "analyzer/admit/lambda_probe.hpp"

#include <fmt/core.h>

#include "analyzer/explain/source.hpp"
#include "classfile/bytecode.hpp"

namespace craton::analyzer {
namespace {

using classfile::Opcode;
using classfile::ReferenceKind;
using classfile::Type;

// The probe is `static int probe(Object[] elements, int i, int end, int sum, captures...)`. If the lambda has a
// result it sums the indices, since a loop with no effect is rejected.
constexpr uint8_t kElements = 0;
constexpr uint8_t kIndex = 1;
constexpr uint8_t kEnd = 2;
constexpr uint8_t kSum = 3;
constexpr uint8_t kFirstCapture = kStreamParameters;
constexpr int kMostSlots = 250;

class Writer {
 public:
  template <typename... Operands>
  void emit(Opcode opcode, Operands... operands) {
    code.insert(code.end(), {static_cast<uint8_t>(opcode), static_cast<uint8_t>(operands)...});
  }

  void load(Type type, int slot) {
    constexpr std::string_view kByOpcode = "IJFDL";
    const size_t offset = kByOpcode.find(static_cast<char>(type));
    emit(static_cast<Opcode>(static_cast<size_t>(Opcode::Iload) + (offset < kByOpcode.size() ? offset : 0)), slot);
  }

  void load_element(Type type) {
    if (type == Type::Reference) load(type, kElements);
    load(Type::Int, kIndex);
    if (type == Type::Reference) emit(Opcode::Aaload);
    if (type == Type::Long) emit(Opcode::I2l);
    if (type == Type::Float) emit(Opcode::I2f);
    if (type == Type::Double) emit(Opcode::I2d);
  }

  void call(const classfile::MethodHandleRef& target, int slots) {
    const int high = target.member_index >> 8;
    switch (target.kind) {
      case ReferenceKind::InvokeStatic: return emit(Opcode::Invokestatic, high, target.member_index);
      case ReferenceKind::InvokeSpecial: return emit(Opcode::Invokespecial, high, target.member_index);
      case ReferenceKind::InvokeInterface: return emit(Opcode::Invokeinterface, high, target.member_index, slots, 0);
      default: return emit(Opcode::Invokevirtual, high, target.member_index);
    }
  }

  std::vector<uint8_t> code;
};

}  // namespace

std::optional<Rejected> probe_lambda(const classfile::ClassFile& owner, const classfile::MethodHandleRef& target,
                                     std::string_view factory, const Hints& hints, const Surroundings& surroundings) {
  if (target.kind < ReferenceKind::InvokeVirtual || target.kind == ReferenceKind::NewInvokeSpecial) return std::nullopt;
  auto [parameters, result] = classfile::split_method_descriptor(owner.pool.member(target.member_index).descriptor);
  if (target.kind != ReferenceKind::InvokeStatic) parameters.insert(parameters.begin(), "Ljava/lang/Object;");
  const size_t captures = classfile::split_method_descriptor(factory).parameters.size();

  Writer out;
  out.load(Type::Int, kIndex);
  out.load(Type::Int, kEnd);
  const size_t exit_branch = out.code.size();
  out.emit(Opcode::IfIcmpge, 0, 0);
  std::string captured;
  int slots = 0;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Type type = classfile::type_of(parameters[i]);
    if (i < captures) {
      captured += parameters[i];
      out.load(type, kFirstCapture + slots);
    } else {
      out.load_element(type);
    }
    slots += slot_count(type);
  }
  if (slots > kMostSlots) return std::nullopt;
  out.call(target, slots);
  if (result != "V") {
    out.emit(slot_count(classfile::type_of(result)) == 2 ? Opcode::Pop2 : Opcode::Pop);
    out.load(Type::Int, kSum);
    out.load(Type::Int, kIndex);
    out.emit(Opcode::Iadd);
    out.emit(Opcode::Istore, kSum);
  }
  out.emit(Opcode::Iinc, kIndex, 1);
  const int back = -static_cast<int>(out.code.size());
  out.emit(Opcode::Goto, back >> 8, back);
  out.code[exit_branch + 1] = (out.code.size() - exit_branch) >> 8;
  out.code[exit_branch + 2] = out.code.size() - exit_branch;
  out.load(Type::Int, kSum);
  out.emit(Opcode::Ireturn);

  const std::string descriptor = fmt::format("([Ljava/lang/Object;III{})I", captured);
  const auto room = static_cast<uint16_t>(kFirstCapture + slots);
  const classfile::MethodInfo probe = {{classfile::kStatic, kProbeName, descriptor, {}},
                                       classfile::Code{room, room, out.code, {}, {}}};
  MethodAnnotations annotations;
  annotations.hints = hints;
  annotations.hints.automatic = true;
  const std::optional<Verdict> verdict = judge(owner, probe, annotations, surroundings);
  const auto* rejected = verdict ? std::get_if<Rejected>(&*verdict) : nullptr;
  return rejected != nullptr ? std::optional(*rejected) : std::nullopt;
}

}  // namespace craton::analyzer
