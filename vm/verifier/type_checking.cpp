#include <algorithm>
#include <span>

#include "classfile/byte_reader.hpp"
#include "vm/verifier/method.hpp"

namespace craton::vm::verifier {
namespace {

using classfile::Instruction;
using classfile::Opcode;

// The parser has checked the table's shape, but could not tell where instructions start.
void check_variable_ranges(const Method& method) {
  method.code.attributes.for_each(method.file.pool, [&](std::string_view name, classfile::Bytes body) {
    if (name != "LocalVariableTable") return;
    for (size_t row = 2; row < body.size(); row += 10) {
      const uint16_t start = classfile::read_u16(&body[row]);
      const size_t end = start + classfile::read_u16(&body[row + 2]);
      if (!method.starts[start] || !method.starts[end]) {
        classfile::malformed("The local variable from {} to {} splits an instruction", start, end);
      }
    }
  });
}

// One pass in order of bci: wherever control joins, the class file declares the types.
class TypeChecker {
 public:
  explicit TypeChecker(Method& method)
      : method_(method),
        frame_(entry_frame(method)),
        declared_(read_stack_map(method, frame_)),
        try_starts_(method.size()) {
    for (const classfile::ExceptionHandler& handler : method.code.handlers) try_starts_[handler.start] = true;
  }

  void run() {
    auto next_declared = declared_.begin();
    bool reachable = true;
    for (uint32_t bci = 0; bci < method_.size();) {
      method_.at = bci;
      if (next_declared != declared_.end() && next_declared->bci == bci) {
        if (reachable) match(*next_declared, frame_.stack, frame_.this_uninitialized);
        frame_ = next_declared++->frame;
        locals_changed_ = true;
      } else if (!reachable) {
        reject("Expected a stack map frame after an unconditional jump");
      }
      const Instruction instruction = method_.decode(bci);
      step(instruction);
      reachable = falls_through(instruction.opcode);
      bci = instruction.next;
    }
    if (reachable) reject("Control falls off the end of the code");
  }

 private:
  void step(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::Jsr || opcode == Opcode::Ret) reject("Subroutines need a class file version below 51");
    const bool this_was_uninitialized = frame_.this_uninitialized;
    if (locals_changed_ || try_starts_[instruction.bci]) match_handlers(instruction.bci, this_was_uninitialized);
    const bool initialized = execute(method_, instruction, frame_);
    if (initialized) match_handlers(instruction.bci, this_was_uninitialized);
    locals_changed_ = is_store(opcode) || opcode == Opcode::New;
    method_.for_each_target(
        instruction, [&](uint32_t target) { match(declared_at(target), frame_.stack, frame_.this_uninitialized); });
  }

  void match_handlers(uint32_t bci, bool this_uninitialized) {
    method_.budget.spend(method_.code.handlers.size());
    for (const classfile::ExceptionHandler& handler : method_.code.handlers) {
      if (!covers(handler, bci)) continue;
      const Slot caught = method_.caught_by(handler);
      match(declared_at(handler.handler), {&caught, 1}, this_uninitialized);
    }
  }

  const DeclaredFrame& declared_at(uint32_t bci) const {
    const auto found = std::ranges::lower_bound(declared_, bci, {}, &DeclaredFrame::bci);
    if (found == declared_.end() || found->bci != bci) reject("Expected a stack map frame at offset {}", bci);
    return *found;
  }

  // Checks that control may pass to `target` with the current locals.
  void match(const DeclaredFrame& target, std::span<const Slot> stack, bool this_uninitialized) {
    const Frame& wanted = target.frame;
    Types& types = method_.types;
    method_.budget.spend(wanted.slots() + kStepsPerEdge);
    if (stack.size() != wanted.stack.size()) {
      reject("The stack map frame at offset {} has a stack of {} slots, not {}", target.bci, wanted.stack.size(),
             stack.size());
    }
    auto check = [&](std::string_view part, size_t index, Slot from, Slot to) {
      if (types.is_assignable(from, to)) return;
      reject("The stack map frame at offset {} has {} in {} {}, not {}", target.bci, types.describe(to), part, index,
             types.describe(from));
    };
    for (size_t i = 0; i < wanted.locals.size(); ++i) check("local", i, frame_.local(i), wanted.locals[i]);
    for (size_t i = 0; i < stack.size(); ++i) check("stack slot", i, stack[i], wanted.stack[i]);
    if (this_uninitialized && !wanted.this_uninitialized) {
      reject("The stack map frame at offset {} takes this to be initialized", target.bci);
    }
  }

  Method& method_;
  Frame frame_;
  const std::vector<DeclaredFrame> declared_;
  std::vector<bool> try_starts_;
  bool locals_changed_ = true;  // Since the handlers that cover the current instruction were last matched.
};

}  // namespace

void check_types(Method& method) {
  check_variable_ranges(method);
  TypeChecker(method).run();
}

}  // namespace craton::vm::verifier
