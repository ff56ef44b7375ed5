#pragma once

#include <memory>

#include "cpu-jit/methods/front/heap.hpp"
#include "cpu-jit/methods/front/osr.hpp"
#include "cpu-jit/methods/front/unit.hpp"
#include "cpu-jit/methods/front/vectors.hpp"
#include "vm/interpreter/profile.hpp"
#include "vm/runtime/code.hpp"

namespace craton::jit {

// Inlines what is hot or small into the method being compiled. The interpreter's instructions say what each bytecode
// was linked to and how it has behaved, so nothing is resolved here; one that has never run becomes an exit.
class Translator final : public ir::Inliner {
 public:
  Translator(const Strategy& strategy, ir::World& world, const ir::Body& body, LoopEntry entry);

  Unit finish();

 private:
  struct State {
    ir::ValueId id;
    std::vector<ir::ValueId> arrays;  // Those of its references that may be.
  };
  // Where the innermost frame of a state stands.
  struct Resumption {
    const vm::Insn* ip;
    vm::Exit::Kind kind;
    std::vector<Value> slots;
    bool is_planned = false;  // As in vm::Exit.
    Value awaited_loops = {};
  };

  vm::Method& method() const { return method_of(top_->method); }
  const vm::Translation& translation() const { return *method().translation; }
  const vm::Insn& insn() const { return translation().insn_for(top_->inst().position.bci); }

  // translator.cpp
  void attempt();
  std::vector<Value> receive_arguments();
  std::vector<Value> receive_frame();
  Value receive(ir::ValueId id) override;
  Value translate(const ir::Inst& inst, Values operands) override;
  bool is_linked(const ir::Inst& inst);
  ir::ClassId link_class(const ir::Inst& inst) override;
  ir::Field link_field(const ir::Inst& inst) override;
  Value monitor_of_class(ir::ClassId klass) override { return code_.object(class_of(klass).mirror); }
  std::optional<double> weigh_branch(const ir::Inst& branch, ir::ValueId condition) override;
  std::array<uint8_t, 2> counts_of(const ir::Inst& branch) const;
  void take_switch(const ir::Inst& inst, ir::ValueId key) override;
  std::optional<std::vector<Value>> take_edge(ir::BlockId from, ir::BlockId to) override;
  bool can_reach(ir::BlockId block) const;

  // states.cpp
  void note_state(const ir::Inst& state) override;
  void poll(const ir::Inst& state);
  void stress_exit();
  std::vector<Value> slots_of(const Activation& activation, const ir::Inst& state);
  State make_state(Resumption innermost);
  // The frames as they stand during the current instruction, which is a call or a throw.
  State state_during();
  bool keeps_arrays_alive() const { return strategy_.tier == Tier::Llvm; }
  void keep_alive(const State& state);

  // exceptions.cpp
  void take_throw(const ir::Inst& inst) override;
  bool may_handle_exceptions() const;
  void propagate_exception(ir::ValueId thrown_at);
  bool try_handlers(ir::ValueId thrown_at);
  void catch_fault(const ir::Inst& inst, Values in);
  std::optional<ir::Edge> edge_for_ignored(std::string_view fault);
  ir::Edge edge_to_handler(size_t index) const;

  // calls.cpp
  Value invoke(const ir::Inst& inst, Values operands);
  Value call_dispatched(vm::Method& resolved, Values arguments);
  bool is_only_target(const vm::Method& target);
  std::optional<Value> call_inherited(vm::Method& resolved, Values arguments);
  Value for_each_receiver(const Value& receiver, const ir::Method& resolved,
                          const std::function<Value(const Value&)>& arm) override;
  Value call_unselected(const ir::Method& resolved, Values arguments) override;
  Value call(const ir::Method& target, Values arguments) override { return call(method_of(target), arguments); }
  Value call(vm::Method& declared, Values arguments);
  bool assume_code_of(const vm::Method& declared);
  Value call_through_handle(vm::Method& intrinsic, Values arguments);
  Value call_unknown_member(vm::Method& intrinsic, Values arguments);
  Value call_out_of_line(ir::ValueId method, const vm::Method& signature, Values arguments);
  const vm::CallProfile* profile_here() const;
  bool is_frequent() const;
  bool is_worth_inlining(const vm::Method& callee, Values arguments) const;
  bool is_hot() const;
  bool may_depend_on(const vm::Class& klass);
  const ir::Body* body_to_inline(vm::Method& callee, Values arguments);

  // intrinsics.cpp
  std::optional<Value> call_known(vm::Method& callee, Values in);
  std::optional<Value> ask_constant_class(ir::Intrinsic::Kind kind, Values in);
  Value ask_kind_of_class(ir::Intrinsic::Kind kind, const Value& mirror);
  Value call_remainder(ir::ValueId x, ir::ValueId y);
  std::optional<Value> find_caller_class();
  Value copy_array(vm::Method& callee, Values in);
  std::optional<Value> access_unsafely(ir::Intrinsic::Kind kind, const vm::Method& callee, Values in);

  // leaves.cpp
  std::optional<Value> call_leaf(vm::Method& callee, Values in);
  Value call_leaf_or_override(ir::ValueId target, vm::Method& resolved, Values in);

  // loop_sites.cpp. `incoming` is what an edge gives to the phis of the block that it goes to.
  Value receive_awaited_loops();
  bool must_report_exit(uint32_t branch_bci) const;
  void meet_site(ir::BlockId from, ir::BlockId to, std::vector<Value>& incoming);
  void leave_unless(ir::ValueId condition);
  void offer_loop(vm::LoopSite& site, ir::BlockId header, std::vector<Value>& incoming);
  std::vector<Value> call_site(vm::LoopSite& site, std::vector<Value> slots, const std::vector<size_t>& carried);
  ir::ValueId magnitude_of(const vm::LoopSite& site, Values slots);

  const Strategy& strategy_;
  const ir::Body& root_body_;
  const LoopEntry entry_;
  Code code_;
  Heap heap_;
  Vectors vectors_;
  std::vector<vm::Exit> exits_;
  std::vector<ir::LoopProfile> loops_;
  Value awaited_loops_;  // Of the root, as in vm::Frame. Void for none.
  std::map<const vm::Method*, std::unique_ptr<ir::Body>> bodies_;
};

// The op as it is now: another thread may be linking it.
inline vm::Op op_of(const vm::Insn& insn) { return std::atomic_ref(const_cast<vm::Op&>(insn.op)).load(); }

}  // namespace craton::jit
