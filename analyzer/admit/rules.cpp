#include "analyzer/admit/rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classfile/bytecode.hpp"
#include "ir/build/builder.hpp"
#include "ir/build/intrinsics.hpp"
#include "ir/core/evaluator.hpp"

namespace craton::analyzer {
namespace {

using classfile::Instruction;
using classfile::Opcode;
using classfile::Tag;
using Check = Result<void, Rejected>;

constexpr const char* kIsolate = "move the loop into a static method of its own";

std::string add_hint(std::string_view hint) { return fmt::format("add @GpuKernel(admit = AdmissionHint.{})", hint); }

bool is_nonzero_constant(const ir::Function& fn, ir::ValueId value) {
  ir::Expressions code;
  const ir::Expressions::Id id = code.import(fn, value);
  bool is_constant = id != ir::Expressions::kNone;
  const std::vector<ir::Bits> results = code.run([&](const ir::Operation&, const ir::Operands&) {
    is_constant = false;
    return ir::Bits{0};
  });
  return is_constant && results[id] != 0;
}

// AUTO keeps the checks that make these exact, so the rules need not ask.
Hints lifted(Hints hints) {
  if (hints.automatic) hints.allocation = hints.div_by_zero = hints.intrinsic_calls = true;
  return hints;
}

class Rules {
 public:
  Rules(const Source& source, const Hints& hints)
      : source_(source), hints_(lifted(hints)), code_(*source.method.code) {}

  Result<ir::Function, Rejected> admit() {
    CRATON_TRY(check_flags());
    CRATON_TRY(check_signature());
    for (const Instruction& in : classfile::decode_all(code_.bytecode)) CRATON_TRY(check_instruction(in));
    CRATON_TRY(translate());
    return std::move(*fn_);
  }

  Result<ir::Function, Rejected> admit_for_flattening() {
    CRATON_TRY(check_lock());
    CRATON_TRY(translate());
    return std::move(*fn_);
  }

 private:
  // Put off until a rule needs values, since most methods fail without.
  Check translate() {
    if (fn_) return {};
    Result<ir::Function> fn = ir::build_function(source_.owner, source_.method);
    if (!fn) return source_.reject(Reason::Unsupported, 0, fn.error().message, kIsolate);
    fn_ = std::move(*fn);
    return {};
  }

  // kNoValue if the instruction is unreachable.
  ir::ValueId operand_of(ir::Op op, uint32_t bci) const {
    const auto found = std::ranges::find_if(
        fn_->insts, [&](const ir::Inst& inst) { return inst.op == op && inst.position.bci == bci; });
    return found == fn_->insts.end() ? ir::kNoValue : found->operands[0];
  }

  Check check_flags() const {
    if ((source_.method.access & classfile::kStatic) == 0) {
      return source_.reject(Reason::NonStatic, 0, "it is an instance method", kIsolate);
    }
    return check_lock();
  }

  Check check_lock() const {
    if ((source_.method.access & classfile::kSynchronized) != 0) {
      return source_.reject(Reason::Synchronized, 0, "it is synchronized", "take the lock in its caller");
    }
    return {};
  }

  Check check_type(std::string_view verb, std::string_view descriptor) const {
    if (descriptor.size() <= 2) return {};  // A primitive, or an array of them.
    return source_.reject(Reason::ReferenceArray, 0, fmt::format("it {} {}", verb, classfile::source_name(descriptor)),
                          fmt::format("{} over primitives and one-dimensional primitive arrays", kIsolate));
  }

  Check check_signature() const {
    const classfile::MethodDescriptor signature = classfile::split_method_descriptor(source_.method.descriptor);
    for (const std::string_view parameter : signature.parameters) CRATON_TRY(check_type("takes", parameter));
    return check_type("returns", signature.result);
  }

  std::string member_name(const Instruction& in) const {
    const Tag tag = source_.owner.pool.tag(in.index);
    if (tag != Tag::Fieldref && tag != Tag::Methodref && tag != Tag::InterfaceMethodref) {
      return "a bootstrap method, as lambdas and string concatenation do";
    }
    const classfile::MemberRef member = source_.owner.pool.member(in.index);
    return fmt::format("{}.{}", classfile::binary_name(member.class_name), member.name);
  }

  Check check_instruction(const Instruction& in) {
    using enum Opcode;
    const auto reject = [&](Reason reason, std::string cause, std::string fix) -> Check {
      return source_.reject(reason, in.bci, std::move(cause), std::move(fix));
    };
    if (within(in.opcode, Getstatic, Putfield)) {
      return reject(Reason::FieldAccess, "it uses the field " + member_name(in), "pass its value as a parameter");
    }
    if (within(in.opcode, Invokevirtual, Invokedynamic)) return check_call(in);
    switch (in.opcode) {
      case Ldc:
      case Ldc2W: return source_.owner.pool.tag(in.index) == Tag::Dynamic ? check_call(in) : Check{};
      case Newarray: return check_allocation(in);
      case New:
      case Anewarray:
      case Multianewarray:
        return reject(Reason::Allocation,
                      in.opcode == New ? "it allocates an object" : "it allocates an array of references", kIsolate);
      case Idiv:
      case Ldiv:
      case Irem:
      case Lrem: return check_division(in);
      case Frem:
      case Drem:
        if (hints_.div_by_zero) return {};
        return reject(Reason::FloatRemainder, "it takes a floating-point remainder", add_hint("ALLOW_DIV_BY_ZERO"));
      case Aaload:
      case Aastore:
        return reject(Reason::ReferenceArray, "it indexes an array of references", "use one flat primitive array");
      case Checkcast:
      case Instanceof: return reject(Reason::TypeCheck, "it casts or tests a reference", "do that in its caller");
      case Tableswitch:
      case Lookupswitch: return reject(Reason::Switch, "it has a switch", "write it with if and else");
      case Athrow: return reject(Reason::Throw, "it throws, or has a finally block", "do that in its caller");
      case Monitorenter:
      case Monitorexit: return reject(Reason::Monitor, "it has a synchronized block", "take the lock in its caller");
      default: return {};
    }
  }

  Check check_call(const Instruction& in) const {
    const classfile::ConstantPool& pool = source_.owner.pool;
    const bool intrinsic = in.opcode == Opcode::Invokestatic && pool.tag(in.index) == Tag::Methodref &&
                           ir::op_of_call(pool.member(in.index));
    if (intrinsic && hints_.intrinsic_calls) return {};
    return source_.reject(Reason::Invoke, in.bci, "it calls " + member_name(in),
                          intrinsic ? add_hint("ALLOW_INTRINSIC_CALLS")
                                    : "write the call out in place, or make it in the caller (ALLOW_INTRINSIC_CALLS "
                                      "admits only sqrt, abs, min, max and fma)");
  }

  Check check_division(const Instruction& in) {
    if (hints_.div_by_zero) return {};
    CRATON_TRY(translate());
    const ir::ValueId divisor = operand_of(ir::Op::CheckZero, in.bci);
    if (divisor == ir::kNoValue || is_nonzero_constant(*fn_, divisor)) return {};
    return source_.reject(Reason::Division, in.bci, "it divides by a value that is not a non-zero constant",
                          add_hint("ALLOW_DIV_BY_ZERO"));
  }

  // An instruction is in a loop or a branch if some jump passes over it.
  bool is_jumped_over(uint32_t position) const {
    return std::ranges::any_of(classfile::decode_all(code_.bytecode), [&](const Instruction& in) {
      const classfile::Flow flow = info(in.opcode).flow;
      const bool jumps = flow == classfile::Flow::Branch || flow == classfile::Flow::Goto;
      return jumps && (in.bci < position) != (static_cast<uint32_t>(in.target) <= position);
    });
  }

  Check check_allocation(const Instruction& in) {
    if (is_jumped_over(in.bci)) {
      return source_.reject(
          Reason::Allocation, in.bci, "it allocates an array inside a loop or a branch",
          "use local variables, or pass the array in (ALLOW_ALLOCATION admits one only outside both)");
    }
    if (!hints_.allocation) {
      return source_.reject(Reason::Allocation, in.bci, "it allocates an array",
                            "pass the array in, or size it by a parameter and " + add_hint("ALLOW_ALLOCATION"));
    }
    CRATON_TRY(translate());
    ir::ValueId size = operand_of(ir::Op::NewArray, in.bci);
    if (size == ir::kNoValue) return {};
    if ((*fn_)[size].op == ir::Op::Length) size = (*fn_)[size].operands[0];
    if ((*fn_)[size].op == ir::Op::Param) return {};
    return source_.reject(Reason::Allocation, in.bci,
                          "the array's size is neither a parameter nor a parameter's length",
                          "pass the size as a parameter");
  }

  const Source& source_;
  const Hints hints_;
  const classfile::Code& code_;
  std::optional<ir::Function> fn_;
};

}  // namespace

Result<ir::Function, Rejected> admit(const Source& source, const Hints& hints) { return Rules(source, hints).admit(); }

Result<ir::Function, Rejected> admit_for_flattening(const Source& source) {
  return Rules(source, {}).admit_for_flattening();
}

}  // namespace craton::analyzer
