#include "vm/faults/memory_operand.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace craton::vm {
namespace {

using Bytes = std::vector<uint8_t>;

TEST(MemoryOperand, IsFoundBetweenTheOpcodeAndTheImmediate) {
  const struct {
    const char* text;
    Bytes opcode, operand, immediate;
  } cases[] = {
      {"mov eax, [rdi]", {0x8B}, {0x07}, {}},
      {"movsx rax, byte [r12+rcx]", {0x49, 0x0F, 0xBE}, {0x04, 0x0C}, {}},
      {"add rax, [rbp+0]", {0x48, 0x03}, {0x45, 0}, {}},
      {"mov eax, [rcx*8+16]", {0x8B}, {0x04, 0xCD, 16, 0, 0, 0}, {}},
      {"cmp byte [rdi+256], 1", {0x80}, {0xBF, 0, 1, 0, 0}, {1}},
      {"mov word [rdi], 1", {0x66, 0xC7}, {0x07}, {1, 0}},
      {"test dword [rdi], 1", {0xF7}, {0x07}, {1, 0, 0, 0}},
      {"neg dword [rdi]", {0xF7}, {0x1F}, {}},
      {"lock cmpxchg [rdi], rsi", {0xF0, 0x48, 0x0F, 0xB1}, {0x37}, {}},
      {"movbe eax, [rdi]", {0x0F, 0x38, 0xF0}, {0x07}, {}},
      {"pinsrb xmm0, [rdi], 1", {0x66, 0x0F, 0x3A, 0x20}, {0x07}, {1}},
      {"vpshufd ymm0, [rdi], 1", {0xC5, 0xFD, 0x70}, {0x07}, {1}},
      {"vpmovsxbq ymm0, [rdi+4]", {0xC4, 0xE2, 0x7D, 0x22}, {0x47, 4}, {}},
      {"vpaddq zmm0, zmm0, [rdi+64]", {0x62, 0xF1, 0xFD, 0x48, 0xD4}, {0x47, 1}, {}},
  };
  for (const auto& [text, opcode, operand, immediate] : cases) {
    Bytes code;
    for (const Bytes& part : {opcode, operand, immediate}) code.insert(code.end(), part.begin(), part.end());
    const MemoryOperand found = find_memory_operand(code.data()).value_or(MemoryOperand{});
    EXPECT_EQ(std::tuple(found.begin, found.end, found.instruction_end),
              std::tuple(opcode.size(), opcode.size() + operand.size(), code.size()))
        << text;
  }
}

TEST(MemoryOperand, IsRefusedForACallAGatherOrAStringOperation) {
  for (const Bytes& code : {Bytes{0xFF, 0x17}, Bytes{0xC4, 0xE2, 0x6D, 0x90, 0x04, 0x8F}, Bytes{0xF3, 0xA4, 0x90}}) {
    EXPECT_FALSE(find_memory_operand(code.data()));
  }
}

}  // namespace
}  // namespace craton::vm
