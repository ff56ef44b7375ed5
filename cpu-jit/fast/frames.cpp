// The frame, and the ways in and out of it: entries, calls and exits. See vm/compiled/abi.hpp.

#include <algorithm>
#include <bit>
#include <cstring>

#include "cpu-jit/fast/generator.hpp"
#include "cpu-jit/methods/front/layout.hpp"

namespace craton::jit::fast {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;
using Xbyak::Reg64;

// Of the System V convention. A Java method has the thread and its caller's record in the first two.
constexpr std::array<int, 6> kArgumentRegisters = {Reg64::RDI, Reg64::RSI, Reg64::RDX,
                                                   Reg64::RCX, Reg64::R8,  Reg64::R9};
constexpr int64_t kRegisterArguments = kArgumentRegisters.size();
constexpr int64_t kFirstJavaArgument = 2;
constexpr int64_t kCallerOfRecord = offsetof(vm::CallRecord, caller);

// `base` is where those in memory start.
Place argument_place(int64_t position, int64_t base = 0) {
  return position < kRegisterArguments ? Place{Place::Kind::Register, kArgumentRegisters[position]}
                                       : Place::in_frame(base + (position - kRegisterArguments) * 8);
}

int64_t slots_of(Type type) { return ir::is_wide(type) ? 2 : 1; }

int64_t words_passed_in_memory(const ir::Function& fn, const ir::Inst& inst) {
  const int64_t operands = std::ssize(inst.operands);
  if (inst.op == Op::Offer || (inst.op == Op::Allocate && operands > 1)) return operands;
  if (inst.op != Op::Call) return inst.op == Op::CallNative ? operands - kRegisterArguments : 0;
  int64_t words = kFirstJavaArgument - kRegisterArguments;
  for (const ValueId argument : std::span(inst.operands).subspan(1)) words += slots_of(fn[argument].type);
  return words;
}

template <typename Visit>
void for_each_register(RegisterSet registers, Visit visit) {
  for (; registers != 0; registers &= registers - 1) visit(Place{Place::Kind::Register, std::countr_zero(registers)});
}

bool bytes_equal(vm::Array& a, vm::Array& b) noexcept {
  return a.length == b.length && std::memcmp(a.data<char>(), b.data<char>(), a.length) == 0;
}

}  // namespace

Generator::Frame Generator::lay_out_frame() const {
  int64_t outgoing = 0;
  for (const ir::Inst& inst : fn_.insts) {
    if (inst.block != ir::kNoBlock) outgoing = std::max(outgoing, words_passed_in_memory(fn_, inst));
  }
  Frame frame = {};
  frame.thread = outgoing * 8;
  frame.record = frame.thread + 8;
  frame.loader = frame.record + int64_t{sizeof(vm::CallRecord)};
  frame.slots = frame.loader + (unit_.code->point.method->holder->mortal_loader != nullptr ? 8 : 0);
  frame.saved = frame.slots + int64_t{allocation_.slots} * 8;
  frame.size = frame.saved + int64_t{std::popcount(allocation_.used)} * 8;
  frame.size |= 8;  // With the return address, a multiple of 16.
  return frame;
}

Place Generator::saved_place(Place reg) const {
  return Place::in_frame(frame_.saved + int64_t{std::popcount(allocation_.used & ((1U << reg.at) - 1))} * 8);
}

// From the interpreter, with its slots in rsi. The code of a loop reads those itself, through rcx.
size_t Generator::write_entry() {
  const int64_t slots = unit_.starts_at_loop() ? 0 : unit_.code->point.method->argument_slots;
  const int64_t in_memory = std::max<int64_t>(slots + kFirstJavaArgument - kRegisterArguments, 0);
  for_each_register(kSavedByC, [&](Place reg) { push(Reg64(static_cast<int>(reg.at))); });
  sub(rsp, (in_memory | 1) * 8);
  if (unit_.starts_at_loop()) mov(rcx, rsi);
  for (int64_t slot = 0; slot < slots; ++slot) {
    const Place to = argument_place(kFirstJavaArgument + slot);
    const Reg64 word = to.is_general() ? Reg64(static_cast<int>(to.at)) : rax;
    mov(word, qword[rsi + slot * 8]);
    move(to, Place::of(word), Type::Long);
  }
  xor_(esi, esi);
  Label& body = new_label();
  call(body);
  add(rsp, (in_memory | 1) * 8);
  for (int reg = kFirstXmm; reg-- > 0;) {
    if ((kSavedByC >> reg & 1) != 0) pop(Reg64(reg));
  }
  ret();
  nop(-getSize() % 16);
  L(body);
  return getSize();
}

void Generator::write_prologue() {
  sub(rsp, frame_.size);
  mov(qword[rsp + frame_.thread], rdi);
  mov(qword[rsp + frame_.record + kCallerOfRecord], rsi);
  // A frame keeps its class loaded, and the collector sees only the C++ stack of compiled code.
  if (const vm::Object* loader = unit_.code->point.method->holder->mortal_loader)
    move(Place::in_frame(frame_.loader), Place::pointer(loader), Type::Ref);
  receive_parameters();
}

void Generator::receive_parameters() {
  const int64_t beyond_frame = frame_.size + 8;
  Moves moves;
  for (const ValueId value : fn_.blocks[ir::kEntry].insts) {
    const ir::Inst& parameter = fn_[value];
    if (parameter.op != Op::Param) continue;
    if (unit_.starts_at_loop()) {
      current_ = value;
      load_element(ir::element_for(parameter.type), rcx + parameter.immediate * 8);
      continue;
    }
    const Place from = argument_place(kFirstJavaArgument + parameter.immediate, beyond_frame);
    // A caller may leave anything in the upper half.
    if (from.is_general() && from == place_of(value) && parameter.type == Type::Int)
      mov(*operand_at(from, Type::Int), *operand_at(from, Type::Int));
    moves.push_back({place_of(value), from, parameter.type});
  }
  move_all(std::move(moves));
}

void Generator::write_epilogue() {
  add(rsp, frame_.size);
  ret();
}

Label& Generator::exit_through(ValueId state) {
  if (exit_labels_[state] == nullptr) {
    exit_labels_[state] = &new_label();
    exits_.push_back(state);
  }
  return *exit_labels_[state];
}

// With the registers saved beside the slots, the frame itself is the buffer.
void Generator::write_exits() {
  const auto word_of = [&](ValueId value) -> size_t {
    const Place place = place_of(value);
    return ((place.kind == Place::Kind::Register ? saved_place(place) : place).at - frame_.slots) / 8;
  };
  Label& finish = new_label();
  L(unwind_);
  mov(edx, static_cast<uint32_t>(vm::Outcome::Status::Threw));
  L(finish);
  write_epilogue();

  Label& leave = new_label();
  L(leave);
  for_each_register(allocation_.used, [&](Place reg) { move(saved_place(reg), reg, Type::Long); });
  // They would keep their objects alive for as long as the interpreter runs.
  for_each_register(kSavedByC, [&](Place reg) { move(reg, Place::constant(0), Type::Int); });
  mov(rdi, qword[rsp + frame_.thread]);
  mov(rsi, qword[rsp + frame_.record + kCallerOfRecord]);
  mov(rdx, reinterpret_cast<uintptr_t>(unit_.code));
  mov(r8d, (frame_.size - frame_.slots) / 8);
  lea(r9, ptr[rsp + frame_.slots]);
  call_function(&vm::compiled::deoptimize);
  jmp(finish);

  for (const ValueId state : exits_) {
    L(*exit_labels_[state]);
    mov(ecx, unit_.encode_exit(state, word_of));
    jmp(leave);
  }
}

void Generator::preserving(RegisterSet live, const std::function<void()>& call) {
  for_each_register(live, [&](Place reg) { move(saved_place(reg), reg, Type::Long); });
  call();
  for_each_register(live, [&](Place reg) { move(reg, saved_place(reg), Type::Long); });
}

void Generator::call_with_words(const void* helper, std::initializer_list<Place> arguments) {
  preserving(allocation_.live_before(current_) & ~kSavedByC, [&] {
    Moves moves;
    for (const Place argument : arguments) moves.push_back({argument_place(std::ssize(moves)), argument});
    move_all(std::move(moves));
    call_function(helper);
  });
}

void Generator::fill_record(const Reg64& to) {
  mov(to, reinterpret_cast<uintptr_t>(unit_.site_at(inst().position)));
  mov(qword[rsp + frame_.record], to);
  lea(to, ptr[rsp + frame_.record]);
}

// Each value is extended with zeros, as the interpreter has it.
void Generator::fill_outgoing(std::span<const ValueId> values) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] != ir::kNoValue) mov(qword[rsp + i * 8], general(values[i], rax).cvt64());
  }
}

void Generator::write_call() {
  preserving(allocation_.live_through(current_), [&] {
    Moves moves = {{Place::of(r10), in(0), Type::Ref}};
    int64_t position = kFirstJavaArgument;
    for (size_t i = 1; i < inst().operands.size(); position += slots_of(type_of(i++)))
      moves.push_back({argument_place(position), in(i), type_of(i)});
    move_all(std::move(moves));
    mov(rdi, qword[rsp + frame_.thread]);
    fill_record(rsi);
    call(qword[r10 + layout::kCompiled]);
  });
  finish(rax);
}

void Generator::write_native_call() {
  const ir::Inst& inst = this->inst();
  const bool is_floating = ir::is_floating(inst.type);
  preserving(allocation_.live_through(current_) & ~kSavedByC, [&] {
    Moves moves;
    int64_t words = 0;
    int64_t next_xmm = kFirstXmm;
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      const Place to = ir::is_floating(type_of(i)) ? Place{Place::Kind::Register, next_xmm++} : argument_place(words++);
      moves.push_back({to, in(i), type_of(i)});
    }
    move_all(std::move(moves));
    inst.op == Op::BytesEqual ? call_function(&bytes_equal) : call_function(fn_.symbol_of(inst).address);
    if (inst.type == Type::Bool) movzx(eax, al);
    if (is_floating) movaps(xmm15, xmm0);
  });
  is_floating ? finish(xmm15) : finish(rax);
}

void Generator::write_offer() {
  fill_outgoing(inst().operands);
  preserving(allocation_.live_through(current_) & ~kSavedByC, [&] {
    mov(rdi, qword[rsp + frame_.thread]);
    fill_record(rsi);
    mov(rdx, reinterpret_cast<uintptr_t>(fn_.symbol_of(inst()).address));
    mov(rcx, rsp);
    call_function(&vm::compiled::enter_loop);
  });
  finish(rax);
}

}  // namespace craton::jit::fast
