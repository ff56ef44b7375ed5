#pragma once

#include <optional>
#include <vector>

#include "analyzer/kernel/host_values.hpp"
#include "ir/core/function.hpp"
#include "ir/core/loops.hpp"
#include "loops/induction.hpp"

namespace craton::analyzer {

inline constexpr ir::LoopId kRoot = 0;

// The State of a block, or kNoValue.
ir::ValueId find_state(const ir::Function& fn, ir::BlockId block);

// One loop of a method as an optimised function of its own. Its Params are the frame's slots at the header, whose State
// is the only one left; each exit returns. Handlers are cut off, since the interpreter does all the throwing.
ir::Function extract_loop(const ir::Function& method, const ir::Loops& loops, ir::LoopId loop);
// Its last step, for a function of that form that comes from elsewhere.
void optimize_loop(ir::Function& fn);

// How many times a loop's test can pass.
struct LoopLimit {
  enum class Kind : uint8_t {
    Unknown,
    Fixed,   // The host knows where the counter starts and ends.
    Window,  // It starts anywhere, but the host knows how far it has to go, as in `for (j = s; j < s + n; j++)`.
  };
  Kind kind = Kind::Unknown;
  std::optional<ir::CountedLoop> counted;
  // Host values.
  ir::ValueId step = ir::kNoValue;
  ir::ValueId first = ir::kNoValue;     // Fixed: what the test sees first.
  ir::ValueId distance = ir::kNoValue;  // Window: the bound less that, or the reverse when counting down.
};

// An extracted loop, and what is known about it whichever loops make up the grid.
class LoopNest {
 public:
  explicit LoopNest(ir::Function function);
  LoopNest(const LoopNest&) = delete;
  LoopNest& operator=(const LoopNest&) = delete;

  // The root's State, or kNoValue if it has turned out to be no loop.
  ir::ValueId state() const;
  bool contains(ir::LoopId loop, ir::ValueId value) const { return loops.contains(loop, fn[value].block); }
  // What a phi of the root's header takes into the next iteration.
  ir::ValueId next_value(ir::ValueId phi) const { return fn.incoming(phi, loops[kRoot].latches[0]); }
  // Whether the loop's test has passed, in the current iteration, whenever `block` runs.
  bool is_past_test(ir::LoopId loop, ir::BlockId block) const;
  bool is_early_exit(ir::Edge edge) const;
  // Whether the loop is Fixed, and nothing else ends it that would not end the root early.
  bool runs_to_limit(ir::LoopId loop) const;
  // Whether every iteration of every loop around `blocks`, up to its limit, runs at least one of them, if no early
  // exit is taken.
  // They must have the same innermost loop, and be on the same side of its test.
  bool always_runs(const std::vector<ir::BlockId>& blocks) const;
  // A host value for the polynomial.
  ir::ValueId materialize(const Polynomial& polynomial);

  ir::Function fn;  // It only ever gains host values.
  const ir::Dominators dominators;
  const ir::Loops loops;
  const std::vector<std::vector<ir::ValueId>> users;
  const HostValues host;
  // Each Fixed test of the root, which may have several, as in `i < a.length && i < b.length`. The first to fail ends
  // it.
  std::vector<LoopLimit> root_limits;
  std::vector<ir::Edge> early_exits;  // The root's other exits.
  std::vector<LoopLimit> limits;      // By loop.
  std::vector<Form> forms;            // By value, for the integers that the function began with.

 private:
  void find_limits(ir::LoopId loop);
  LoopLimit limit_of(const ir::CountedLoop& counted);
  std::optional<Polynomial> find_distance(const ir::CountedLoop& counted) const;
  Form form_of(ir::ValueId value) const;

  std::map<Polynomial, ir::ValueId> materialized_;
};

}  // namespace craton::analyzer
