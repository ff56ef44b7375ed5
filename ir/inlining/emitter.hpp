#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "ir/inlining/boxing.hpp"
#include "ir/inlining/value.hpp"

namespace craton::ir {

// Thrown where the code being written cannot go on. The inliner takes up the next block.
struct DeadEnd {};

// Why it cannot.
enum class Obstacle : uint8_t {
  Impossible,  // A test has ruled this way out.
  Null,
  FailedCast,
  UnbalancedLock,
  ChangedAfterStore,  // A virtual object, whose fields have been handed over.
  ObjectChain,        // A loop nests virtual objects ever deeper.
  CarriedObject,      // A mutable virtual object lives on into the next iteration.
};

// An inlined copy of a loop.
using LoopContext = uint32_t;

// A place in the code being written, with what is known there.
struct Flow {
  BlockId block = kEntry;  // It has no terminator yet.
  std::map<VariableId, Value> variables;
  std::vector<ValueId> non_null;  // The ids of references that have been tested.
  // In a compiled method: the interpreter can take over from here and do again all that has been done since, so one
  // state serves many checks. There is none from an effect until the next one is taken.
  ValueId state = kNoValue;
};

struct Arrival {
  Flow flow;
  std::vector<Value> values;
};

// One of an arrival's values or variables.
struct Place {
  bool is_variable;
  size_t index;

  auto operator<=>(const Place&) const = default;
};

// The shapes that a loop's values and variables have been seen to take at its header.
struct LoopShapes {
  std::vector<Value> values;
  std::map<VariableId, Value> variables;
  // In a compiled method: a vector like those that come round to that place; or none, if they differ.
  std::map<Place, std::optional<Referent>> vectors;
};

// Writes the function that inlining makes, in SSA form, and folds as it goes. Inlining guesses, and starts again when a
// guess proves wrong; the entry block is kept from one attempt to the next.
class Emitter {
 public:
  explicit Emitter(bool has_references) : has_references(has_references) { fn.add_block(); }
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  virtual ~Emitter() = default;

  virtual void begin_attempt();
  // Asks for another attempt, which in a kernel forgets the shapes of loops.
  void retry() { is_final_ = keeps_shapes_ = false; }
  bool is_final() const { return is_final_; }
  size_t size() const { return fn.insts.size() - first_of_attempt_; }
  [[noreturn]] void stop(Obstacle obstacle);

  ValueId constant(Type type, Bits bits);
  ValueId integer(int32_t value) { return constant(Type::Int, value); }
  // Constants are folded, and a check that they pass is left out.
  ValueId emit(Op op, Type type, std::vector<ValueId> operands, int64_t immediate = 0);
  ValueId compare(Condition condition, ValueId left, ValueId right);
  ValueId to_flag(ValueId condition, bool when = true);
  void require(ValueId condition, bool holds = true);
  Value primitive(ValueId id) const { return {fn[id].type, id}; }
  Value zero(classfile::Type type);
  // As a field or a result of that type holds it.
  Value narrowed(const Value& value, classfile::Type type);
  void note_flag(ValueId value) { flags_.push_back(value); }

  // The value as an operand. A virtual object thereby escapes, and the next attempt allocates it.
  ValueId real(const Value& value);
  bool escapes(SiteId site) const { return escaping_.contains(site); }

  int32_t code_of(const Referent& referent);
  ValueId is_null(const Value& reference);
  // The reference, checked.
  Value non_null(Value reference);

  void jump_to(BlockId block);
  // Goes on where the condition holds, and returns the other way.
  Flow branch(ValueId condition, double skew = 0);
  std::vector<Value> merge(std::vector<Arrival> arrivals);
  // Runs the first arm whose test holds, or else the last, and merges their results.
  Value choose(size_t arms, const std::function<ValueId(size_t)>& test, const std::function<Value(size_t)>& arm,
               double skew = 0);
  Value for_each_case(const Value& reference, const std::function<Value(const Referent&)>& arm);

  // Starts a loop, and returns its header with the phis for the values and all variables.
  Arrival open_loop(std::vector<Value> values, LoopShapes& seen);
  // Goes back to the header. `values` and the variables may widen the shapes, for the next attempt.
  void close_loop(const Arrival& header, std::vector<Value> values, LoopShapes& seen);

  // Whether the code can hold references, as a method can and a kernel cannot. If so, null and each object that exists
  // are real, and a virtual object has a single case.
  const bool has_references;
  Boxing* boxing = nullptr;  // If there may be vectors.
  Function fn;
  Flow flow;
  Position position;
  std::map<LoopContext, LoopShapes> shapes;

 protected:
  // Deals with the current block, which goes no further.
  virtual void meet(Obstacle obstacle) = 0;
  virtual ValueId add(BlockId block, Inst inst);
  virtual ValueId add_pure(Inst inst);
  // Equal instructions there are shared.
  ValueId add_to_entry(Inst inst);

 private:
  bool is_flag(ValueId value) const;
  bool is_known_non_null(const Value& reference) const;
  ValueId tag_of(const Value& reference);
  Value make_phis(const Value& shape, BlockId block);
  void feed(const Value& phis, const Value* value);
  Value join(std::span<const Value* const> incoming);
  Value join_real(std::span<const Value* const> incoming);

  // vector_merges.cpp. The first says whether the value is now a vector like the model.
  bool make_like(Value& value, const Referent& model, bool may_guess);
  void make_object(Value& value);
  void align_vectors(std::vector<Arrival>& arrivals);
  void align_vectors_at_entry(std::vector<Value>& values, const LoopShapes& seen);
  void align_vectors_at_latch(const Arrival& header, std::vector<Value>& values, LoopShapes& seen);

  bool is_final_ = true;
  bool keeps_shapes_ = true;
  size_t first_of_attempt_ = 0;
  std::set<SiteId> escaping_;
  std::vector<ValueId> flags_;  // Known to be 0 or 1.
  std::map<std::tuple<Op, Type, std::vector<ValueId>, int64_t>, ValueId> entry_values_;
  std::vector<std::tuple<Referent::Kind, uint32_t, ClassId>> codes_;
};

}  // namespace craton::ir
