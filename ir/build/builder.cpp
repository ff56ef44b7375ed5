#include "ir/build/builder.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "classfile/members.hpp"
#include "ir/build/flow_graph.hpp"
#include "ir/build/intrinsics.hpp"
#include "ir/core/verifier.hpp"
#include "ir/passes/passes.hpp"

namespace craton::ir {
namespace {

using classfile::Flow;
using classfile::Instruction;
using classfile::Opcode;
using classfile::Tag;

// The JVM lists each family of opcodes in these orders.
constexpr Type kTypes[] = {Type::Int, Type::Long, Type::Float, Type::Double, Type::Ref};
constexpr Element kElements[] = {Element::Int,       Element::Long, Element::Float, Element::Double,
                                 Element::Reference, Element::Byte, Element::Char,  Element::Short};

constexpr int operator-(Opcode a, Opcode b) { return static_cast<int>(a) - static_cast<int>(b); }

constexpr bool has_effect(Opcode opcode) {
  using enum Opcode;
  return within(opcode, Iastore, Sastore) || opcode == Putstatic || within(opcode, Putfield, Invokedynamic) ||
         within(opcode, Monitorenter, Monitorexit);
}

// For the instructions that name a class or a member, or use a monitor.
std::optional<Op> op_for(Opcode opcode) {
  if (within(opcode, Opcode::Getstatic, Opcode::New)) {
    static_assert(static_cast<int>(Op::New) - static_cast<int>(Op::GetStatic) == Opcode::New - Opcode::Getstatic);
    return static_cast<Op>(static_cast<int>(Op::GetStatic) + (opcode - Opcode::Getstatic));
  }
  switch (opcode) {
    case Opcode::Anewarray: return Op::NewRefArray;
    case Opcode::Multianewarray: return Op::NewMultiArray;
    case Opcode::Checkcast: return Op::CheckCast;
    case Opcode::Instanceof: return Op::InstanceOf;
    case Opcode::Monitorenter: return Op::Lock;
    case Opcode::Monitorexit: return Op::Unlock;
    default: return std::nullopt;
  }
}

// Locals, then the operand stack. The upper half of a long or a double is kNoValue.
using Slots = std::vector<ValueId>;

constexpr char kMalformed[] = "its bytecode does not verify";
[[noreturn]] void malformed() { throw Error{kMalformed}; }

// Runs the bytecode once, block by block, on a frame of values. Every merge gets a phi for each live slot.
class Builder {
 public:
  Builder(const classfile::ClassFile& owner, const classfile::MethodInfo& method, bool resumable)
      : pool_(owner.pool), method_(method), locals_(method.code->max_locals), resumable_(resumable) {}

  Result<Function> build_from_call() {
    arguments_ = classfile::argument_slots(method_);
    if (arguments_.size() > locals_) return Error{kMalformed};
    std::vector<Type> frame(locals_, Type::Void);
    for (size_t slot = 0; slot < arguments_.size(); ++slot) frame[slot] = type_of(classfile::type_of(arguments_[slot]));
    return build_from(0, frame);
  }

  // `frame` gives the type of each slot there.
  Result<Function> build_from(uint32_t start_bci, const std::vector<Type>& frame) try {
    graph_ = CRATON_TRY_VALUE(build_flow_graph(*method_.code, start_bci));
    // Bytecode block i starts in block i + 1.
    fn_.blocks.resize(graph_.blocks.size() + 1);
    entry_slots_.resize(graph_.blocks.size());
    for (const Type type : frame)
      slots_.push_back(type == Type::Void ? kNoValue : emit(Op::Param, type, {}, slots_.size()));
    jump_to(graph_.order[0]);
    for (const uint32_t block : graph_.order) translate_block(block);
    remove_trivial_phis(fn_);
    tell_booleans_from_bytes();
    compact(fn_);
    CRATON_TRY(verify(fn_));
    return std::move(fn_);
  } catch (const Error& error) {
    return error;
  }

 private:
  ValueId emit(Op op, Type type, std::vector<ValueId> operands = {}, int64_t immediate = 0) {
    return fn_.add(block_, {op, type, std::move(operands), immediate, bci_});
  }

  ValueId constant(Type type, Bits bits) {
    const auto [at, is_new] = constants_.try_emplace({type, bits});
    if (is_new) at->second = fn_.add_constant(type, bits);
    return at->second;
  }

  ValueId compare(Condition condition, ValueId left, ValueId right) {
    return emit(Op::Compare, Type::Bool, {left, right}, static_cast<int64_t>(condition));
  }

  static ValueId defined(ValueId value) {
    if (value == kNoValue) malformed();
    return value;
  }

  void push(ValueId value) {
    slots_.push_back(value);
    if (is_wide(fn_[value].type)) slots_.push_back(kNoValue);
    if (slots_.size() > locals_ + method_.code->max_stack) malformed();
  }

  Slots pop_slots(size_t count) {
    if (slots_.size() < locals_ + count) malformed();
    Slots top(slots_.end() - count, slots_.end());
    slots_.resize(slots_.size() - count);
    return top;
  }

  // The values that an instruction takes from the stack, deepest first.
  std::vector<ValueId> pop_values(size_t slots, int expected) {
    std::vector<ValueId> values = pop_slots(slots);
    std::erase(values, kNoValue);
    if (expected >= 0 && std::ssize(values) != expected) malformed();
    return values;
  }

  std::vector<ValueId> pop_operands(const Instruction& in, int count) {
    return pop_values(info(in.opcode).pops, count);
  }

  // The frame once `count` of the block's instructions have run.
  void record_state(const BytecodeBlock& block, size_t count) {
    Slots frame = slots_;
    const std::vector<bool> live = live_locals(graph_, block, count);
    for (size_t local = 0; local < locals_; ++local) frame[local] = live[local] ? frame[local] : kNoValue;
    emit(Op::StateAfter, Type::Void, std::move(frame));
  }

  void take_exception_if_handler() {
    if (std::ranges::count(method_.code->handlers, bci_, &classfile::ExceptionHandler::handler) == 0) return;
    for (const BytecodeBlock& other : graph_.blocks) {
      // javac never jumps to a handler, and one that is jumped to would find no exception.
      if (std::ranges::count(other.successors, block_ - 1) > 0) malformed();
    }
    slots_.back() = emit(Op::Caught, Type::Ref);
  }

  // Adds the edge from the current block to a bytecode block, and hands it the frame.
  void flow_to(uint32_t target, Slots slots) {
    const BytecodeBlock& block = graph_.blocks[target];
    for (size_t local = 0; local < locals_; ++local)
      slots[local] = block.live[local] ? defined(slots[local]) : kNoValue;
    fn_.add_edge(block_, target + 1);
    Slots& entry = entry_slots_[target];
    if (fn_.blocks[target + 1].predecessors.size() == 1) {
      entry = slots;
      for (ValueId& value : entry) {
        if (value == kNoValue || block.arrivals == 1) continue;
        value = fn_.add(target + 1, {.op = Op::Phi, .type = fn_[value].type, .position = block.instructions[0].bci});
      }
    }
    if (entry.size() != slots.size()) malformed();
    for (size_t slot = 0; block.arrivals > 1 && slot < entry.size(); ++slot) {
      if (entry[slot] != kNoValue) fn_[entry[slot]].operands.push_back(defined(slots[slot]));
    }
  }

  void jump_to(uint32_t target) {
    emit(Op::Jump, Type::Void);
    flow_to(target, slots_);
  }

  void translate_block(uint32_t index) {
    const BytecodeBlock& block = graph_.blocks[index];
    block_ = index + 1;
    slots_ = entry_slots_[index];
    bci_ = block.instructions[0].bci;
    if (resumable_) take_exception_if_handler();
    if (resumable_ || block.is_loop_header) emit(Op::State, Type::Void, slots_);
    if (!block.handlers.empty()) enter_try(block);

    for (size_t i = 0; i < block.instructions.size(); ++i) {
      const Instruction& in = block.instructions[i];
      bci_ = in.bci;
      if (within(in.opcode, Opcode::Lcmp, Opcode::Dcmpg) && i + 1 < block.instructions.size() &&
          within(block.instructions[i + 1].opcode, Opcode::Ifeq, Opcode::Ifle)) {
        return translate_comparing_branch(in, block.instructions[i + 1], block);
      }
      if (resumable_ && in.opcode == Opcode::Athrow) record_state(block, i + 1);
      if (info(in.opcode).flow != Flow::Next) return translate_terminator(in, block);
      translate(in);
      if (resumable_ && has_effect(in.opcode)) record_state(block, i + 1);
    }
    jump_to(block.successors[0]);
  }

  void enter_try(const BytecodeBlock& block) {
    Slots on_throw(slots_.begin(), slots_.begin() + locals_);
    on_throw.push_back(resumable_ ? constant(Type::Ref, 0) : emit(Op::Caught, Type::Ref));
    emit(Op::Try, Type::Void);
    const BlockId body = fn_.add_block();
    fn_.add_edge(block_, body);
    for (const uint32_t handler : block.handlers) flow_to(handler, on_throw);
    block_ = body;
  }

  void branch(ValueId condition, uint32_t if_true, uint32_t if_false) {
    if (if_true == if_false) return jump_to(if_true);
    emit(Op::Branch, Type::Void, {condition});
    flow_to(if_true, slots_);
    flow_to(if_false, slots_);
  }

  static int result_for_nan(Opcode opcode) {
    if (opcode == Opcode::Lcmp) return 0;
    return opcode == Opcode::Fcmpl || opcode == Opcode::Dcmpl ? -1 : 1;
  }

  // Where a NaN would take the branch, it asks the opposite question, which a NaN fails, and swaps the targets.
  void translate_comparing_branch(const Instruction& cmp, const Instruction& in, const BytecodeBlock& block) {
    const std::vector<ValueId> operands = pop_operands(cmp, 2);
    const auto condition = static_cast<Condition>(in.opcode - Opcode::Ifeq);
    const int nan = result_for_nan(cmp.opcode);
    const bool is_opposite = (nan < 0 && (condition == Condition::Lt || condition == Condition::Le)) ||
                             (nan > 0 && (condition == Condition::Gt || condition == Condition::Ge));
    bci_ = in.bci;
    branch(compare(is_opposite ? negated(condition) : condition, operands[0], operands[1]),
           block.successors[is_opposite ? 1 : 0], block.successors[is_opposite ? 0 : 1]);
  }

  void translate_terminator(const Instruction& in, const BytecodeBlock& block) {
    using enum Opcode;
    if (in.opcode == Goto) return jump_to(block.successors[0]);
    if (info(in.opcode).flow == Flow::Leave) {
      emit(in.opcode == Athrow ? Op::Throw : Op::Return, Type::Void, pop_operands(in, in.opcode == Return ? 0 : 1));
      return;
    }
    if (info(in.opcode).flow == Flow::Switch) {
      std::vector<ValueId> operands = pop_operands(in, 1);
      for (const classfile::SwitchCase& each : classfile::switch_cases(method_.code->bytecode, in)) {
        operands.push_back(constant(Type::Int, each.key));
      }
      emit(Op::Switch, Type::Void, std::move(operands));
      const BlockId from = block_;
      for (const uint32_t target : block.successors) {
        block_ = fn_.add_block();
        fn_.add_edge(from, block_);
        jump_to(target);
      }
      return;
    }
    const bool tests_null = in.opcode == Ifnull || in.opcode == Ifnonnull;
    std::vector<ValueId> operands = pop_operands(in, info(in.opcode).pops);
    if (operands.size() == 1) operands.push_back(constant(tests_null ? Type::Ref : Type::Int, 0));
    const auto condition = static_cast<Condition>(tests_null ? in.opcode - Ifnull : (in.opcode - Ifeq) % 6);
    branch(compare(condition, operands[0], operands[1]), block.successors[0], block.successors[1]);
  }

  void translate(const Instruction& in) {
    using enum Opcode;
    const Opcode opcode = in.opcode;
    if (opcode == Nop) return;
    if (within(opcode, AconstNull, Ldc2W)) return translate_constant(in);
    if (within(opcode, Iload, Aload)) return push(defined(slots_[in.index]));
    if (is_store(opcode)) {
      slots_[in.index] = pop_operands(in, 1)[0];
    } else if (opcode == Iinc) {
      slots_[in.index] = emit(Op::Add, Type::Int, {defined(slots_[in.index]), constant(Type::Int, in.value)});
    } else if (within(opcode, Iaload, Saload)) {
      translate_access(Op::Load, kElements[opcode - Iaload], pop_operands(in, 2));
    } else if (within(opcode, Iastore, Sastore)) {
      translate_access(opcode == Aastore ? Op::PutElement : Op::Store, kElements[opcode - Iastore],
                       pop_operands(in, 3));
    } else if (within(opcode, Pop, Swap)) {
      shuffle_stack(opcode);
    } else if (within(opcode, Iadd, Lxor)) {
      translate_arithmetic(in);
    } else if (within(opcode, I2l, I2s)) {
      translate_cast(in);
    } else if (within(opcode, Lcmp, Dcmpg)) {
      translate_three_way_compare(in);
    } else if (opcode == Arraylength) {
      push(checked_length(pop_operands(in, 1)[0]));
    } else if (opcode == Newarray && in.value >= 4 && in.value <= 11) {
      push(
          emit(Op::NewArray, Type::Ref, pop_operands(in, 1), static_cast<int64_t>(classfile::newarray_type(in.value))));
    } else {
      translate_runtime(in);
    }
  }

  void translate_constant(const Instruction& in) {
    using enum Opcode;
    if (in.opcode == AconstNull) return push(constant(Type::Ref, 0));
    if (in.opcode == Sipush) return push(constant(Type::Int, in.value));
    if (within(in.opcode, Lconst0, Lconst1)) return push(constant(Type::Long, in.opcode - Lconst0));
    if (within(in.opcode, Fconst0, Fconst2)) {
      return push(constant(Type::Float, bits_of(static_cast<float>(in.opcode - Fconst0))));
    }
    if (within(in.opcode, Dconst0, Dconst1)) {
      return push(constant(Type::Double, bits_of(static_cast<double>(in.opcode - Dconst0))));
    }
    switch (pool_.tag(in.index)) {
      case Tag::Integer: return push(constant(Type::Int, pool_.int_value(in.index)));
      case Tag::Long: return push(constant(Type::Long, pool_.long_value(in.index)));
      case Tag::Float: return push(constant(Type::Float, bits_of(pool_.float_value(in.index))));
      case Tag::Double: return push(constant(Type::Double, bits_of(pool_.double_value(in.index))));
      case Tag::Dynamic:
        return push(
            emit(Op::LoadConstant, type_of(classfile::type_of(pool_.dynamic(in.index).descriptor)), {}, in.index));
      default: return push(emit(Op::LoadConstant, Type::Ref, {}, in.index));
    }
  }

  ValueId checked_length(ValueId array) {
    emit(Op::CheckNull, Type::Void, {array});
    return emit(Op::Length, Type::Int, {array});
  }

  void translate_access(Op op, Element element, std::vector<ValueId> operands) {
    emit(Op::CheckBounds, Type::Void, {operands[1], checked_length(operands[0])});
    const Type type = op == Op::Load ? type_of(element) : Type::Void;
    const ValueId access = emit(op, type, std::move(operands), static_cast<int64_t>(element));
    if (op == Op::Load) push(access);
  }

  // Each dup copies the top few slots to below all that it takes.
  void shuffle_stack(Opcode opcode) {
    const classfile::OpcodeInfo& effect = info(opcode);
    if (slots_.size() + effect.pushes - effect.pops > locals_ + method_.code->max_stack) malformed();
    Slots taken = pop_slots(effect.pops);
    if (effect.pushes == 0) return;
    if (opcode == Opcode::Swap) std::swap(taken[0], taken[1]);
    slots_.insert(slots_.end(), taken.end() - (effect.pushes - effect.pops), taken.end());
    slots_.insert(slots_.end(), taken.begin(), taken.end());
  }

  void translate_arithmetic(const Instruction& in) {
    using enum Op;
    constexpr Op kForAllNumbers[] = {Add, Sub, Mul, Div, Rem, Neg};
    constexpr Op kForIntegers[] = {Shl, Shr, Ushr, And, Or, Xor};
    const bool bitwise = in.opcode >= Opcode::Ishl;
    const int position = in.opcode - (bitwise ? Opcode::Ishl : Opcode::Iadd);
    const Op op = bitwise ? kForIntegers[position / 2] : kForAllNumbers[position / 4];
    const Type type = kTypes[position % (bitwise ? 2 : 4)];
    std::vector<ValueId> operands = pop_operands(in, info(op).operands);
    if ((op == Div || op == Rem) && is_integer(type)) emit(CheckZero, Type::Void, {operands[1]});
    push(emit(op, type, std::move(operands)));
  }

  void translate_cast(const Instruction& in) {
    if (in.opcode >= Opcode::I2b) {
      const Element element = kElements[5 + (in.opcode - Opcode::I2b)];
      return push(emit(Op::Narrow, Type::Int, pop_operands(in, 1), static_cast<int64_t>(element)));
    }
    // Each type is cast to the three others, in order.
    const int from = (in.opcode - Opcode::I2l) / 3;
    const int other = (in.opcode - Opcode::I2l) % 3;
    push(emit(Op::Convert, kTypes[other < from ? other : other + 1], pop_operands(in, 1)));
  }

  void translate_three_way_compare(const Instruction& in) {
    const std::vector<ValueId> operands = pop_operands(in, 2);
    ValueId result = constant(Type::Int, result_for_nan(in.opcode));
    for (const auto& [condition, value] : {std::pair{Condition::Eq, 0}, {Condition::Lt, -1}, {Condition::Gt, 1}}) {
      result = emit(Op::Select, Type::Int,
                    {compare(condition, operands[0], operands[1]), constant(Type::Int, value), result});
    }
    push(result);
  }

  // The descriptor of the field or method that an instruction names, or an empty one if it names nothing of the kind.
  std::string_view member_descriptor(const Instruction& in) const {
    const Tag tag = pool_.tag(in.index);
    if (in.opcode == Opcode::Invokedynamic) return tag == Tag::InvokeDynamic ? pool_.dynamic(in.index).descriptor : "";
    const bool fits =
        in.opcode <= Opcode::Putfield ? tag == Tag::Fieldref : tag == Tag::Methodref || tag == Tag::InterfaceMethodref;
    return fits ? pool_.member(in.index).descriptor : "";
  }

  void translate_runtime(const Instruction& in) {
    Type type = in.opcode == Opcode::Instanceof ? Type::Int : Type::Ref;
    if (within(in.opcode, Opcode::Getstatic, Opcode::Invokedynamic)) {
      const std::string_view descriptor = member_descriptor(in);
      if (descriptor.empty()) malformed();
      type = type_of(descriptor[0] == '(' ? classfile::call_shape(descriptor).result : classfile::type_of(descriptor));
    }
    const auto [pops, pushes] = classfile::stack_effect(in, pool_);
    const std::optional<Op> operation =
        in.opcode == Opcode::Invokestatic ? op_of_call(pool_.member(in.index)) : std::nullopt;
    const std::optional<Op> op = operation ? operation : op_for(in.opcode);
    if (!op) malformed();
    const ValueId result = emit(*op, pushes == 0 ? Type::Void : type, pop_values(pops, info(*op).operands),
                                info(*op).immediate == Immediate::Pool ? in.index : 0);
    if (pushes != 0) push(result);
  }

  // Verified code cannot merge the two kinds of array and then index the result, so any one source will do.
  std::optional<Element> declared_element(ValueId array) const {
    std::vector<ValueId> sources = {array};
    for (size_t i = 0; i < sources.size(); ++i) {
      const Inst& inst = fn_[sources[i]];
      if (inst.op == Op::NewArray) return inst.element();
      const std::string_view declared = inst.op == Op::Param && !arguments_.empty() ? arguments_[inst.immediate] : "";
      if (declared == "[B" || declared == "[Z") return Element{declared[1]};
      if (inst.op != Op::Phi) continue;
      for (const ValueId operand : inst.operands) {
        if (std::ranges::count(sources, operand) == 0) sources.push_back(operand);
      }
    }
    return std::nullopt;
  }

  // bastore keeps one bit of its value for a boolean array, and eight for a byte array.
  void tell_booleans_from_bytes() {
    for (ValueId access = 0; access < fn_.insts.size(); ++access) {
      const Op op = fn_[access].op;
      if ((op != Op::Load && op != Op::Store) || fn_[access].element() != Element::Byte) continue;
      const std::optional<Element> element = declared_element(fn_[access].operands[0]);
      if (op == Op::Store && !element) fn_[access].op = Op::PutElement;
      if (element != Element::Boolean) continue;
      fn_[access].immediate = static_cast<int64_t>(Element::Boolean);
      if (op == Op::Load) continue;
      const ValueId bit =
          fn_.add_before(access, {Op::And, Type::Int, {fn_[access].operands[2], constant(Type::Int, 1)}});
      fn_[access].operands[2] = bit;
    }
  }

  const classfile::ConstantPool& pool_;
  const classfile::MethodInfo& method_;
  const size_t locals_;
  const bool resumable_;
  std::vector<std::string_view> arguments_;  // Their descriptors, if control starts with a call.
  FlowGraph graph_;
  Function fn_;
  std::vector<Slots> entry_slots_;
  std::map<std::pair<Type, Bits>, ValueId> constants_;
  BlockId block_ = kEntry;
  Slots slots_;
  uint32_t bci_ = 0;
};

}  // namespace

Result<Function> build_function(const classfile::ClassFile& owner, const classfile::MethodInfo& method) {
  return Builder(owner, method, false).build_from_call();
}

Result<Function> build_resumable_function(const classfile::ClassFile& owner, const classfile::MethodInfo& method,
                                          std::optional<uint32_t> loop_bci) {
  Result<Function> whole = Builder(owner, method, true).build_from_call();
  if (!whole || !loop_bci) return whole;

  // Only the whole method tells the types in the frame.
  const auto state = std::ranges::find_if(
      whole->insts, [&](const Inst& inst) { return inst.op == Op::State && inst.position.bci == loop_bci; });
  if (state == whole->insts.end()) return Error{"no block starts at the loop"};
  std::vector<Type> frame;
  for (const ValueId value : state->operands) frame.push_back(value != kNoValue ? (*whole)[value].type : Type::Void);
  return Builder(owner, method, true).build_from(*loop_bci, frame);
}

}  // namespace craton::ir
