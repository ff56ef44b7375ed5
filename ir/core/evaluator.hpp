#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "ir/core/function.hpp"

// Runs IR on the host. Constants and arithmetic are done here. For any other instruction, such as a Param, a Length or
// a Load, the client's `Bits input(const Operation&, const Operands&)` is asked.
namespace craton::ir {

using Operands = std::array<Bits, 3>;  // Those that the op does not have may hold anything.

template <typename Input>
Bits evaluate(const Operation& operation, const Operands& operands, const Input& input) {
  if (operation.op == Op::Const) return operation.immediate;
  return is_arithmetic(operation.op) ? evaluate(operation, operands) : input(operation, operands);
}

Operation operation_of(const Function& fn, const Inst& inst);

// Some values of a function and all that they need, as straight-line code that outlives the function.
class Expressions {
 public:
  using Id = uint32_t;  // A position among the steps, and among their results.
  static constexpr Id kNone = UINT32_MAX;

  struct Step {
    Operation operation;
    std::array<Id, 3> operands = {};
  };

  // Gives kNone if the value needs one that is neither Pure nor equated. All must come from the same function.
  Id import(const Function& fn, ValueId value);
  // Makes `value` stand for the result of a step in what is imported later.
  void equate(ValueId value, Id meaning) { imported_[value] = meaning; }
  Id append(const Step& step);

  const std::vector<Step>& steps() const { return steps_; }
  // For each step, whether it leads back to an input that `picks` chooses.
  std::vector<bool> need(const std::function<bool(const Operation&)>& picks) const;

  // `results` has room for every step. Nothing is allocated.
  template <typename Input>
  void run(std::span<Bits> results, const Input& input) const {
    if (!steps_.empty()) results[0] = 0;
    for (size_t i = 0; i < steps_.size(); ++i) {
      const auto& [operation, ids] = steps_[i];
      results[i] = evaluate(operation, {results[ids[0]], results[ids[1]], results[ids[2]]}, input);
    }
  }

  template <typename Input>
  std::vector<Bits> run(const Input& input) const {
    std::vector<Bits> results(steps_.size());
    run(results, input);
    return results;
  }

 private:
  std::vector<Step> steps_;
  std::map<ValueId, Id> imported_;
};

// Runs a whole function whose blocks end in Jump, Branch or Return, and leaves each value's last result in `values`.
// Returns false if it stops at a check that fails.
bool execute(const Function& fn, std::span<Bits> values,
             const std::function<Bits(const Operation&, const Operands&)>& input);

}  // namespace craton::ir
