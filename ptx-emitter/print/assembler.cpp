#include "ptx-emitter/print/assembler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "ptx-emitter/print/peephole.hpp"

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

std::string spell(std::span<const Operand> operands, bool as_vector) {
  std::string text;
  for (const Operand& operand : operands) text += (text.empty() ? "" : ", ") + spell(operand);
  return as_vector && operands.size() > 1 ? "{" + text + "}" : text;
}

// Several results are a vector. So are the halves that a move joins, and the values that one instruction stores.
std::string spell(const Instruction& instruction) {
  if (instruction.is_label()) return instruction.sources[0].name + ":\n";
  std::string line = "  ";
  if (instruction.guard) line += fmt::format("@{}{} ", instruction.guard_holds ? "" : "!", instruction.guard->name);
  line += instruction.opcode;
  if (!instruction.results.empty()) line += " " + spell(instruction.results, true) + ",";
  const std::span<const Operand> sources = instruction.sources;
  if (instruction.opcode.starts_with("st.")) {
    line += fmt::format(" {}, {}", spell(sources[0]), spell(sources.subspan(1), true));
  } else if (!sources.empty()) {
    line += " " + spell(sources, instruction.opcode.starts_with("mov."));
  }
  return line + ";\n";
}

// A string of C, in which no byte of a name can end the line or the string.
std::string string_literal(std::string_view name) {
  constexpr size_t kLongestName = 1000;
  std::string text;
  for (const unsigned char c : name.substr(0, kLongestName)) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
    text += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return '"' + text + '"';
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

void Assembler::add(Instruction instruction) {
  instruction.line = line_;
  code_.push_back(std::move(instruction));
}

Operand Assembler::special(std::string_view name, char axis) {
  return compute(Type::Int, "mov.u32", {{fmt::format("%{}.{}", name, axis)}});
}

Operand Assembler::compute(Type type, std::string opcode, std::vector<Operand> sources) {
  Operand result = fresh(type);
  assign(result, std::move(opcode), std::move(sources));
  return result;
}

void Assembler::assign(const Operand& result, std::string opcode, std::vector<Operand> sources) {
  add({std::move(opcode), {result}, std::move(sources)});
}

void Assembler::move(const Operand& result, const Operand& source) {
  if (result.name != source.name) assign(result, typed("mov", result.type), {source});
}

Operand Assembler::copy(const Operand& source) { return compute(source.type, typed("mov", source.type), {source}); }

void Assembler::perform(std::string opcode, std::vector<Operand> sources) {
  add({std::move(opcode), {}, std::move(sources)});
}

std::array<Operand, 2> Assembler::split(const Operand& wide) {
  std::array<Operand, 2> halves = {fresh(Type::Int), fresh(Type::Int)};
  add({"mov.b64", {halves[0], halves[1]}, {wide}});
  return halves;
}

Operand Assembler::join(const Operand& low, const Operand& high) { return compute(Type::Long, "mov.b64", {low, high}); }

void Assembler::label(const std::string& name) { perform("", {{name}}); }

void Assembler::jump(const std::string& label) { perform("bra", {{label}}); }

void Assembler::jump_if(const Operand& predicate, const std::string& label, bool holds) {
  add({"bra", {}, {{label}}, predicate, holds});
}

Assembler::Text Assembler::finish() {
  tidy(code_);
  Text text;
  for (size_t i = 0; i < kClasses.size(); ++i) {
    if (registers_[i] == 0) continue;
    text.body += fmt::format("  .reg .{} {}<{}>;\n", kClasses[i].declared, kClasses[i].prefix, registers_[i]);
  }
  text.body += "\n";
  std::vector<std::string_view> files;
  const analyzer::SourceLine* line = nullptr;
  for (const Instruction& instruction : code_) {
    if (instruction.line != nullptr && !instruction.is_label() && (line == nullptr || *instruction.line != *line)) {
      line = instruction.line;
      const size_t file = std::ranges::find(files, line->file) - files.begin();
      if (file == files.size()) {
        files.emplace_back(line->file);
        text.files += fmt::format(".file {} {}\n", file + 1, string_literal(line->file));
      }
      text.body += fmt::format("  .loc {} {} 0\n", file + 1, line->number);
    }
    text.body += spell(instruction);
  }
  return text;
}

}  // namespace craton::ptx
