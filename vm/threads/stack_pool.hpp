#pragma once

#include <cstddef>
#include <optional>
#include <span>

// The stacks of continuations. There may be millions, so they are cut from a few mappings.
namespace craton::vm {

struct StackPair {
  std::span<std::byte> native;
  std::span<std::byte> java;
};

// None if the system has no address space left, or if their memory could come to more than the process should have.
std::optional<StackPair> take_stacks();
// It needs no memory. The pages of those that are not taken again go back to the system within seconds.
void give_back_stacks(StackPair stacks);

}  // namespace craton::vm
