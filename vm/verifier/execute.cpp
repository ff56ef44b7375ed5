#include <algorithm>
#include <array>
#include <initializer_list>

#include "classfile/names.hpp"
#include "vm/verifier/method.hpp"

namespace craton::vm::verifier {
namespace {

using classfile::Instruction;
using classfile::MemberRef;
using classfile::Opcode;
using classfile::Tag;
using enum classfile::Opcode;

// The types of an instruction that depends on nothing but its opcode. A letter is a primitive's, or A for any
// reference, O for an initialised one, N for null.
struct Signature {
  std::string_view operands;
  char result = 0;
  bool known = false;
};

constexpr auto kSignatures = [] {
  std::array<Signature, std::size(classfile::kOpcodes)> table{};
  auto set = [&](std::string_view operands, char result, std::initializer_list<Opcode> opcodes) {
    for (const Opcode opcode : opcodes) table[static_cast<size_t>(opcode)] = {operands, result, true};
  };
  set("", 0, {Nop, Goto});
  set("", 'N', {AconstNull});
  set("", 'I', {Sipush});
  set("", 'J', {Lconst0, Lconst1});
  set("", 'F', {Fconst0, Fconst1, Fconst2});
  set("", 'D', {Dconst0, Dconst1});
  set("II", 'I', {Iadd, Isub, Imul, Idiv, Irem, Ishl, Ishr, Iushr, Iand, Ior, Ixor});
  set("JJ", 'J', {Ladd, Lsub, Lmul, Ldiv, Lrem, Land, Lor, Lxor});
  set("JI", 'J', {Lshl, Lshr, Lushr});
  set("FF", 'F', {Fadd, Fsub, Fmul, Fdiv, Frem});
  set("DD", 'D', {Dadd, Dsub, Dmul, Ddiv, Drem});
  set("JJ", 'I', {Lcmp});
  set("FF", 'I', {Fcmpl, Fcmpg});
  set("DD", 'I', {Dcmpl, Dcmpg});
  set("I", 'I', {Ineg, I2b, I2c, I2s});
  set("I", 'J', {I2l});
  set("I", 'F', {I2f});
  set("I", 'D', {I2d});
  set("J", 'I', {L2i});
  set("J", 'J', {Lneg});
  set("J", 'F', {L2f});
  set("J", 'D', {L2d});
  set("F", 'I', {F2i});
  set("F", 'J', {F2l});
  set("F", 'F', {Fneg});
  set("F", 'D', {F2d});
  set("D", 'I', {D2i});
  set("D", 'J', {D2l});
  set("D", 'F', {D2f});
  set("D", 'D', {Dneg});
  set("I", 0, {Ifeq, Ifne, Iflt, Ifge, Ifgt, Ifle, Tableswitch, Lookupswitch});
  set("II", 0, {IfIcmpeq, IfIcmpne, IfIcmplt, IfIcmpge, IfIcmpgt, IfIcmple});
  set("A", 0, {Ifnull, Ifnonnull, Monitorenter, Monitorexit});
  set("AA", 0, {IfAcmpeq, IfAcmpne});
  set("O", 'I', {Instanceof});
  return table;
}();

// Loads, stores, returns and array accesses each come as a run of opcodes, with their types in this order.
constexpr std::string_view kRunOfTypes = "IJFDABCS";

constexpr char letter_in_run(Opcode opcode, Opcode first) {
  return kRunOfTypes[static_cast<size_t>(opcode) - static_cast<size_t>(first)];
}

class Executor {
 public:
  Executor(const Method& method, const Instruction& instruction, Frame& frame)
      : method_(method), types_(method.types), pool_(method.file.pool), instruction_(instruction), frame_(frame) {}

  bool run() {
    const Opcode opcode = instruction_.opcode;
    if (const Signature& signature = kSignatures[static_cast<size_t>(opcode)]; signature.known) {
      for (size_t i = signature.operands.size(); i > 0; --i) pop(signature.operands[i - 1]);
      if (signature.result != 0) frame_.push(of_letter(signature.result));
    } else if (within(opcode, Iload, Aload)) {
      frame_.push(local(letter_in_run(opcode, Iload)));
    } else if (is_store(opcode)) {
      store(letter_in_run(opcode, Istore));
    } else if (within(opcode, Iaload, Saload)) {
      frame_.push(pop_array_element(letter_in_run(opcode, Iaload)));
    } else if (within(opcode, Iastore, Sastore)) {
      const char letter = letter_in_run(opcode, Iastore);
      pop(letter == 'A' ? 'O' : letter);
      pop_array_element(letter);
    } else if (within(opcode, Ireturn, Return)) {
      leave();
    } else if (within(opcode, Getstatic, Putfield)) {
      access_field();
    } else if (within(opcode, Invokevirtual, Invokedynamic)) {
      invoke();
    } else {
      run_other();
    }
    if (frame_.stack.size() > method_.code.max_stack) reject("The operand stack exceeds max_stack");
    return initialized_;
  }

 private:
  void run_other() {
    switch (instruction_.opcode) {
      case Ldc:
      case Ldc2W: return frame_.push(constant());
      case Iinc: local('I'); return;
      case Pop: return drop(1);
      case Pop2: return drop(2);
      case Dup: return duplicate(1, 0);
      case DupX1: return duplicate(1, 1);
      case DupX2: return duplicate(1, 2);
      case Dup2: return duplicate(2, 0);
      case Dup2X1: return duplicate(2, 1);
      case Dup2X2: return duplicate(2, 2);
      case Swap: duplicate(1, 1); return drop(1);
      case New: return allocate();
      case Newarray:
      case Anewarray:
      case Multianewarray: return allocate_array();
      case Arraylength: return array_length();
      case Athrow: pop(types_.throwable()); return;
      case Checkcast: pop('O'); return frame_.push(types_.of_class_entry(instruction_.index));
      case Jsr: return frame_.push({Slot::Kind::ReturnAddress, static_cast<uint32_t>(instruction_.target)});
      case Ret:
        if (const Slot found = frame_.local(instruction_.index); found.kind != Slot::Kind::ReturnAddress) {
          bad_local("a return address", found);
        }
        return;
      default: reject("Unexpected instruction");
    }
  }

  Slot of_letter(char letter) {
    if (letter == 'N') return kNull;
    return letter == 'O' ? types_.object() : types_.of_descriptor({&letter, 1});
  }

  [[noreturn]] void bad_operand(std::string_view expected, Slot found) const {
    reject("Expected {} on the operand stack, found {}", expected, types_.describe(found));
  }
  [[noreturn]] void bad_local(std::string_view expected, Slot found) const {
    reject("Expected {} in local {}, found {}", expected, instruction_.index, types_.describe(found));
  }

  void require_depth(size_t slots) const {
    if (frame_.stack.size() < slots) reject("Operand stack underflow");
  }

  Slot pop_any() {
    require_depth(1);
    if (frame_.stack.back() == kSecondHalf) frame_.stack.pop_back();
    const Slot found = frame_.stack.back();
    frame_.stack.pop_back();
    return found;
  }

  Slot pop(Slot expected) {
    const Slot found = pop_any();
    if (!types_.is_assignable(found, expected)) bad_operand(types_.describe(expected), found);
    return found;
  }

  Slot pop(char letter) {
    if (letter != 'A') return pop(of_letter(letter));
    const Slot found = pop_any();
    if (!found.is_reference()) bad_operand("a reference", found);
    return found;
  }

  // The top `slots` must be whole, usable values.
  void require_values(size_t slots) const {
    require_depth(slots);
    const auto first = frame_.stack.end() - static_cast<ptrdiff_t>(slots);
    if (*first == kSecondHalf) bad_operand("a whole value", kSecondHalf);
    if (std::find(first, frame_.stack.end(), kTop) != frame_.stack.end()) bad_operand("a value", kTop);
  }

  void drop(size_t slots) {
    require_values(slots);
    frame_.stack.resize(frame_.stack.size() - slots);
  }

  // Copies the top `slots` to below the `under` slots that lie beneath them.
  void duplicate(int slots, int under) {
    require_values(slots);
    require_values(slots + under);
    std::vector<Slot>& stack = frame_.stack;
    const std::array<Slot, 2> copy = {*(stack.end() - slots), stack.back()};
    stack.insert(stack.end() - slots - under, copy.begin(), copy.begin() + slots);
  }

  Slot local(char letter) {
    const Slot found = frame_.local(instruction_.index);
    if (letter == 'A' ? found.is_reference() : found == of_letter(letter)) return found;
    bad_local(letter == 'A' ? "a reference" : types_.describe(of_letter(letter)), found);
  }

  void store(char letter) {
    const bool address =
        letter == 'A' && !frame_.stack.empty() && frame_.stack.back().kind == Slot::Kind::ReturnAddress;
    if (instruction_.index >= frame_.locals.size()) method_.budget.spend(instruction_.index - frame_.locals.size());
    frame_.set_local(instruction_.index, address ? pop_any() : pop(letter));
  }

  // Pops an index and an array, and returns the type of the element.
  Slot pop_array_element(char letter) {
    pop(kInt);
    const Slot array = pop_any();
    if (letter == 'A') {
      if (array != kNull && !types_.is_array_of_references(array)) bad_operand("an array of references", array);
      return array == kNull ? kNull : types_.element_of(array);
    }
    const char element = types_.is_array(array) ? types_.name(array)[1] : '\0';
    if (array != kNull && element != letter && !(letter == 'B' && element == 'Z')) {
      bad_operand(fmt::format("{}[]", keyword(static_cast<classfile::Type>(letter))), array);
    }
    return of_letter(letter);
  }

  void array_length() {
    const Slot array = pop_any();
    if (array != kNull && !types_.is_array(array)) bad_operand("an array", array);
    frame_.push(kInt);
  }

  Slot constant() {
    switch (pool_.tag(instruction_.index)) {
      case Tag::Integer: return kInt;
      case Tag::Float: return kFloat;
      case Tag::Long: return kLong;
      case Tag::Double: return kDouble;
      case Tag::String: return types_.named("java/lang/String");
      case Tag::Class: return types_.named("java/lang/Class");
      case Tag::MethodHandle: return types_.named("java/lang/invoke/MethodHandle");
      case Tag::MethodType: return types_.named("java/lang/invoke/MethodType");
      default: return types_.of_descriptor(pool_.dynamic(instruction_.index).descriptor);
    }
  }

  void leave() {
    method_.budget.spend(method_.info.descriptor.size());
    const std::string_view result = classfile::for_each_parameter(method_.info.descriptor, [](std::string_view) {});
    const Opcode opcode = instruction_.opcode;
    if (result == "V" && opcode == Return) {
      if (frame_.this_uninitialized) reject("The constructor returns without having called this() or super()");
      return;
    }
    const Slot declared = result == "V" ? kTop : types_.of_descriptor(result);
    const bool fits = opcode == Areturn ? declared.is_reference()
                                        : opcode != Return && declared == of_letter(letter_in_run(opcode, Ireturn));
    if (!fits) reject("The method is declared to return {}", classfile::source_name(result));
    pop(declared);
  }

  void replace(Slot from, Slot to) {
    method_.budget.spend(frame_.slots());
    std::ranges::replace(frame_.locals, from, to);
    std::ranges::replace(frame_.stack, from, to);
  }

  void allocate() {
    const Slot fresh{Slot::Kind::Uninitialized, instruction_.bci};
    replace(fresh, kTop);  // One left from an earlier pass would seem to be initialised along with this one.
    frame_.push(fresh);
  }

  void allocate_array() {
    const Opcode opcode = instruction_.opcode;
    for (int count = opcode == Multianewarray ? instruction_.value : 1; count > 0; --count) pop(kInt);
    if (opcode == Newarray) {
      constexpr std::string_view kArrays = "[Z[C[F[D[B[S[I[J";
      const size_t letter = kArrays.find(static_cast<char>(classfile::newarray_type(instruction_.value)));
      return frame_.push(types_.named(kArrays.substr(letter - 1, 2)));
    }
    const Slot named = types_.of_class_entry(instruction_.index);
    frame_.push(opcode == Anewarray ? types_.array_of(named) : named);
  }

  void check_protected(Slot receiver, const MemberRef& member) {
    if (types_.may_access_on(receiver, member)) return;
    reject("Cannot use the protected member {}.{} on {}", classfile::binary_name(member.class_name), member.name,
           types_.describe(receiver));
  }

  void pop_receiver(const MemberRef& member) {
    check_protected(pop(types_.of_class_entry(member.class_index)), member);
  }

  // A constructor may set its own class's fields before it calls another constructor.
  bool is_early_assignment(const MemberRef& field) const {
    if (frame_.stack.empty() || frame_.stack.back() != kUninitializedThis) return false;
    method_.budget.spend(method_.file.fields.size());
    return field.class_name == method_.file.name &&
           std::ranges::any_of(method_.file.fields, [&](const classfile::FieldInfo& declared) {
             return declared.name == field.name && declared.descriptor == field.descriptor;
           });
  }

  void access_field() {
    const Opcode opcode = instruction_.opcode;
    const MemberRef field = pool_.member(instruction_.index);
    const Slot value = types_.of_descriptor(field.descriptor);
    const bool writes = opcode == Putstatic || opcode == Putfield;
    if (writes) pop(value);
    if (opcode == Putfield && is_early_assignment(field)) {
      pop_any();
    } else if (opcode == Getfield || opcode == Putfield) {
      pop_receiver(field);
    }
    if (!writes) frame_.push(value);
  }

  // Pops the arguments, and returns the result's descriptor.
  std::string_view pop_arguments(std::string_view descriptor) {
    method_.budget.spend(descriptor.size());
    const size_t slots = classfile::call_shape(descriptor).parameter_slots;
    require_depth(slots);
    const size_t base = frame_.stack.size() - slots;
    size_t next = base;
    const std::string_view result = classfile::for_each_parameter(descriptor, [&](std::string_view type) {
      const Slot expected = types_.of_descriptor(type);
      const Slot found = frame_.stack[next];
      if (!types_.is_assignable(found, expected)) bad_operand(types_.describe(expected), found);
      next += expected.is_wide() ? 2 : 1;
    });
    frame_.stack.resize(base);
    return result;
  }

  void invoke() {
    const Opcode opcode = instruction_.opcode;
    const auto [name, descriptor] = pool_.name_and_type(pool_.second(instruction_.index));
    const std::string_view result = pop_arguments(descriptor);
    if (opcode == Invokevirtual) {
      pop_receiver(pool_.member(instruction_.index));
    } else if (opcode == Invokeinterface) {
      pop(types_.of_class_entry(pool_.first(instruction_.index)));
    } else if (name == classfile::kConstructorName) {
      construct(pool_.member(instruction_.index));
    } else if (opcode == Invokespecial) {
      check_special_owner(pool_.member(instruction_.index));
      pop(types_.self());
    }
    if (result != "V") frame_.push(types_.of_descriptor(result));
  }

  bool is_self_or_superclass(std::string_view name) const {
    return name == method_.file.name || name == method_.file.super_name;
  }

  void check_special_owner(const MemberRef& callee) {
    const std::vector<std::string_view>& interfaces = method_.file.interfaces;
    method_.budget.spend(interfaces.size());
    if (is_self_or_superclass(callee.class_name) || std::ranges::count(interfaces, callee.class_name) != 0) return;
    const Slot owner = types_.of_class_entry(callee.class_index);
    if (!types_.is_assignable(types_.self(), owner) || pool_.tag(instruction_.index) == Tag::InterfaceMethodref) {
      reject("{} is neither this class, a superclass nor a direct superinterface", types_.describe(owner));
    }
  }

  void construct(const MemberRef& constructor) {
    const Slot receiver = pop_any();
    if (!receiver.is_uninitialized()) bad_operand("an uninitialized object", receiver);
    const bool is_this = receiver == kUninitializedThis;
    const Slot owner = types_.of_class_entry(constructor.class_index);
    const Slot made = is_this ? types_.self() : types_.of_class_entry(method_.decode(receiver.id).index);
    if (is_this ? !is_self_or_superclass(constructor.class_name) : owner != made) {
      reject("A constructor of {} cannot initialize {}", types_.describe(owner), types_.describe(made));
    }
    check_protected(made, constructor);
    replace(receiver, made);
    if (is_this) frame_.this_uninitialized = false;
    initialized_ = true;
  }

  const Method& method_;
  Types& types_;
  const classfile::ConstantPool& pool_;
  const Instruction& instruction_;
  Frame& frame_;
  bool initialized_ = false;
};

}  // namespace

Frame entry_frame(const Method& method) {
  Frame frame;
  if ((method.info.access & classfile::kStatic) == 0) {
    frame.this_uninitialized = method.info.name == classfile::kConstructorName && !method.file.super_name.empty();
    frame.append_local(frame.this_uninitialized ? kUninitializedThis : method.types.self());
  }
  classfile::for_each_parameter(method.info.descriptor,
                                [&](std::string_view type) { frame.append_local(method.types.of_descriptor(type)); });
  return frame;
}

bool execute(const Method& method, const Instruction& instruction, Frame& frame) {
  method.budget.spend(kStepsPerInstruction);
  return Executor(method, instruction, frame).run();
}

}  // namespace craton::vm::verifier
