#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "analyzer/explain/source.hpp"
#include "analyzer/flatten/value.hpp"

namespace craton::analyzer::flat {

// Thrown where only the CPU can go on. The branch that led there becomes a check.
struct DeadEnd {};
// Thrown when the loop as a whole cannot be flattened.
struct Hopeless {
  Rejected rejection;
};

inline constexpr char kMoveTheCall[] = "move the call out of the loop, or make it rare";

using VariableId = uint32_t;
// An inlined copy of a method, or of one of its loops.
using ContextId = uint32_t;

// A place in the flat code, with what is known there.
struct Flow {
  ir::BlockId block = ir::kEntry;  // It has no terminator yet.
  std::map<VariableId, Value> variables;
  std::vector<ir::ValueId> non_null;  // The ids of references that have been tested.
};

struct Arrival {
  Flow flow;
  std::vector<Value> values;
};

// The shapes that a loop's values and variables have been seen to take at its header.
struct LoopShapes {
  std::vector<Value> values;
  std::map<VariableId, Value> variables;
};

// Writes the flat function. Translation guesses, and starts again when a guess proves wrong; the entry block, which
// holds all that the host can compute, is kept from one attempt to the next.
class Code {
 public:
  Code() { fn.add_block(); }

  void begin_attempt();
  // Asks for another attempt, which forgets the shapes of loops.
  void retry() { is_final_ = keeps_shapes_ = false; }
  bool is_final() const { return is_final_; }
  // Turns each branch that cannot lead to the end of an iteration into a check. False if no iteration can end.
  bool finish(ir::BlockId header);

  [[noreturn]] void abandon(Reason reason, std::string cause, std::string fix);
  [[noreturn]] void give_up(Reason reason, std::string cause, std::string fix) const;

  ir::ValueId constant(ir::Type type, ir::Bits bits);
  ir::ValueId integer(int32_t value) { return constant(ir::Type::Int, value); }
  // Any instruction that does not end a block. Constants are folded, and host values shared.
  ir::ValueId emit(ir::Op op, ir::Type type, std::vector<ir::ValueId> operands, int64_t immediate = 0);
  ir::ValueId compare(ir::Condition condition, ir::ValueId left, ir::ValueId right);
  ir::ValueId to_flag(ir::ValueId condition, bool when = true);
  void require(ir::ValueId condition, bool holds = true);
  Value primitive(ir::ValueId id) const { return {fn[id].type, id}; }
  Value zero(classfile::Type type);
  // As a field or a result of that type holds it.
  Value narrowed(const Value& value, classfile::Type type);
  void note_flag(ir::ValueId value) { flags_.push_back(value); }

  // The depth of the innermost loop in which a value may change. 0 is a host value, and the root is 1.
  uint32_t level_of(ir::ValueId value) const { return value < levels_.size() ? levels_[value] : depth; }
  bool is_host(ir::ValueId value) const { return fn[value].block == ir::kEntry; }

  int32_t code_of(const Referent& referent);
  ir::ValueId tag_of(const Value& reference);
  ir::ValueId is_null(const Value& reference);
  // The reference without its null case, which is left to the CPU.
  Value non_null(Value reference);

  // Goes on where the condition holds, and returns the other way.
  Flow branch(ir::ValueId condition);
  std::vector<Value> merge(std::vector<Arrival> arrivals);
  // Runs the first arm whose test holds, or else the last, and merges their results.
  Value choose(size_t arms, const std::function<ir::ValueId(size_t)>& test, const std::function<Value(size_t)>& arm);
  Value for_each_case(const Value& reference, const std::function<Value(const Referent&)>& arm);

  // Starts a loop, and returns its header with the phis for the values and all variables.
  Arrival open_loop(const std::vector<Value>& values, LoopShapes& seen);
  // Goes back to the header. `values` and the variables may widen the shapes, for the next attempt.
  void close_loop(const Arrival& header, const std::vector<Value>& values, LoopShapes& seen);

  ir::Function fn;
  Flow flow;
  std::map<ContextId, LoopShapes> shapes;  // By loop.
  uint32_t depth = 1;                      // Of the loop being translated.
  uint32_t bci = 0;                        // In the loop's own method, with the number of an inlined line.
  std::vector<SourceLine> inlined_lines;
  // The innermost instruction of the user's that is being translated.
  std::optional<Source> source;
  uint32_t source_bci = 0;
  std::string library_call;         // The method of the JDK's that it calls, while that is being translated.
  std::vector<Rejected> obstacles;  // What this attempt has left to the CPU.
  // The headers of inner loops that are taken to be entered, and that hold an obstacle. Inner ones come first.
  std::set<ir::BlockId, std::greater<>> obstructed_loops;

 private:
  Rejected reject(Reason reason, std::string cause, std::string fix) const;
  ir::ValueId add(ir::BlockId block, ir::Inst inst, uint32_t level);
  void jump_to(ir::BlockId block);
  bool is_flag(ir::ValueId value) const;
  Value make_phis(const Value& shape, ir::BlockId block);
  void feed(const Value& phis, const Value* value);
  Value join(std::span<const Value* const> incoming);

  bool is_final_ = true;
  bool keeps_shapes_ = true;
  size_t first_of_attempt_ = 0;
  std::vector<uint32_t> levels_;
  std::vector<ir::ValueId> flags_;  // Known to be 0 or 1.
  std::map<std::tuple<ir::Op, ir::Type, std::vector<ir::ValueId>, int64_t>, ir::ValueId> host_values_;
  std::vector<std::tuple<Referent::Kind, uint32_t, ClassId>> codes_;
};

}  // namespace craton::analyzer::flat
