// Fields, elements, allocation, type tests and locks, in terms of the VM's layout.

#include <fmt/core.h>

#include <stdexcept>

#include "cpu-jit/fast/generator.hpp"
#include "cpu-jit/methods/front/facts.hpp"
#include "cpu-jit/methods/front/layout.hpp"
#include "vm/heap/heap.hpp"
#include "vm/jdk/known.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/sync/thin_lock.hpp"

namespace craton::jit::fast {
namespace {

using ir::Element;
using ir::Op;
using ir::Ordering;
using ir::Type;
using ir::ValueId;
using Xbyak::RegExp;

constexpr int64_t kLength = sizeof(vm::Object);

// Classes lie in the low 2 GB.
uint32_t word_of(const vm::Class& klass) { return reinterpret_cast<uintptr_t>(&klass); }

}  // namespace

void Generator::write_heap_access() {
  const ir::Inst& inst = this->inst();
  const ir::Symbol symbol = info(inst.op).immediate == ir::Immediate::Symbol ? fn_.symbol_of(inst) : ir::Symbol{};
  const Element element = info(inst.op).immediate == ir::Immediate::Element ? inst.element() : symbol.element;
  switch (inst.op) {
    case Op::Length: return read_header(kLength);
    case Op::ClassOf: return read_header(0);
    case Op::Load:
    case Op::LoadField:
    case Op::Read:
    case Op::ReadOrdered: return load_element(element, address_of_access());
    case Op::Store:
    case Op::StoreField:
    case Op::Write: {
      const RegExp address = address_of_access();
      store_element(element, address);
      if (element == Element::Reference && unit_.needs_barrier(inst)) mark_card(address);
      [[fallthrough]];
    }
    case Op::Fence:
      // The processor keeps every other order by itself.
      if (symbol.ordering == Ordering::Volatile) {
        lock();
        add(dword[rsp - 64], 0);
      }
      return;
    case Op::Exchange:
    case Op::FetchAdd:
    case Op::CompareExchange: return update_atomically(address_of_access());
    case Op::Dispatch: return write_dispatch();
    case Op::Lock:
    case Op::Unlock: return write_monitor();
    case Op::Allocate: return write_allocation();
    default: throw std::logic_error(fmt::format("a compiled method has no {}", info(inst.op).text));
  }
}

// It may be in terms of rcx and rdx.
RegExp Generator::address_of_access() {
  const ir::Inst& inst = this->inst();
  const RegExp base = pointer_in(0, rcx);
  if (inst.op == Op::LoadField || inst.op == Op::StoreField) return base + fn_.symbol_of(inst).offset;
  const bool is_element = inst.op == Op::Load || inst.op == Op::Store;
  const int scale = is_element ? classfile::size_of(inst.element()) : 1;
  const int64_t header = is_element ? sizeof(vm::Array) : 0;
  if (const std::optional<int32_t> index = as_immediate(in(1)); index && *index >= 0 && *index < INT32_MAX / 16)
    return base + (header + int64_t{*index} * scale);
  return base + pointer_in(1, rdx) * scale + header;
}

void Generator::load_element(Element element, const RegExp& address) {
  if (ir::is_floating(inst().type)) {
    const Xbyak::Xmm result = xmm_result();
    inst().type == Type::Double ? movsd(result, qword[address]) : movss(result, dword[address]);
    return finish(result);
  }
  const Xbyak::Reg32e result = general_result();
  if (element == Element::Char) {
    movzx(result, word[address]);
  } else if (const int size = classfile::size_of(element); size < 4) {
    movsx(result, size == 1 ? byte[address] : word[address]);
  } else {
    mov(result, ptr[address]);
  }
  finish(result);
}

void Generator::store_element(Element element, const RegExp& address) {
  const ValueId stored = inst().operands.back();
  const Place value = place_of(stored);
  const int bits = classfile::size_of(element) * 8;
  const Xbyak::Address to = Xbyak::AddressFrame(bits)[address];
  if (value.is_xmm())
    return bits == 64 ? movsd(to, in_xmm(value, Type::Double)) : movss(to, in_xmm(value, Type::Float));
  if (const std::optional<int32_t> immediate = as_immediate(value))
    return mov(to, bits < 32 ? *immediate & ((1 << bits) - 1) : *immediate);
  mov(to, general(stored, rax).changeBit(bits));
}

void Generator::mark_card(const RegExp& address) {
  lea(rax, ptr[address]);
  shr(rax, vm::CardTable::kShift);
  and_(eax, vm::card_table.mask);
  mov(byte[rax + reinterpret_cast<uintptr_t>(vm::card_table.cards)], vm::CardTable::kDirty);
}

void Generator::update_atomically(const RegExp& address) {
  const Type type = inst().type;
  lea(rdx, ptr[address]);
  if (type == Type::Ref) mark_card(rdx);
  move(Place::of(rax), in(2), type);
  if (inst().op == Op::CompareExchange) {
    const Xbyak::Reg32e replacement = general(inst().operands[3], rcx);
    lock();
    cmpxchg(ptr[rdx], replacement);
  } else if (inst().op == Op::FetchAdd) {
    lock();
    xadd(ptr[rdx], sized(rax, type));
  } else {
    xchg(ptr[rdx], sized(rax, type));
  }
  finish(rax);
}

// For null, 0.
void Generator::read_header(int64_t offset) {
  const Xbyak::Reg64 object = pointer_in(0, rcx);
  if (!selection_.may_meet_null[current_]) {
    mov(general_result().cvt32(), dword[object + offset]);
    return finish(general_result());
  }
  Label& done = new_label();
  xor_(eax, eax);
  test(object, object);
  jz(done, T_SHORT);
  mov(eax, dword[object + offset]);
  L(done);
  finish(rax);
}

Label& Generator::ask_subtype(Place other, const Label& yes, const Label& no) {
  return out_of_line([this, other, &yes, &no] {
    call_helper(&vm::compiled::is_subtype, {Place::of(rcx), other});
    test(al, al);
    jnz(yes);
    jmp(no);
  });
}

void Generator::jump_on_class(ValueId question, bool when, const Label& target) {
  const ir::Inst& asked = fn_[question];
  const auto& klass = named<vm::Class>(asked);
  Label& onward = new_label();
  const Label& yes = when ? target : onward;
  const Label& no = when ? onward : target;
  const Xbyak::Reg32e object = general(asked.operands[0], rax);
  if (selection_.may_meet_null[question]) {
    test(object, object);
    jz(fn_.constant(asked.operands[1]) == 1 ? yes : no);
  }
  if (has_no_subtypes(klass)) {
    cmp(dword[object], word_of(klass));
  } else if (mov(ecx, dword[object]); klass.display_index < vm::Class::kDisplaySize) {
    cmp(dword[rcx + layout::kDisplay + int64_t{klass.display_index} * 8], word_of(klass));
  } else if (klass.is_interface()) {
    mov(eax, dword[rcx + layout::kInterfaceTable + int64_t{klass.interface_bucket} * 4]);
    cmp(eax, vm::Class::kSharedBucket);
    je(ask_subtype(Place::pointer(&klass), yes, no));
    cmp(eax, word_of(klass));
  } else {
    cmp(ecx, word_of(klass));
    jne(ask_subtype(Place::pointer(&klass), yes, no));
  }
  jump_if(when ? Flags::Equal : Flags::NotEqual, target);
  L(onward);
}

void Generator::jump_on_store(ValueId question, bool when, const Label& target) {
  Label& onward = new_label();
  const Label& yes = when ? target : onward;
  // Most arrays hold Object, and then the value's header, which may not be in the cache, is not read.
  mov(edx, dword[general(fn_[question].operands[0], rdx)]);
  mov(rdx, qword[rdx + layout::kComponent]);
  cmp(edx, word_of(*vm::kObjectClass));
  je(yes);
  const Xbyak::Reg32e value = general(fn_[question].operands[1], rcx);
  if (selection_.may_meet_null[question]) {
    test(value, value);
    jz(yes);
  }
  mov(ecx, dword[value]);
  cmp(ecx, edx);
  je(yes);
  movzx(eax, byte[rdx + layout::kDisplayIndex]);
  cmp(eax, vm::Class::kDisplaySize);
  je(ask_subtype(Place::of(rdx), yes, when ? onward : target));
  cmp(qword[rcx + rax * 8 + layout::kDisplay], rdx);
  jump_if(when ? Flags::Equal : Flags::NotEqual, target);
  L(onward);
}

// The result's place may be one that the state needs, so it is written last.
void Generator::write_allocation() {
  const auto& klass = named<vm::Class>(inst());
  const size_t dimensions = inst().operands.size();
  Label& done = new_label();
  const Label& slow = out_of_line([this, &klass, dimensions, &done] {
    const Place thread = Place::in_frame(frame_.thread);
    if (dimensions == 0) call_helper(&vm::compiled::new_object, {thread, Place::pointer(&klass)});
    if (dimensions == 1) call_helper(&vm::compiled::new_array, {thread, Place::pointer(&klass), in(0)});
    if (dimensions > 1) {
      fill_outgoing(inst().operands);
      mov(rdx, rsp);
      call_helper(&vm::compiled::new_multi_array,
                  {thread, Place::pointer(&klass), Place::of(rdx), Place::constant(static_cast<ir::Bits>(dimensions))});
    }
    test(rax, rax);
    jnz(done);
    jmp(exit());
  });
  if (dimensions > 1) {
    jmp(slow);
  } else {
    mov(rdx, qword[rsp + frame_.thread]);
    mov(rax, qword[rdx + layout::kBufferNext]);
    if (dimensions == 0) {
      lea(rcx, ptr[rax + klass.allocation_size()]);
    } else {
      const Xbyak::Reg32e length = general(inst().operands[0], rcx);
      cmp(length, vm::inline_array_limit(klass));
      jae(slow);
      lea(rcx, ptr[rax + length.cvt64() * (1 << klass.element_shift) + (sizeof(vm::Array) + 7)]);
      and_(rcx, -8);
    }
    cmp(rcx, qword[rdx + layout::kBufferEnd]);
    ja(slow);
    mov(qword[rdx + layout::kBufferNext], rcx);
    mov(dword[rax], word_of(klass));
    if (dimensions == 1) mov(dword[rax + kLength], general(inst().operands[0], rcx));
  }
  L(done);
  finish(rax);
}

// Swaps the lock word between free and held once by this thread, or has a helper do more.
void Generator::write_monitor() {
  const bool locks = inst().op == Op::Lock;
  Label& done = new_label();
  const Xbyak::Reg64 object = pointer_in(0, rdx);
  const Xbyak::Reg32& mine = locks ? ecx : eax;
  const Xbyak::Reg32& free = locks ? eax : ecx;
  mov(rax, qword[rsp + frame_.thread]);
  mov(mine, dword[rax + layout::kThreadId]);
  shl(mine, vm::kOwnerShift);
  xor_(free, free);
  const Label& slow = out_of_line([this, locks, &done] {
    const Place thread = Place::in_frame(frame_.thread);
    if (locks) fill_record(rcx);
    locks ? call_helper(&vm::compiled::lock, {thread, Place::of(rcx), in(0)})
          : call_helper(&vm::compiled::unlock, {thread, in(0)});
    test(al, al);
    jnz(done);
    jmp(exit());
  });
  // A swap that fails takes as long as one that succeeds.
  cmp(dword[object + layout::kLockWord], eax);
  jne(slow);
  lock();
  cmpxchg(dword[object + layout::kLockWord], ecx);
  jne(slow);
  L(done);
}

// A selection that the class does not remember yet is the interpreter's to make.
void Generator::write_dispatch() {
  const auto& resolved = named<vm::Method>(inst());
  Label& search = new_label();
  const auto bucket = static_cast<int64_t>(vm::dispatch_bucket_of(resolved));
  mov(rax, qword[pointer_in(0, rax) + layout::kInterfaceDispatch + bucket * 8]);
  mov(rcx, reinterpret_cast<uintptr_t>(&resolved));
  L(search);
  test(rax, rax);
  jz(exit());
  cmp(qword[rax + layout::kSelector], rcx);
  jne(out_of_line([this, &search] {
    mov(rax, qword[rax + layout::kNextDispatch]);
    jmp(search);
  }));
  mov(general_result(), qword[rax + layout::kTarget]);
  finish(general_result());
}

}  // namespace craton::jit::fast
