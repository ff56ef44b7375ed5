#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "ir/build/intrinsics.hpp"
#include "ir/inlining/body.hpp"
#include "ir/inlining/objects.hpp"

namespace craton::ir {

// One inlined copy of a method. Position::inlining counts them from 1.
struct Inlining {
  Position call;
  Method method;
};

// Walks the IR of a method and of those that it calls, and has an Emitter write what each instruction comes to. It
// folds as it goes, so a constant or a virtual object decides the branches and calls that follow it. The method
// compiler and the flattener derive from it: they say what is linked, what is worth inlining, and how the code leaves.
class Inliner {
 public:
  Inliner(const Inliner&) = delete;
  Inliner& operator=(const Inliner&) = delete;
  virtual ~Inliner() = default;

  const std::vector<Inlining>& inlinings() const { return inlinings_; }

 protected:
  using Values = std::span<const Value>;

  struct OpenLoop {
    Arrival header;
    uint32_t began;
  };

  struct Activation {
    Activation* caller;
    Method method;
    const Body& body;
    uint32_t inlining = 0;
    Values arguments = {};
    std::vector<Value> values = std::vector<Value>(body.fn.insts.size());
    Value locked = {};  // By a synchronized method.
    std::map<BlockId, std::vector<Arrival>> arrivals = {};
    std::map<BlockId, OpenLoop> open_loops = {};
    std::vector<Arrival> returns = {};
    ValueId current = 0;

    const Inst& inst() const { return body.fn[current]; }
  };

  // The two may still be under construction.
  Inliner(World& world, Emitter* code, Objects* objects) : world_(world), emitter_(code), objects_(objects) {}

  virtual void begin_attempt();
  // Walks the top activation from that block, whose phis have their values.
  void run(BlockId first);
  void go_to(BlockId from, BlockId to);
  void open_loop(BlockId header, const std::vector<Value>& values);
  const Value& value_of(ValueId id);
  Origin origin();
  bool is_root() const { return top_->caller == nullptr; }
  const classfile::ClassFile& file() const { return world_.source_of(top_->method); }

  // Each returns the call's result.
  Value inline_call(const Method& method, const Body& body, Values arguments);
  // The receiver has been checked.
  Value call_virtual(const Method& resolved, Values arguments);
  // For the intrinsics that are the same on any target.
  std::optional<Value> call_intrinsic(const Intrinsic& intrinsic, Values arguments);

  // Each of these concerns the top activation.
  virtual void locate(ValueId id);
  // An instruction that does not end its block. An override passes on those that it has nothing to say about.
  virtual Value translate(const Inst& inst, Values operands);
  virtual void note_state(const Inst& /*state*/) {}
  // A value that comes from outside the part of the root that is walked.
  virtual Value receive(ValueId id) = 0;
  virtual ClassId link_class(const Inst& inst) = 0;
  virtual Field link_field(const Inst& inst) = 0;
  virtual Value monitor_of_class(ClassId klass) = 0;

  virtual Value call(const Method& target, Values arguments) = 0;
  virtual Value call_unselected(const Method& resolved, Values arguments) = 0;
  // Runs `arm` for each thing that the receiver is likely to be, with its exact class where that can be known.
  virtual Value for_each_receiver(const Value& receiver, const Method& resolved,
                                  const std::function<Value(const Value&)>& arm) = 0;

  // Returns the branch's skew; or nothing, having gone one way alone.
  virtual std::optional<double> weigh_branch(const Inst& branch, ValueId condition) = 0;
  virtual void take_switch(const Inst& inst, ValueId key) = 0;
  virtual void take_throw(const Inst& inst) = 0;
  // Returns the values that the edge gives to the phis of `to`; or nothing, having ended the block otherwise.
  virtual std::optional<std::vector<Value>> take_edge(BlockId from, BlockId to);
  virtual void note_dead_end(BlockId /*block*/) {}

  World& world_;
  Activation* top_ = nullptr;

 private:
  void begin_block(BlockId block, std::vector<Arrival> arrivals);
  void visit(ValueId id);
  void end_block(const Inst& inst);
  void fork(const Inst& branch);
  void repeat(BlockId header, std::vector<Value> values);
  std::vector<LoopContext> loops_around(BlockId block);  // From the innermost, through all callers.
  LoopContext context_of(const Activation& activation, BlockId header);

  Emitter* const emitter_;
  Objects* const objects_;
  std::vector<Inlining> inlinings_;
  // Numbers last from one attempt to the next. A call has a copy for each class of receiver.
  std::map<std::tuple<Position, const classfile::MethodInfo*, uint32_t>, uint32_t> inlining_numbers_;
  std::map<std::pair<Position, const classfile::MethodInfo*>, uint32_t> copies_;
  std::map<std::pair<uint32_t, BlockId>, LoopContext> loop_contexts_;
};

}  // namespace craton::ir
