#pragma once

#include "cpu-jit/llvm/plugin.hpp"
#include "cpu-jit/methods/back/lowering.hpp"
#include "support/result.hpp"

namespace craton::jit {

struct Lowered {
  // Its first symbol is an EntryPoint::Code; for the start of a method, the second is its Method::compiled.
  Module module;
  std::unique_ptr<Metadata> metadata;
  size_t lines;
};

// Reads the heap, so it runs as Java code; it neither allocates there nor stops.
Result<Lowered> lower_entry_point(const Strategy& strategy);

}  // namespace craton::jit
