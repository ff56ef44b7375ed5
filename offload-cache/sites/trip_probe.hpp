#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "ir/core/evaluator.hpp"
#include "offload-cache/sites/flat_site.hpp"

namespace craton::offload {

// Guesses in a few nanoseconds how many iterations a loop is about to make, from how far apart the two sides of its
// tests are. It needs no analysis of the loop's body, and only ever decides whether to look closer.
class TripProbe {
 public:
  // False if the loop is no nest, whatever objects it finds.
  static bool may_be_counted(const MethodLoop& loop);

  TripProbe(vm::Thread& thread, const MethodLoop& loop);

  // None if it can evaluate no test.
  std::optional<int64_t> trips(const vm::Slot* slots) const;

 private:
  static constexpr size_t kMostSteps = 32;

  using Id = ir::Expressions::Id;

  std::optional<Id> compile(vm::Thread& thread, const MethodLoop& loop, ir::ValueId value);
  uint64_t read(const ir::Operation& input, const ir::Operands& operands, const vm::Slot* slots) const;

  // A Param is a slot of the frame, and the immediate of a field's load is its position in `fields_`.
  ir::Expressions code_;
  std::vector<const vm::Field*> fields_;
  std::vector<std::array<Id, 2>> tests_;
};

}  // namespace craton::offload
