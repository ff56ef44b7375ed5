#include "ptx-emitter/assembler.hpp"

#include <fmt/core.h>

#include "ptx-emitter/peephole.hpp"

namespace craton::ptx {
namespace {

using ir::Type;

struct RegisterClass {
  std::string_view prefix;
  std::string_view declared;  // Untyped, so that a float's sign can be changed with no move.
  std::string_view suffix;
};

// In the order of ir::Type, from Bool.
constexpr std::array<RegisterClass, 5> kClasses = {
    {{"%p", "pred", "pred"}, {"%r", "b32", "s32"}, {"%rd", "b64", "s64"}, {"%f", "b32", "f32"}, {"%fd", "b64", "f64"}}};

size_t class_of(Type type) { return static_cast<size_t>(type) - static_cast<size_t>(Type::Bool); }

std::string spell(const Operand& operand) {
  if (!operand.offset) return operand.name;
  return *operand.offset == 0 ? fmt::format("[{}]", operand.name)
                              : fmt::format("[{}+{}]", operand.name, *operand.offset);
}

// A move between one 64-bit register and two halves writes the halves as a vector.
std::string spell(const std::vector<Operand>& operands, bool is_move) {
  std::string text;
  for (const Operand& operand : operands) text += (text.empty() ? "" : ", ") + spell(operand);
  return is_move && operands.size() == 2 ? "{" + text + "}" : text;
}

std::string spell(const Instruction& instruction) {
  if (instruction.is_label()) return instruction.sources[0].name + ":\n";
  std::string line = "  ";
  if (instruction.guard) line += fmt::format("@{}{} ", instruction.guard_holds ? "" : "!", instruction.guard->name);
  line += instruction.opcode;
  const bool is_move = instruction.opcode.starts_with("mov.");
  if (!instruction.results.empty()) line += " " + spell(instruction.results, is_move) + ",";
  if (!instruction.sources.empty()) line += " " + spell(instruction.sources, is_move);
  return line + ";\n";
}

}  // namespace

Operand literal(Type type, ir::Bits bits) {
  if (type == Type::Float) return {fmt::format("0f{:08X}", static_cast<uint32_t>(bits)), type, bits};
  if (type == Type::Double) return {fmt::format("0d{:016X}", static_cast<uint64_t>(bits)), type, bits};
  if (type == Type::Int && bits == INT32_MIN) return {"0x80000000", type, bits};
  if (bits == INT64_MIN) return {"0x8000000000000000", type, bits};
  return {std::to_string(bits), type, bits};
}

int width_of(Type type) { return ir::is_wide(type) ? 64 : 32; }

std::string typed(std::string_view opcode, Type type) {
  return fmt::format("{}.{}", opcode, kClasses[class_of(type)].suffix);
}
std::string bitwise(std::string_view opcode, Type type) { return fmt::format("{}.b{}", opcode, width_of(type)); }
std::string as_unsigned(std::string_view opcode, Type type) { return fmt::format("{}.u{}", opcode, width_of(type)); }

Operand Assembler::fresh(Type type) {
  return {fmt::format("{}{}", kClasses[class_of(type)].prefix, registers_[class_of(type)]++), type};
}

std::string Assembler::fresh_label(std::string_view stem) { return fmt::format("${}{}", stem, labels_++); }

Operand Assembler::compute(Type type, std::string opcode, std::vector<Operand> sources) {
  Operand result = fresh(type);
  assign(result, std::move(opcode), std::move(sources));
  return result;
}

void Assembler::assign(const Operand& result, std::string opcode, std::vector<Operand> sources) {
  code_.push_back({std::move(opcode), {result}, std::move(sources)});
}

void Assembler::move(const Operand& result, const Operand& source) {
  if (result.name != source.name) assign(result, typed("mov", result.type), {source});
}

Operand Assembler::copy(const Operand& source) { return compute(source.type, typed("mov", source.type), {source}); }

void Assembler::perform(std::string opcode, std::vector<Operand> sources) {
  code_.push_back({std::move(opcode), {}, std::move(sources)});
}

std::array<Operand, 2> Assembler::split(const Operand& wide) {
  std::array<Operand, 2> halves = {fresh(Type::Int), fresh(Type::Int)};
  code_.push_back({"mov.b64", {halves[0], halves[1]}, {wide}});
  return halves;
}

Operand Assembler::join(const Operand& low, const Operand& high) { return compute(Type::Long, "mov.b64", {low, high}); }

void Assembler::label(const std::string& name) { perform("", {{name}}); }

void Assembler::jump(const std::string& label) { perform("bra", {{label}}); }

void Assembler::jump_if(const Operand& predicate, const std::string& label, bool holds) {
  code_.push_back({"bra", {}, {{label}}, predicate, holds});
}

std::string Assembler::finish() {
  tidy(code_);
  std::string text;
  for (size_t i = 0; i < kClasses.size(); ++i) {
    if (registers_[i] == 0) continue;
    text += fmt::format("  .reg .{} {}<{}>;\n", kClasses[i].declared, kClasses[i].prefix, registers_[i]);
  }
  text += "\n";
  for (const Instruction& instruction : code_) text += spell(instruction);
  return text;
}

}  // namespace craton::ptx
