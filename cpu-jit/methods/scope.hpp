#pragma once

#include "classfile/bytecode.hpp"
#include "cpu-jit/methods/loop_polls.hpp"
#include "cpu-jit/methods/predicates.hpp"
#include "cpu-jit/methods/unit.hpp"
#include "vm/runtime/code.hpp"

namespace craton::jit {

// Lowers one activation of a method into a unit: the method being compiled, or a call inlined into it.
// scope.cpp walks the control flow, instructions.cpp lowers what is in the blocks, calls.cpp the calls, and
// loop_sites.cpp the edges to loops that may be offloaded.
//
// The interpreter's instructions say what each bytecode was linked to and how it has behaved, so nothing is resolved
// here; one that has never run becomes an exit.
class Scope {
 public:
  // `caller_state` is the calling frame, standing at the call.
  Scope(Unit& unit, vm::Method& method, const Body& body, Scope* caller, const State* caller_state);

  // `slots` are the arguments, or at a loop the frame; the other two are given only there. Returns the result, if
  // there is one, and leaves the unit where the method has returned, or unreachable.
  Ref run(std::span<const Ref> slots, Ref locked = nullptr, Ref awaited_loops = nullptr);

 private:
  struct Target {
    std::string label;
    std::vector<Arrival> arrivals;
    std::string* phis = nullptr;  // Set once a loop's header has been written.
    std::unique_ptr<LoopPredicates> predicates;
    std::unique_ptr<LoopPolls> polls;  // A loop without one polls in its header.
    size_t work = 0;                   // Of the block, as Unit::work counts it.
  };

  // scope.cpp
  void lower_block(ir::BlockId block);
  void begin_loop(ir::BlockId header);
  void open_preheader(ir::BlockId header);
  void choose_predicates(ir::BlockId block);
  void finish_loop(ir::BlockId header);
  void lower_terminator(const ir::Inst& inst);
  void lower_branch(const ir::Inst& inst);
  std::string test_counter(const std::string& if_done, uint8_t ends, double skew);
  void lower_switch(const ir::Inst& inst);
  void lower_return(const ir::Inst& inst);
  bool can_reach(ir::BlockId from, ir::BlockId to) const;
  void take_edge(ir::BlockId from, ir::BlockId to);
  void note_state(const ir::Inst& inst);
  const State* make_state(const ir::Inst& inst, const vm::Insn* ip, vm::Exit::Kind kind);
  // The frame as it stands during the current instruction, which is a call, a lock or a throw.
  const State* state_during();
  void propagate_exception(const State& thrown_at);
  bool try_handlers(const State& thrown_at);
  const vm::CallSite& site_here();

  // loop_sites.cpp. `incoming` is what an edge gives to the phis of the block that it goes to.
  void meet_site(ir::BlockId from, ir::BlockId to, std::vector<Ref>& incoming);
  bool must_report_exit(uint32_t branch_bci) const;
  void leave_unless(const std::string& condition);
  void offer_loop(vm::LoopSite& site, ir::BlockId header, std::vector<Ref>& incoming);
  std::vector<Ref> call_site(vm::LoopSite& site, std::vector<Ref> slots, const std::vector<size_t>& carried);

  // instructions.cpp
  Ref lower(const ir::Inst& inst);
  Ref lower_arithmetic(const ir::Inst& inst, std::span<const Ref> operands);
  void check_range(Ref index, Ref length);
  void check_element(const ir::Inst& inst);
  Ref measure(ir::ValueId array);
  bool is_typed_before_loop(ir::ValueId value) const;
  Ref lower_bytecode(const ir::Inst& inst);
  Ref lower_linked(const classfile::Instruction& at, const vm::Insn& insn, std::span<const Ref> operands,
                   ir::Type type);
  Ref lower_new(vm::Class& klass);
  std::vector<Ref> operands_of(const ir::Inst& inst) const;

  // calls.cpp. Arguments are by slot.
  Ref lower_call(const classfile::Instruction& at, const vm::Insn& insn, vm::Op op, std::span<const Ref> operands);
  Ref call_dispatched(vm::Method& resolved, const vm::Insn* profiled, std::vector<Ref> arguments);
  Ref call_known(vm::Method& callee, std::vector<Ref> arguments, bool is_hot);
  Ref call_through_handle(vm::Method& intrinsic, std::vector<Ref> arguments, bool is_hot);
  Ref call_array_copy(vm::Method& callee, std::span<const Ref> arguments);
  const Body* body_to_inline(vm::Method& callee, bool is_hot);
  std::string select_at_run_time(vm::Method& resolved, Ref receiver);
  Ref call_out_of_line(const std::string& method, const vm::Method& signature, std::span<const Ref> arguments);

  Unit& unit_;
  Writer& out_;
  vm::Method& method_;
  const Body& body_;
  const ir::Function& fn_;
  const vm::Translation& code_;
  Scope* caller_;
  const State* caller_state_;
  const vm::CallSite* inlined_at_;

  std::span<const Ref> parameters_;
  Ref locked_ = nullptr;
  Ref awaited_loops_ = nullptr;
  std::vector<Ref> values_;
  std::vector<Target> targets_;
  Target returns_;
  ir::BlockId block_ = ir::kEntry;
  ir::ValueId current_ = 0;
  bool needs_state_ = false;

  // Of the loop, here or in a caller, that the current block is in.
  LoopPredicates* predicates_ = nullptr;
  ir::BlockId predicated_loop_ = ir::kNoBlock;  // Its header, if it is here.
  ir::BlockId last_loop_ = ir::kNoBlock;
  bool is_conditional_ = false;
  bool has_forked_ = false;  // Since the start of the method, or of the last loop's body.
};

// For code that starts at a loop: which of the loops around it the interpreter's frame was awaiting. Null if none can
// be.
Ref receive_awaited_loops(Unit& unit, const vm::Method& method, const Body& body);

// The op as it is now: another thread may be linking it.
inline vm::Op op_of(const vm::Insn& insn) { return std::atomic_ref(const_cast<vm::Op&>(insn.op)).load(); }

}  // namespace craton::jit
