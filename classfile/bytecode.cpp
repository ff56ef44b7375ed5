#include "classfile/bytecode.hpp"

#include <fmt/core.h>

#include <array>
#include <iterator>

namespace craton::classfile {
namespace {

constexpr size_t kOpcodeCount = std::size(kOpcodes);

constexpr int number(Opcode opcode) { return static_cast<int>(opcode); }
int32_t read_i32(const uint8_t* at) { return static_cast<int32_t>(read_u32(at)); }
int16_t read_i16(const uint8_t* at) { return static_cast<int16_t>(read_u16(at)); }

// What an opcode's byte alone says about its instruction.
struct Spelling {
  Opcode opcode;
  Operands operands;
  uint8_t length;  // The least, for a switch or a wide instruction.
  uint8_t index = 0;
  int8_t value = 0;
};

constexpr uint8_t least_length(Operands operands) {
  switch (operands) {
    case Operands::None:
    case Operands::Switch: return 1;
    case Operands::Byte:
    case Operands::Local:
    case Operands::Pool8: return 2;
    case Operands::Short:
    case Operands::Increment:
    case Operands::Pool:
    case Operands::Branch: return 3;
    case Operands::PoolDimensions:
    case Operands::Wide: return 4;
    case Operands::PoolCall:
    case Operands::WideBranch: return 5;
  }
  return 1;
}

constexpr std::array<Spelling, kOpcodeCount> kSpellings = [] {
  std::array<Spelling, kOpcodeCount> table{};
  for (size_t i = 0; i < kOpcodeCount; ++i) {
    table[i] = {static_cast<Opcode>(i), kOpcodes[i].operands, least_length(kOpcodes[i].operands)};
  }
  for (int8_t value = -1; value <= 5; ++value) {
    table[number(Opcode::Iconst0) + value] = {Opcode::Sipush, Operands::None, 1, 0, value};
  }
  for (int type = 0; type < 5; ++type) {
    const auto load = static_cast<Opcode>(number(Opcode::Iload) + type);
    const auto store = static_cast<Opcode>(number(Opcode::Istore) + type);
    for (uint8_t local = 0; local < 4; ++local) {
      table[number(Opcode::Iload0) + 4 * type + local] = {load, Operands::None, 1, local};
      table[number(Opcode::Istore0) + 4 * type + local] = {store, Operands::None, 1, local};
    }
  }
  table[number(Opcode::Bipush)].opcode = Opcode::Sipush;
  table[number(Opcode::LdcW)].opcode = Opcode::Ldc;
  table[number(Opcode::GotoW)].opcode = Opcode::Goto;
  table[number(Opcode::JsrW)].opcode = Opcode::Jsr;
  return table;
}();

// A switch's operands: the default, then either the lowest and highest keys or a count, then the cases.
class SwitchTable {
 public:
  SwitchTable(Bytes code, uint32_t bci)
      : code_(code.data()), bci_(bci), start_((bci + 4) & ~3U), dense_(code[bci] == number(Opcode::Tableswitch)) {}

  uint32_t header_end() const { return start_ + (dense_ ? 12 : 8); }
  int64_t count() const { return dense_ ? int64_t{word(2)} - word(1) + 1 : word(1); }
  bool count_is_legal() const { return count() >= (dense_ ? 1 : 0); }
  int64_t end() const { return header_end() + count() * (dense_ ? 4 : 8); }
  uint32_t default_target() const { return bci_ + word(0); }
  SwitchCase operator[](int32_t i) const {
    return dense_ ? SwitchCase{word(1) + i, bci_ + word(3 + i)} : SwitchCase{word(2 + 2 * i), bci_ + word(3 + 2 * i)};
  }

 private:
  int32_t word(int32_t i) const { return read_i32(code_ + start_ + 4 * i); }

  const uint8_t* code_;
  uint32_t bci_;
  uint32_t start_;
  bool dense_;
};

// The bci after the instruction at `bci`, if that is a whole and known one.
Result<uint32_t> measure(Bytes code, uint32_t bci) {
  if (code[bci] >= kOpcodeCount) return Error{fmt::format("Unknown opcode {} at offset {}", code[bci], bci)};
  const Spelling& spelling = kSpellings[code[bci]];
  const auto size = static_cast<int64_t>(code.size());
  int64_t end = bci + spelling.length;
  if (spelling.operands == Operands::Switch) {
    const SwitchTable table(code, bci);
    end = table.header_end();
    if (end <= size) {
      if (!table.count_is_legal()) return Error{fmt::format("Illegal number of switch cases at offset {}", bci)};
      end = table.end();
    }
  } else if (spelling.operands == Operands::Wide && end <= size) {
    const uint8_t widened = code[bci + 1];
    if (widened == number(Opcode::Iinc)) {
      end += 2;
    } else if (widened >= kOpcodeCount || kOpcodes[widened].operands != Operands::Local) {
      return Error{fmt::format("Opcode {} cannot follow wide at offset {}", widened, bci)};
    }
  }
  if (end > size) return Error{fmt::format("The code ends inside {} at offset {}", kOpcodes[code[bci]].mnemonic, bci)};
  return static_cast<uint32_t>(end);
}

Result<void> check_targets(Bytes code, uint32_t bci, const std::vector<bool>& starts) {
  auto check = [&](uint32_t target) -> Result<void> {
    if (target < starts.size() && starts[target]) return {};
    return Error{fmt::format("Branch at offset {} to {}, where no instruction starts", bci, static_cast<int>(target))};
  };
  const Instruction instruction = decode(code, bci);
  CRATON_TRY(check(instruction.target));
  if (info(instruction.opcode).flow != Flow::Switch) return {};
  const SwitchTable table(code, bci);
  for (int32_t i = 0; i < table.count(); ++i) {
    if (i > 0 && table[i].key <= table[i - 1].key) return Error{fmt::format("Unsorted switch keys at offset {}", bci)};
    CRATON_TRY(check(table[i].target));
  }
  return {};
}

}  // namespace

Instruction decode(Bytes code, uint32_t bci) {
  const Spelling& spelling = kSpellings[code[bci]];
  const uint8_t* operand = &code[bci] + 1;
  Instruction out{spelling.opcode, spelling.index, bci, bci + spelling.length, spelling.value};
  switch (spelling.operands) {
    case Operands::None: break;
    case Operands::Byte: out.value = static_cast<int8_t>(operand[0]); break;
    case Operands::Short: out.value = read_i16(operand); break;
    case Operands::Increment: out.value = static_cast<int8_t>(operand[1]); [[fallthrough]];
    case Operands::Local:
    case Operands::Pool8: out.index = operand[0]; break;
    case Operands::PoolCall:
    case Operands::PoolDimensions: out.value = operand[2]; [[fallthrough]];
    case Operands::Pool: out.index = read_u16(operand); break;
    case Operands::Branch: out.target = static_cast<int32_t>(bci + read_i16(operand)); break;
    case Operands::WideBranch: out.target = static_cast<int32_t>(bci + read_u32(operand)); break;
    case Operands::Switch: {
      const SwitchTable table(code, bci);
      out.target = static_cast<int32_t>(table.default_target());
      out.next = static_cast<uint32_t>(table.end());
      break;
    }
    case Operands::Wide:
      out.opcode = static_cast<Opcode>(operand[0]);
      out.index = read_u16(operand + 1);
      if (out.opcode == Opcode::Iinc) {
        out.value = read_i16(operand + 3);
        out.next += 2;
      }
      break;
  }
  return out;
}

std::vector<Instruction> decode_all(Bytes code) {
  std::vector<Instruction> instructions;
  for (uint32_t bci = 0; bci < code.size(); bci = instructions.back().next) instructions.push_back(decode(code, bci));
  return instructions;
}

bool jumps_back(Bytes code) {
  for (uint32_t bci = 0; bci < code.size();) {
    const Instruction in = decode(code, bci);
    const Flow flow = info(in.opcode).flow;
    const bool jumps = flow == Flow::Branch || flow == Flow::Goto || flow == Flow::Switch;
    if (jumps && static_cast<uint32_t>(in.target) <= bci) return true;
    bci = in.next;
  }
  return false;
}

Result<void> check_instructions(Bytes code) {
  std::vector<bool> starts(code.size());
  std::vector<uint32_t> branches;
  for (uint32_t bci = 0; bci < code.size();) {
    const Result<uint32_t> next = measure(code, bci);
    if (!next) return next.error();
    starts[bci] = true;
    const Flow flow = kOpcodes[code[bci]].flow;
    if (flow != Flow::Next && flow != Flow::Leave) branches.push_back(bci);
    bci = *next;
  }
  for (const uint32_t bci : branches) CRATON_TRY(check_targets(code, bci, starts));
  return {};
}

std::vector<SwitchCase> switch_cases(Bytes code, const Instruction& instruction) {
  const SwitchTable table(code, instruction.bci);
  std::vector<SwitchCase> cases;
  cases.reserve(table.count());
  for (int32_t i = 0; i < table.count(); ++i) cases.push_back(table[i]);
  return cases;
}

std::vector<uint32_t> jump_targets(Bytes code, const Instruction& instruction) {
  const Flow flow = info(instruction.opcode).flow;
  if (flow == Flow::Next || flow == Flow::Leave) return {};
  std::vector<uint32_t> targets = {static_cast<uint32_t>(instruction.target)};
  if (flow != Flow::Switch) return targets;
  for (const SwitchCase& each : switch_cases(code, instruction)) targets.push_back(each.target);
  return targets;
}

StackEffect stack_effect(const Instruction& instruction, const ConstantPool& pool) {
  const Opcode opcode = instruction.opcode;
  if (info(opcode).pops >= 0) return {info(opcode).pops, info(opcode).pushes};
  if (opcode == Opcode::Multianewarray) return {instruction.value, 1};

  const std::string_view descriptor = pool.name_and_type(pool.second(instruction.index)).descriptor;
  if (descriptor[0] == '(') {
    const CallShape shape = call_shape(descriptor);
    const bool receiver = opcode != Opcode::Invokestatic && opcode != Opcode::Invokedynamic;
    return {shape.parameter_slots + (receiver ? 1 : 0), slot_count(shape.result)};
  }
  const int value = slot_count(type_of(descriptor));
  const int receiver = opcode == Opcode::Getfield || opcode == Opcode::Putfield ? 1 : 0;
  const bool reads = opcode == Opcode::Getfield || opcode == Opcode::Getstatic;
  return reads ? StackEffect{receiver, value} : StackEffect{receiver + value, 0};
}

}  // namespace craton::classfile
