#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/kernel/kernel_plan.hpp"
#include "ir/core/constant.hpp"

namespace craton::ptx {

// A register, a constant, a label or a parameter; or the memory that one of them points to.
struct Operand {
  std::string name;
  ir::Type type = ir::Type::Void;
  std::optional<ir::Bits> constant = {};
  std::optional<int64_t> offset = {};  // Present for memory.

  Operand at(int64_t bytes) const { return {name, type, std::nullopt, bytes}; }
};

Operand literal(ir::Type type, ir::Bits bits);
inline Operand int_literal(int32_t value) { return literal(ir::Type::Int, value); }

// An opcode with the suffix for a type: "add" and Long give "add.s64".
std::string typed(std::string_view opcode, ir::Type type);        // .s32 .s64 .f32 .f64 .pred
std::string bitwise(std::string_view opcode, ir::Type type);      // .b32 .b64
std::string as_unsigned(std::string_view opcode, ir::Type type);  // .u32 .u64

int width_of(ir::Type type);  // In bits.

struct Instruction {
  std::string opcode;  // Empty for a label, which is then its one source.
  std::vector<Operand> results = {};
  std::vector<Operand> sources = {};
  std::optional<Operand> guard = {};
  bool guard_holds = true;  // The value of the guard at which the instruction runs.
  const analyzer::SourceLine* line = nullptr;

  bool is_label() const { return opcode.empty(); }
  bool is_branch() const { return opcode == "bra"; }
};

// Collects the instructions of one entry. Registers are virtual and plentiful: ptxas allocates the real ones.
class Assembler {
 public:
  Operand fresh(ir::Type type);
  std::string fresh_label(std::string_view stem);

  // What follows comes from this line, which must outlive the assembler. With null, it goes with the code before it.
  void locate(const analyzer::SourceLine* line) { line_ = line; }
  void add(Instruction instruction);

  // An instruction with no effect but its result, which goes to a fresh register. It is dropped if nothing uses that.
  Operand compute(ir::Type type, std::string opcode, std::vector<Operand> sources);
  void assign(const Operand& result, std::string opcode, std::vector<Operand> sources);
  void move(const Operand& result, const Operand& source);
  // A fresh register with the same value, which may be assigned to.
  Operand copy(const Operand& source);
  void perform(std::string opcode, std::vector<Operand> sources = {});
  Operand special(std::string_view name, char axis);  // Such as %tid.x.

  std::array<Operand, 2> split(const Operand& wide);  // The low half first.
  Operand join(const Operand& low, const Operand& high);

  void label(const std::string& name);
  void jump(const std::string& label);
  void jump_if(const Operand& predicate, const std::string& label, bool holds = true);

  struct Text {
    std::string files;  // Directives for the module.
    std::string body;   // The declarations and the tidied code.
  };
  Text finish();

 private:
  std::vector<Instruction> code_;
  std::array<uint32_t, 5> registers_ = {};
  uint32_t labels_ = 0;
  const analyzer::SourceLine* line_ = nullptr;
};

}  // namespace craton::ptx
