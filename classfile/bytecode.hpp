#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "classfile/constant_pool.hpp"
#include "classfile/descriptor.hpp"
#include "support/result.hpp"

namespace craton::classfile {

enum class Opcode : uint8_t {
#define X(name, ...) name,
#include "classfile/opcodes.def"
#undef X
};

// What follows the opcode's byte.
enum class Operands : uint8_t {
  None,
  Byte,
  Short,
  Local,
  Increment,
  Pool8,
  Pool,
  PoolCall,
  PoolDimensions,
  Branch,
  WideBranch,
  Switch,
  Wide,
};

// Where control goes afterwards. Leave is a return, a throw or a ret.
enum class Flow : uint8_t { Next, Branch, Goto, Subroutine, Switch, Leave };

struct OpcodeInfo {
  std::string_view mnemonic;
  Operands operands;
  int8_t pops;
  int8_t pushes;
  Flow flow;
};

inline constexpr OpcodeInfo kOpcodes[] = {
#define X(name, mnemonic, operands, pops, pushes, flow) {mnemonic, Operands::operands, pops, pushes, Flow::flow},
#include "classfile/opcodes.def"
#undef X
};

constexpr const OpcodeInfo& info(Opcode opcode) { return kOpcodes[static_cast<size_t>(opcode)]; }

// Whether `opcode` is one of those from `first` to `last`.
constexpr bool within(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }
// One that names its method, as invokedynamic does not.
constexpr bool is_invocation(Opcode opcode) { return within(opcode, Opcode::Invokevirtual, Opcode::Invokeinterface); }
// To a local variable, once it has been decoded.
constexpr bool is_store(Opcode opcode) { return within(opcode, Opcode::Istore, Opcode::Astore); }
constexpr bool falls_through(Opcode opcode) {
  return info(opcode).flow == Flow::Next || info(opcode).flow == Flow::Branch;
}

// A decoded instruction, in one spelling: iload_2 and wide iload are Iload, iconst_3 and bipush are Sipush, ldc_w is
// Ldc, goto_w is Goto and jsr_w is Jsr.
struct Instruction {
  Opcode opcode = Opcode::Nop;
  uint16_t index = 0;  // A local variable or a pool entry.
  uint32_t bci = 0;
  uint32_t next = 0;   // The bci after it.
  int32_t value = 0;   // A constant, an increment, newarray's type code, dimensions, or invokeinterface's count.
  int32_t target = 0;  // The bci that it branches to; a switch's default.
};

// `code` must have passed check_instructions, and an instruction must start at `bci`.
Instruction decode(Bytes code, uint32_t bci);
std::vector<Instruction> decode_all(Bytes code);
// Whether some branch goes back, as one in every loop does.
bool jumps_back(Bytes code);

// Checks that `code` is a sequence of whole, known instructions whose branches all land on instructions.
Result<void> check_instructions(Bytes code);

struct SwitchCase {
  int32_t key;
  uint32_t target;
};

// The cases of a tableswitch or a lookupswitch, in ascending order of key.
std::vector<SwitchCase> switch_cases(Bytes code, const Instruction& instruction);

// Where an instruction can jump to. A switch's default comes before its cases.
std::vector<uint32_t> jump_targets(Bytes code, const Instruction& instruction);

struct StackEffect {
  int pops;
  int pushes;
};

// In slots. The instruction's pool entry must be of the right kind.
StackEffect stack_effect(const Instruction& instruction, const ConstantPool& pool);

// The element type for newarray's type code, which must be from 4 to 11.
constexpr Type newarray_type(int32_t code) { return static_cast<Type>("ZCFDBSIJ"[code - 4]); }

}  // namespace craton::classfile
