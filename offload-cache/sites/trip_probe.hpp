#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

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

  struct Step {
    enum class Kind : uint8_t {
      Constant,
      Slot,
      Arithmetic,
      Length,
      Element,
      Field,
      Size,  // Of an object, standing in for a call such as size() or hasNext().
    };
    Kind kind;
    ir::Operation operation = {};
    std::array<uint8_t, 3> operands = {};
    const vm::Field* field = nullptr;
  };

  std::optional<uint8_t> compile(vm::Thread& thread, const MethodLoop& loop, ir::ValueId value);

  std::vector<Step> steps_;
  std::vector<std::array<uint8_t, 2>> tests_;
};

}  // namespace craton::offload
