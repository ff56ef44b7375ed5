// Branches, calls and the ends of threads.

#include "cuda-sim/isa/handler.hpp"

namespace craton::sim {
namespace {

const Instruction* branch(const Instruction& instruction, Thread&) { return &instruction + instruction.offset; }

const Instruction* indexed_branch(const Instruction& instruction, Thread& thread) {
  const std::vector<size_t>& targets = thread.function().branch_tables[instruction.offset];
  auto index = static_cast<uint32_t>(thread[instruction.slots[0]].defined_as("a branch"));
  if (index >= targets.size()) violate(CUDA_ERROR_INVALID_PC, "branch to entry {} of {}", index, targets.size());
  return &thread.function().code[targets[index]];
}

const Instruction* call(const Instruction& instruction, Thread& thread) {
  const std::vector<Function>& functions = thread.grid.launch.program->functions;
  uint64_t address = thread[instruction.slots[0]].defined_as("a call");
  uint64_t index = address - kFunctionWindow;
  if (index >= functions.size() || functions[index].is_kernel) {
    violate(CUDA_ERROR_INVALID_PC, "{:#x} is not the address of a function", address);
  }
  return thread.call(instruction, functions[index]);
}

const Instruction* fail_assertion(const Instruction&, Thread&) { violate(CUDA_ERROR_ASSERT, "an assertion failed"); }

void decode_bra(Decoder& decoder) {
  decoder.take("uni");
  size_t target = decoder.symbols.label(decoder.statement(), decoder.take_operand().name);
  decoder.instruction.offset = static_cast<int64_t>(target - decoder.symbols.function().code.size());
  decoder.instruction.run = branch;
}

void decode_brx(Decoder& decoder) {
  decoder.require("idx");
  decoder.take("uni");
  decoder.source(kU32);
  std::vector<std::vector<size_t>>& tables = decoder.symbols.function().branch_tables;
  decoder.instruction.offset = std::ssize(tables);
  tables.push_back(decoder.symbols.branch_table(decoder.statement(), decoder.take_operand().name));
  decoder.instruction.run = indexed_branch;
}

std::vector<size_t> take_parameter_list(Decoder& decoder) {
  std::vector<size_t> variables;
  if (!decoder.next_is(ptx::Operand::Kind::List)) return variables;
  for (const ptx::Operand& operand : decoder.take_operand().parts) {
    Symbol symbol = decoder.resolve(operand);
    if (symbol.space != Space::Local) decoder.refuse("only .param variables can be passed");
    variables.push_back(symbol.frame_index);
  }
  return variables;
}

void decode_callee(Decoder& decoder, const ptx::Operand& callee) {
  Symbol symbol = decoder.resolve(callee);
  if (symbol.kind == Symbol::Kind::Function) return decoder.push(symbol.slot);
  decoder.source(callee, kU64);
  decoder.take_operand();  // The prototype. The call itself checks the parameters.
  for (const ptx::Function& function : decoder.symbols.module().functions) {
    if (!function.is_kernel) decoder.symbols.resolve(decoder.statement(), function.name);  // Any may be the callee.
  }
}

void decode_call(Decoder& decoder) {
  decoder.take("uni");
  CallSite site;
  site.results = take_parameter_list(decoder);
  const ptx::Operand& callee = decoder.take_operand();
  site.arguments = take_parameter_list(decoder);
  if (callee.name == "__assertfail") {
    decoder.forbid_if_generated("a failed assertion ruins the context");
    decoder.instruction.run = fail_assertion;
    return;
  }
  decode_callee(decoder, callee);
  std::vector<CallSite>& calls = decoder.symbols.function().calls;
  decoder.instruction.offset = std::ssize(calls);
  calls.push_back(std::move(site));
  decoder.instruction.visits = decoder.symbols.add_slot({});
  decoder.instruction.run = call;
}

void decode_ret(Decoder& decoder) {
  decoder.take("uni");
  decoder.instruction.run = [](const Instruction&, Thread& thread) { return thread.leave(); };
}

void decode_exit(Decoder& decoder) {
  decoder.instruction.run = [](const Instruction&, Thread& thread) { return thread.exit(); };
}

void decode_trap(Decoder& decoder) {
  decoder.forbid_if_generated("a trap ruins the context");
  decoder.instruction.run = [](const Instruction&, Thread&) -> const Instruction* {
    violate(CUDA_ERROR_LAUNCH_FAILED, "trap");
  };
}

void decode_nanosleep(Decoder& decoder) {
  decoder.source(decoder.take_type("u32"));
  decoder.instruction.offset = 1;
  decoder.instruction.run = branch;
}

constexpr Opcode kOpcodes[] = {
    {"bra", decode_bra},   {"brx", decode_brx},   {"call", decode_call},           {"ret", decode_ret},
    {"exit", decode_exit}, {"trap", decode_trap}, {"nanosleep", decode_nanosleep},
};

}  // namespace

std::span<const Opcode> control_opcodes() { return kOpcodes; }

}  // namespace craton::sim
