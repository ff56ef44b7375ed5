#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analyzer/explain/source.hpp"
#include "ir/inlining/objects.hpp"

namespace craton::analyzer::flat {

using ir::Arrival;
using ir::DeadEnd;
using ir::element_for;
using ir::Flow;
using ir::kMostParts;
using ir::LoopShapes;
using ir::Origin;
using ir::Referent;
using ir::SiteId;
using ir::Value;
using ir::VariableId;

// Thrown when the loop as a whole cannot be flattened.
struct CannotFlatten {
  Rejected rejection;
};

inline constexpr char kMoveTheCall[] = "move the call out of the loop, or make it rare";

// As in "java.util.ArrayList.get".
std::string name_of(ir::World& world, const Method& method);

// Writes the flat function, whose entry block holds all that the host can compute. A dead end is where only the CPU can
// go on, and the branch that led there becomes a check.
class Code final : public ir::Emitter {
 public:
  explicit Code(ir::World& world) : Emitter(false), world_(world) {}

  void begin_attempt() override;
  // Turns each branch that cannot lead to the end of an iteration into a check. False if no iteration can end.
  bool finish(ir::BlockId header);

  [[noreturn]] void abandon(Reason reason, std::string cause, std::string fix);
  [[noreturn]] void give_up(Reason reason, std::string cause, std::string fix) const;

  // The depth of the innermost loop in which a value may change. 0 is a host value, and the root is 1.
  uint32_t level_of(ir::ValueId value) const { return value < levels_.size() ? levels_[value] : depth; }
  bool is_host(ir::ValueId value) const { return fn[value].block == ir::kEntry; }

  uint32_t depth = 1;  // Of the loop being translated.
  // The innermost instruction of the user's that is being translated.
  std::optional<Source> source;
  uint32_t source_bci = 0;
  std::optional<Method> library_call;  // The method of the JDK's that it calls, while that is being translated.
  std::vector<Rejected> obstacles;     // What this attempt has left to the CPU.
  // The headers of inner loops that are taken to be entered, and that hold an obstacle. Inner ones come first.
  std::set<ir::BlockId, std::greater<>> obstructed_loops;

 private:
  void meet(ir::Obstacle obstacle) override;
  ir::ValueId add(ir::BlockId block, ir::Inst inst) override;
  ir::ValueId add_pure(ir::Inst inst) override;
  Rejected reject(Reason reason, std::string cause, std::string fix) const;

  ir::World& world_;
  std::vector<uint32_t> levels_;
};

}  // namespace craton::analyzer::flat
