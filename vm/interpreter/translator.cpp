#include "vm/interpreter/translator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "classfile/bytecode.hpp"
#include "vm/interpreter/flow.hpp"
#include "vm/interpreter/operand_stack.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm {
namespace {

using classfile::Flow;
using classfile::Instruction;
using classfile::Opcode;
using classfile::Tag;
using Operand = OperandStack::Operand;

// In the order of ifeq to ifle, and of the branch ops.
enum Condition : uint8_t { kEq, kNe, kLt, kGe, kGt, kLe };

Condition condition_of(Opcode opcode, Opcode first) {
  return static_cast<Condition>(static_cast<int>(opcode) - static_cast<int>(first));
}

// The condition that holds with its operands swapped.
Condition mirrored(Condition condition) {
  constexpr Condition kMirrored[] = {kEq, kNe, kGt, kLe, kLt, kGe};
  return kMirrored[condition];
}

bool is_commutative(Op op) {
  constexpr Op kOps[] = {Op::Iadd, Op::Imul, Op::Iand, Op::Ior, Op::Ixor,
                         Op::Ladd, Op::Lmul, Op::Land, Op::Lor, Op::Lxor};
  return std::ranges::count(kOps, op) > 0;
}

class Translator {
 public:
  Translator(Thread& thread, Method& method, std::span<LoopSite* const> loops)
      : thread_(thread),
        method_(method),
        code_(*method.info->code),
        pool_(method.pool()),
        labels_(find_labels(method.file(), *method.info)),
        out_(method, loops),
        stack_(out_, code_.max_locals) {}

  std::unique_ptr<Translation> run() {
    if (method_.is(classfile::kSynchronized)) out_.emit({.op = Op::LockMethod, .constant = {}});
    if (is_probed_) out_.emit({.op = Op::Probe, .a = kMethodEntry, .constant = {}});
    std::optional<uint32_t> falls_from;
    for (uint32_t bci = 0; bci < code_.bytecode.size(); bci = at_.next) {
      at_ = classfile::decode(code_.bytecode, bci);
      if (labels_[bci]) {
        begin_block(falls_from);
      } else if (!falls_from) {
        continue;
      }
      out_.begin_bytecode({static_cast<uint16_t>(bci), stack_.depth()});
      if (is_probed_) probe();
      translate_one();
      const Flow flow = classfile::info(at_.opcode).flow;
      falls_from = flow == Flow::Next || flow == Flow::Branch ? std::optional(at_.bci) : std::nullopt;
    }
    return out_.finish();
  }

 private:
  void begin_block(std::optional<uint32_t> falls_from) {
    const Label label = labels_[at_.bci];
    out_.begin_bytecode({static_cast<uint16_t>(at_.bci), static_cast<uint16_t>(label.depth)});
    if (falls_from) stack_.settle_all();
    stack_.reset(label.depth);
    out_.place_label(falls_from, label.starts_loop);
  }

  // The frame is then exactly the JVM's, and nothing is merged across it.
  void probe() {
    uint16_t kinds = kAnyBytecode;
    if (classfile::within(at_.opcode, Opcode::Ireturn, Opcode::Return)) kinds |= kMethodExit;
    if (classfile::within(at_.opcode, Opcode::Getstatic, Opcode::Putfield)) kinds |= kFieldAccess;
    effect(Op::Probe, kinds, 0);
  }

  void translate_one() {
    const classfile::OpcodeInfo& info = classfile::info(at_.opcode);
    switch (at_.opcode) {
#define CASE(name, ...) case Opcode::name:
#define BINARY(name, X, Y, value) CASE(name) return binary(Op::name, kSlotsOf<X>, kSlotsOf<Y>);
#define UNARY(name, ...) CASE(name) return unary(Op::name, info.pops, info.pushes);
#define LOAD(name, ...) CASE(name) return array_load(Op::name, info.pushes);
#define STORE(name, ...) CASE(name) return array_store(Op::name, info.pops - 2);
      // clang-format off
      CRATON_BINARY_OPS(BINARY)
      CRATON_DIVISION_OPS(BINARY)
      CRATON_UNARY_OPS(UNARY) UNARY(Arraylength)
      CRATON_ARRAY_LOADS(LOAD)
      CRATON_ARRAY_STORES(STORE) STORE(Bastore) STORE(Aastore)

      CASE(Nop) return;
      CASE(AconstNull) return stack_.push_constant(Slot::of(nullptr), 1);
      CASE(Sipush) return stack_.push_constant(Slot::of(at_.value), 1);
      CASE(Lconst0) CASE(Lconst1) return small_constant<int64_t>(Opcode::Lconst0);
      CASE(Fconst0) CASE(Fconst1) CASE(Fconst2) return small_constant<float>(Opcode::Fconst0);
      CASE(Dconst0) CASE(Dconst1) return small_constant<double>(Opcode::Dconst0);
      CASE(Ldc) CASE(Ldc2W) return pool_constant(info.pushes);

      CASE(Iload) CASE(Lload) CASE(Fload) CASE(Dload) CASE(Aload) return stack_.push_local(at_.index, info.pushes);
      CASE(Istore) CASE(Lstore) CASE(Fstore) CASE(Dstore) CASE(Astore) return store_local(info.pops);
      CASE(Iinc) return increment();

      CASE(Pop) CASE(Pop2) return discard(info.pops);
      CASE(Dup) CASE(DupX1) CASE(DupX2) CASE(Dup2) CASE(Dup2X1) CASE(Dup2X2)
        return stack_.duplicate(info.pushes - info.pops, 2 * info.pops - info.pushes);
      CASE(Swap) stack_.duplicate(1, 1); return discard(1);

      CASE(Ifeq) CASE(Ifne) CASE(Iflt) CASE(Ifge) CASE(Ifgt) CASE(Ifle)
        return branch_on_zero(Op::IfIntEq, condition_of(at_.opcode, Opcode::Ifeq));
      CASE(Ifnull) CASE(Ifnonnull) return branch_on_zero(Op::IfLongEq, condition_of(at_.opcode, Opcode::Ifnull));
      CASE(IfIcmpeq) CASE(IfIcmpne) CASE(IfIcmplt) CASE(IfIcmpge) CASE(IfIcmpgt) CASE(IfIcmple)
        return branch_on_pair(Op::IfIntEq, condition_of(at_.opcode, Opcode::IfIcmpeq), 1);
      CASE(IfAcmpeq) CASE(IfAcmpne) return branch_on_pair(Op::IfLongEq, condition_of(at_.opcode, Opcode::IfAcmpeq), 1);
      CASE(Goto) stack_.settle_all(); return out_.emit_goto(at_.bci, at_.target);
      CASE(Jsr) return subroutine_call();
      CASE(Ret) return subroutine_return();
      CASE(Tableswitch) return multiway(Op::TableSwitch);
      CASE(Lookupswitch) return multiway(Op::LookupSwitch);
      CASE(Ireturn) CASE(Lreturn) CASE(Freturn) CASE(Dreturn) CASE(Areturn) CASE(Return) return leave(info.pops);
      CASE(Athrow) return consume(Op::Athrow);

      CASE(Getstatic) CASE(Getfield) CASE(Putstatic) CASE(Putfield) return field_access();
      CASE(Invokevirtual) CASE(Invokespecial) CASE(Invokestatic) CASE(Invokeinterface) CASE(Invokedynamic)
      CASE(Multianewarray) return call();
      CASE(New) return produce(Op::Link, 1);
      CASE(Newarray) return primitive_array();
      CASE(Anewarray) CASE(Instanceof) return unary(Op::Link, 1, 1);
      CASE(Checkcast) return use(Op::Link, 0, stack_.peek_slot());
      CASE(Monitorenter) return consume(Op::Monitorenter);
      CASE(Monitorexit) return consume(Op::Monitorexit);
      // clang-format on
#undef CASE
#undef BINARY
#undef UNARY
#undef LOAD
#undef STORE
      default: throw FatalError(fmt::format("the decoder left a {} in {}", info.mnemonic, method_.pretty_name()));
    }
  }

  // The operands have been popped.
  void produce(Op op, int width, uint16_t b = 0, uint16_t c = 0, Slot constant = {}) {
    out_.emit_result({.op = op, .a = stack_.push_at_home(width), .b = b, .c = c, .constant = constant});
  }
  void use(Op op, uint16_t a, uint16_t b, uint16_t c = 0, Slot constant = {}) {
    out_.emit({.op = op, .a = a, .b = b, .c = c, .constant = constant});
  }
  // Deoptimisation resumes after an instruction that has an effect, so all operands must be at home there.
  void effect(Op op, uint16_t a, uint16_t b, uint16_t c = 0) {
    stack_.settle_all();
    use(op, a, b, c);
  }
  void consume(Op op) { effect(op, 0, stack_.pop_slot()); }
  void discard(int width) { stack_.pop(width); }
  void unary(Op op, int operand_width, int result_width) { produce(op, result_width, stack_.pop_slot(operand_width)); }

  void binary(Op op, int x_width, int y_width) {
    if (op >= Op::Lcmp && op <= Op::Dcmpg && fuse_with_branch(op, x_width)) return;
    const int width = classfile::info(at_.opcode).pushes;
    Operand y = stack_.pop(y_width);
    Operand x = stack_.pop(x_width);
    if (x.is_constant && is_commutative(op)) std::swap(x, y);
    const uint16_t b = stack_.slot_of(x);
    if (y.is_constant) return produce(constant_twin(op), width, b, 0, y.constant);
    produce(op, width, b, y.slot);
  }

  template <typename T>
  void small_constant(Opcode zero) {
    const int value = static_cast<int>(at_.opcode) - static_cast<int>(zero);
    stack_.push_constant(Slot::of(static_cast<T>(value)), kSlotsOf<T>);
  }

  void pool_constant(int width) {
    switch (pool_.tag(at_.index)) {
      case Tag::Integer:
      case Tag::Float: return stack_.push_constant(Slot::of(pool_.int_value(at_.index)), width);
      case Tag::Long:
      case Tag::Double: return stack_.push_constant(Slot::of(pool_.long_value(at_.index)), width);
      default: return produce(Op::Link, width);
    }
  }

  void store_local(int width) {
    const Operand value = stack_.pop(width);
    for (int i = 0; i < width; ++i) stack_.settle_copies_of(at_.index + i);
    if (value.is_constant) return use(Op::Constant, at_.index, 0, 0, value.constant);
    if (!value.is_at_home() || !out_.redirect_result(value.home, at_.index)) out_.emit_move(at_.index, value.slot);
  }

  void increment() {
    stack_.settle_copies_of(at_.index);
    use(Op::IaddConstant, at_.index, at_.index, 0, Slot::of(at_.value));
  }

  void array_load(Op op, int width) {
    const uint16_t index = stack_.pop_slot();
    produce(op, width, stack_.pop_slot(), index);
  }

  void array_store(Op op, int width) {
    const uint16_t value = stack_.pop_slot(width);
    const uint16_t index = stack_.pop_slot();
    effect(op, value, stack_.pop_slot(), index);
  }

  void primitive_array() {
    Class& array_class = array_class_of(thread_, primitive_class(classfile::newarray_type(at_.value)));
    produce(Op::NewArray, 1, stack_.pop_slot(), 0, Slot::of(&array_class));
  }

  void field_access() {
    const int width = classfile::slot_count(classfile::type_of(pool_.member(at_.index).descriptor));
    if (at_.opcode == Opcode::Getstatic) return produce(Op::Link, width);
    if (at_.opcode == Opcode::Getfield) return unary(Op::Link, 1, width);
    const uint16_t value = stack_.pop_slot(width);
    effect(Op::Link, value, at_.opcode == Opcode::Putfield ? stack_.pop_slot() : 0);
  }

  void call() {
    if (at_.opcode == Opcode::Invokespecial && is_object_constructor(pool_.member(at_.index))) return discard(1);
    const auto [pops, pushes] = classfile::stack_effect(at_, pool_);
    const uint16_t arguments = stack_.pop_arguments(pops);
    if (pushes == 0) return use(Op::Link, arguments, arguments);
    produce(Op::Link, pushes, arguments, at_.opcode == Opcode::Multianewarray ? pops : 0);
  }

  void jump(Op op, uint16_t b, uint16_t c, int32_t immediate) {
    stack_.settle_all();
    out_.emit_jump({.op = op, .b = b, .c = c, .jump = {immediate, 0}}, at_.bci, at_.target);
  }

  void branch_on_zero(Op family, Condition condition) {
    jump(constant_twin(op_after(family, 2 * condition)), stack_.pop_slot(), 0, 0);
  }

  void branch_on_pair(Op family, Condition condition, int width) {
    Operand y = stack_.pop(width);
    Operand x = stack_.pop(width);
    if (x.is_constant) {
      std::swap(x, y);
      condition = mirrored(condition);
    }
    const Op op = op_after(family, 2 * condition);
    const uint16_t b = stack_.slot_of(x);
    const auto immediate = y.constant.as<int32_t>();
    if (y.is_constant && (family == Op::IfIntEq || y.constant.as<int64_t>() == immediate)) {
      return jump(constant_twin(op), b, 0, immediate);
    }
    jump(op, b, stack_.slot_of(y), 0);
  }

  // A three-way comparison and the branch on its result become one instruction.
  bool fuse_with_branch(Op comparison, int width) {
    if (labels_[at_.next] || is_probed_) return false;
    const Instruction branch = classfile::decode(code_.bytecode, at_.next);
    if (branch.opcode < Opcode::Ifeq || branch.opcode > Opcode::Ifle) return false;
    at_ = branch;
    Condition condition = condition_of(branch.opcode, Opcode::Ifeq);
    if (comparison == Op::Lcmp) {
      branch_on_pair(Op::IfLongEq, condition, width);
      return true;
    }
    uint16_t y = stack_.pop_slot(width);
    uint16_t x = stack_.pop_slot(width);
    // The ops treat NaN as "greater", as fcmpg does; fcmpl is the same seen from the other side.
    if (comparison == Op::Fcmpl || comparison == Op::Dcmpl) {
      std::swap(x, y);
      condition = mirrored(condition);
    }
    jump(op_after(width == 1 ? Op::IfFloatEq : Op::IfDoubleEq, condition), x, y, 0);
    return true;
  }

  void multiway(Op op) {
    const std::vector<classfile::SwitchCase> cases = classfile::switch_cases(code_.bytecode, at_);
    const uint16_t key = stack_.pop_slot();
    stack_.settle_all();
    out_.emit({.op = op, .b = key, .jump = {cases.empty() ? 0 : cases[0].key, static_cast<int32_t>(cases.size())}});
    for (const auto& option : cases) out_.emit_jump({.op = Op::Goto, .jump = {option.key, 0}}, at_.bci, option.target);
    jump(Op::Goto, 0, 0, 0);
  }

  void subroutine_call() {
    stack_.settle_all();
    out_.emit_jump({.op = Op::Jsr, .a = stack_.next_home(), .jump = {}}, at_.bci, at_.target);
  }

  void subroutine_return() {
    stack_.settle_all();
    use(Op::Ret, 0, at_.index);
  }

  // ireturn narrows to the declared type. javac's code never needs it, so the JDK's is spared.
  void narrow_result() {
    switch (method_.holder->is_jdk ? Type::Int : method_.result) {
      case Type::Boolean: return produce(Op::IandConstant, 1, stack_.pop_slot(), 0, Slot::of(1));
      case Type::Byte: return unary(Op::I2b, 1, 1);
      case Type::Char: return unary(Op::I2c, 1, 1);
      case Type::Short: return unary(Op::I2s, 1, 1);
      default: return;
    }
  }

  void leave(int width) {
    narrow_result();
    const uint16_t value = width > 0 ? stack_.pop_slot(width) : 0;
    if (method_.is(classfile::kSynchronized)) use(Op::UnlockMethod, 0, 0);
    use(width > 0 ? Op::Return : Op::ReturnVoid, 0, value);
  }

  Thread& thread_;
  Method& method_;
  const classfile::Code& code_;
  const classfile::ConstantPool& pool_;
  std::vector<Label> labels_;
  Assembler out_;
  OperandStack stack_;
  Instruction at_;
  const bool is_probed_ = debugger_hook != nullptr;
};

}  // namespace

std::unique_ptr<Translation> translate(Thread& thread, Method& method, std::span<LoopSite* const> loops) {
  if (method.frame_slots > UINT16_MAX) {
    throw_new(thread, "java/lang/StackOverflowError",
              fmt::format("{} needs {} slots, and a frame has at most {}", method.pretty_name(), method.frame_slots,
                          UINT16_MAX));
  }
  return Translator(thread, method, loops).run();
}

}  // namespace craton::vm
