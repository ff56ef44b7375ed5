#pragma once

#include <functional>

#include "cpu-jit/fast/assembler.hpp"

namespace craton::jit::fast {

// Writes the machine code of a unit, in one pass. The code starts with an EntryPoint::Code.
class Generator final : public Assembler {
 public:
  Generator(Unit& unit, const Schedule& schedule, const Selection& selection, const Allocation& allocation,
            bool counts_down, std::span<uint8_t> buffer);

  size_t frame_size() const { return frame_.size; }
  // Returns the offset of Method::compiled, if the unit is a whole method.
  size_t write();

 private:
  // Offsets from rsp. Below them all are the arguments and slots that the code passes in memory.
  struct Frame {
    int64_t thread;
    int64_t record;  // A CallRecord.
    int64_t loader;
    int64_t slots;  // An exit's buffer starts here.
    int64_t saved;  // A word for each register in use, for the time of a call or an exit.
    int64_t size;
  };
  using Moves = std::vector<Move>;

  const ir::Inst& inst() const { return fn_[current_]; }
  ir::Type type_of(size_t operand) const { return fn_[inst().operands[operand]].type; }
  Place place_of(ir::ValueId value) const;
  Place in(size_t operand) const { return place_of(inst().operands[operand]); }
  Place out() const { return place_of(current_); }
  Xbyak::Reg32e general(ir::ValueId value, const Xbyak::Reg64& scratch) {
    return in_general(place_of(value), fn_[value].type, scratch);
  }
  Xbyak::Reg64 pointer_in(size_t operand, const Xbyak::Reg64& scratch) {
    return general(inst().operands[operand], scratch).cvt64();
  }
  // Where to compute the result: in its own register, or else in a scratch one.
  Xbyak::Reg32e general_result() const;
  Xbyak::Xmm xmm_result() const;
  void finish(const Xbyak::Reg& result) { move(out(), Place::of(result), inst().type); }
  template <typename T>
  const T& named(const ir::Inst& inst) const {
    return *static_cast<const T*>(fn_.symbol_of(inst).address);
  }
  // Returns the start of code that `body` will write after all blocks, as part of the current instruction.
  Label& out_of_line(std::function<void()> body);

  // generator.cpp
  void write_instruction();
  void write_terminator();
  void write_switch();
  Moves moves_for_edge(ir::BlockId from, ir::BlockId to) const;
  ir::BlockId destination_of_jump(ir::BlockId from) const;
  void find_labels();
  void jump_to(const Label& target);
  // Jumps if a Bool is `when`. It may overwrite all scratch registers.
  void jump_on(ir::ValueId condition, bool when, const Label& target);
  // The same for one that `can_test` admits. It leaves rdx alone, and returns the flags that mean true.
  Flags test_condition(ir::ValueId condition);
  bool can_test(ir::ValueId condition) const;
  void write_condition();
  void write_poll();
  void test_for_zero(ir::ValueId value);

  // frames.cpp
  Frame lay_out_frame() const;
  size_t write_entry();
  void write_prologue();
  void receive_parameters();
  void write_epilogue();
  Place saved_place(Place reg) const;
  Label& exit_through(ir::ValueId state);
  Label& exit() { return exit_through(inst().state); }
  void write_exits();
  // The registers of `live` survive `call`, and so do rax, rdx, xmm15 and the flags that it leaves.
  void preserving(RegisterSet live, const std::function<void()>& call);
  // Of a C function whose arguments are words, in a slow path. They may be in any register but rax.
  template <typename Function>
  void call_helper(Function* helper, std::initializer_list<Place> arguments) {
    call_with_words(reinterpret_cast<const void*>(helper), arguments);
  }
  void call_with_words(const void* helper, std::initializer_list<Place> arguments);
  // Describes the current instruction for a thread that stops or walks its stack in there, and points `to` at that.
  void fill_record(const Xbyak::Reg64& to);
  void fill_outgoing(std::span<const ir::ValueId> values);
  void write_call();
  void write_native_call();
  void write_offer();

  // arithmetic.cpp
  void write_arithmetic();
  void write_integer_arithmetic();
  void write_floating_arithmetic();
  void write_binary();
  void write_shift();
  void write_division();
  void divide_by_constant(int64_t divisor);
  void write_conversion();
  void write_select();
  Flags compare(const ir::Inst& comparison);
  Flags compare_floating(const ir::Inst& comparison);
  void evaluate();
  // Evaluates the instruction by a call, and goes on at `done`.
  Label& evaluate_out_of_line(Label& done);

  // heap_access.cpp
  void write_heap_access();
  Xbyak::RegExp address_of_access();
  void load_element(ir::Element element, const Xbyak::RegExp& address);
  void store_element(ir::Element element, const Xbyak::RegExp& address);
  void mark_card(const Xbyak::RegExp& address);
  void update_atomically(const Xbyak::RegExp& address);
  void read_header(int64_t offset);
  void jump_on_class(ir::ValueId test, bool when, const Label& target);
  void jump_on_store(ir::ValueId test, bool when, const Label& target);
  // Asks the VM whether the class in rcx is a subtype of `other`.
  Label& ask_subtype(Place other, const Label& yes, const Label& no);
  void write_allocation();
  void write_monitor();
  void write_dispatch();

  Unit& unit_;
  const ir::Function& fn_;
  const Schedule& schedule_;
  const Selection& selection_;
  const Allocation& allocation_;
  const bool counts_down_;
  const Frame frame_;

  ir::ValueId current_ = 0;
  std::vector<Label*> block_labels_;  // A block that only jumps on, or leaves, has the label of where it goes.
  std::vector<ir::BlockId> written_blocks_;
  const Label* next_label_ = nullptr;  // Of the block that follows the current one.
  Label& unwind_ = new_label();
  std::vector<Label*> exit_labels_;  // By state.
  std::vector<ir::ValueId> exits_;
  std::deque<std::function<void()>> deferred_;
};

}  // namespace craton::jit::fast
