#include "cpu-jit/methods/intrinsics.hpp"

#include <algorithm>

#include "cpu-jit/methods/heap_access.hpp"
#include "cpu-jit/methods/layout.hpp"
#include "ir/build/builder.hpp"
#include "ir/build/intrinsics.hpp"
#include "ir/passes/passes.hpp"
#include "maths/functions.hpp"
#include "vm/loader/builtins.hpp"
#include "vm/loader/loader.hpp"

namespace craton::jit {
namespace {

using ir::Element;
using ir::Op;
using ir::Type;
using Written = std::optional<Ref>;

class Intrinsic {
 public:
  Intrinsic(Unit& unit, const vm::Method& method, std::span<const Ref> slots)
      : unit_(unit), out_(unit.out), method_(method), name_(method.name), result_(ir::type_of(method.result)) {
    std::ranges::copy_if(slots, std::back_inserter(in_), [](Ref slot) { return slot != nullptr; });
  }

  Written write() {
    const std::string_view holder = method_.holder->name;
    if (holder == "java/lang/Math" || holder == "java/lang/StrictMath") return math();
    if (holder == "java/lang/Integer" || holder == "java/lang/Long") return bits();
    if (holder == "java/lang/Float" || holder == "java/lang/Double") return raw_bits();
    if (holder == "java/lang/Object") return name_ == "getClass" ? get_class() : Written();
    if (holder == "java/lang/Class") return class_query();
    if (holder == "jdk/internal/misc/Unsafe") return unsafe();
    if (holder == "java/lang/Thread" && (name_ == "currentThread" || name_ == "currentCarrierThread"))
      return current_thread();
    if (holder == "java/lang/ref/Reference" && name_ == "reachabilityFence") return reachability_fence();
    if (holder == "java/lang/reflect/Array" && name_ == "newArray") return new_array();
    if (holder == "java/lang/StringLatin1" && name_ == "equals") return bytes_equal();
    if (holder == "java/lang/invoke/MethodHandleImpl") return handle_support();
    return std::nullopt;
  }

 private:
  Ref result(std::string text) { return unit_.make(result_, std::move(text)); }
  Ref truth(const std::string& condition) { return result(out_.value("zext i1 {} to i32", condition)); }
  std::string typed(size_t i) { return type_name(in_[i]->type) + ' ' + unit_.use(in_[i]); }
  vm::Class* constant_class(size_t i) const {
    vm::Object* mirror = in_[i]->constant_object();
    return mirror != nullptr && mirror->klass().name == "java/lang/Class" ? &vm::Class::of_mirror(mirror) : nullptr;
  }

  Written math() {
    if (const auto op = ir::intrinsic_of({0, method_.holder->name, name_, method_.descriptor})) {
      return unit_.compute({*op, result_, result_}, in_);
    }
    if (const maths::Function* function = maths::find_function(name_)) {
      return method_.holder->name == "java/lang/Math" ? transcendental(*function) : Written();
    }
    return one_of({{"floor", Op::Floor}, {"ceil", Op::Ceil}, {"rint", Op::Rint}, {"multiplyHigh", Op::MulHigh}});
  }

  // In line, a loop of the commonest ones can be vectorised, and a constant exponent prunes pow.
  Ref transcendental(const maths::Function& function) {
    if (name_ == "exp" || name_ == "log" || name_ == "pow") return expansion();
    if (in_.front()->constant && in_.back()->constant) {
      const double value =
          function.fastest(ir::as_double(*in_.front()->constant), ir::as_double(*in_.back()->constant));
      return unit_.constant(result_, ir::bits_of(value));
    }
    return result(out_.value("call double {}({}, {}) nounwind willreturn memory(none)",
                             literal(Type::Ref, reinterpret_cast<ir::Bits>(function.fastest)), typed(0),
                             function.arity == 2 ? typed(1) : "double undef"));
  }

  // Only for a method whose code has no check.
  Ref expansion() {
    ir::Function fn;
    fn.add_block();
    std::vector<ir::ValueId> arguments(in_.size());
    for (size_t i = 0; i < in_.size(); ++i) {
      const Op op = in_[i]->constant ? Op::Const : Op::Param;
      arguments[i] = fn.add(ir::kEntry, {op, in_[i]->type, {}, in_[i]->constant.value_or(i)});
    }
    const classfile::MemberRef method = {0, method_.holder->name, name_, method_.descriptor};
    const ir::ValueId returned = *ir::emit_library_call(fn, ir::kEntry, method, arguments, 0);
    fn.add(ir::kEntry, {Op::Return, Type::Void, {returned}});
    ir::remove_dead_code(fn);

    std::vector<Ref> values(fn.insts.size());
    for (const ir::ValueId id : fn.blocks[ir::kEntry].insts) {
      const ir::Inst& inst = fn[id];
      std::vector<Ref> operands(inst.operands.size());
      std::ranges::transform(inst.operands, operands.begin(), [&](ir::ValueId operand) { return values[operand]; });
      if (inst.op == Op::Const) {
        values[id] = unit_.constant(inst.type, inst.immediate);
      } else if (inst.op == Op::Param) {
        values[id] = in_[inst.immediate];
      } else if (inst.op != Op::Return) {
        values[id] = unit_.compute({inst.op, inst.type, operands[0]->type, inst.immediate}, operands);
      }
    }
    return values[returned];
  }

  Written one_of(std::initializer_list<std::pair<std::string_view, Op>> methods) {
    for (const auto& [name, op] : methods) {
      if (name_ == name) return unit_.compute({op, result_, in_[0]->type}, in_);
    }
    return std::nullopt;
  }

  Written bits() {
    if (name_ == "reverseBytes") return result(out_.value("call {} @llvm.bswap({})", type_name(result_), typed(0)));
    if (name_ == "numberOfTrailingZeros") {
      const std::string count = out_.value("call {} @llvm.cttz({}, i1 false)", type_name(in_[0]->type), typed(0));
      return result(in_[0]->type == result_ ? count : out_.value("trunc i64 {} to i32", count));
    }
    return one_of({{"bitCount", Op::BitCount}, {"numberOfLeadingZeros", Op::LeadingZeros}, {"reverse", Op::Reverse}});
  }

  Written raw_bits() {
    if (!method_.is(classfile::kNative)) return std::nullopt;
    return unit_.compute({Op::Bitcast, result_, in_[0]->type}, in_);
  }

  Ref non_null(std::string text) {
    Value value =
        *unit_.typed(std::move(text), *method_.holder, method_.descriptor.substr(method_.descriptor.find(')') + 1));
    value.is_non_null = true;
    return unit_.make(std::move(value));
  }

  Written get_class() {
    if (const vm::Class* known = in_[0]->exact_class())
      return unit_.constant(Type::Ref, reinterpret_cast<ir::Bits>(known->mirror));
    return non_null(unit_.load("ptr", unit_.offset(unit_.class_of(in_[0]), layout::kMirror), "metadata"));
  }

  Written class_query() {
    vm::Class* klass = in_.empty() || method_.is_static() ? nullptr : constant_class(0);
    if (klass == nullptr) return std::nullopt;
    if (name_ == "isArray") return unit_.constant(Type::Int, klass->is_array());
    if (name_ == "isPrimitive") return unit_.constant(Type::Int, klass->is_primitive());
    if (name_ == "isInterface") return unit_.constant(Type::Int, klass->is_interface());
    if (name_ == "isInstance") return truth(test_instance(unit_, in_[1], *klass, false)->text);
    if (name_ != "cast" || klass->is_primitive()) return std::nullopt;
    unit_.guard(test_instance(unit_, in_[1], *klass, true)->text);
    return narrowed(unit_, in_[1], *klass, false);
  }

  Written current_thread() {
    return non_null(unit_.load("ptr", unit_.offset("%thread", layout::kThreadObject), "metadata"));
  }

  Written reachability_fence() {
    out_.line(R"(call void asm sideeffect "", "r,~{{memory}}"({}) nounwind)", typed(0));
    return nullptr;
  }

  Written new_array() {
    const vm::Class* component = constant_class(0);
    vm::Class* array_class = component != nullptr ? component->array_class.load() : nullptr;
    return array_class != nullptr ? allocate_array(unit_, *array_class, in_[1]) : Written();
  }

  Written bytes_equal() {
    for (const Ref array : in_) unit_.require_non_null(array);
    unit_.add_work(kWorkBetweenPolls);
    const std::string length = unit_.length_of(in_[0])->text;
    const std::string same_length = out_.value("icmp eq i32 {}, {}", length, unit_.length_of(in_[1])->text);
    const std::string compared =
        out_.value("zext i32 {} to i64", out_.value("select i1 {}, i32 {}, i32 0", same_length, length));
    const std::string difference =
        out_.value("call i32 @bcmp(ptr {}, ptr {}, i64 {})", unit_.offset(in_[0]->text, sizeof(vm::Array)),
                   unit_.offset(in_[1]->text, sizeof(vm::Array)), compared);
    return truth(out_.value("and i1 {}, {}", same_length, out_.value("icmp eq i32 {}, 0", difference)));
  }

  // Both exist to tell a compiler something; their bytecode counts calls.
  Written handle_support() {
    if (name_ == "isCompileConstant") return unit_.constant(Type::Int, in_[0]->constant.has_value());
    return name_ == "profileBoolean" ? in_[0] : Written();
  }

  Written unsafe() {
    if (name_ == "fullFence" || name_ == "loadFence" || name_ == "storeFence") {
      out_.line("fence {}", name_ == "fullFence" ? "seq_cst" : "acq_rel");
      return nullptr;
    }
    if (name_ == "allocateInstance") {
      vm::Class* klass = constant_class(1);
      const bool is_plain = klass != nullptr && klass->is_initialized() && klass->size_class != 0 &&
                            !klass->is(classfile::kAbstract) && klass->name != "java/lang/Class";
      return is_plain ? allocate_object(unit_, *klass) : Written();
    }
    // The VM builds in exactly the accessors that take an object and an offset, and then only values.
    if (!method_.descriptor.starts_with("(Ljava/lang/Object;J") || vm::find_builtin(method_) == nullptr)
      return std::nullopt;
    const classfile::MethodDescriptor parts = classfile::split_method_descriptor(method_.descriptor);
    const Element element = parts.parameters.size() > 2 ? classfile::type_of(parts.parameters[2]) : method_.result;
    if (element == Element::Boolean) return std::nullopt;
    if (name_.starts_with("getAnd")) return exchange();
    if (name_.starts_with("get"))
      return result(widen(out_, element, unit_.load(element_name(element), raw_address(), {}, ordering(element))));
    if (name_.starts_with("put")) {
      unit_.store(element_name(element), narrow(out_, element, unit_.use(in_[3])), raw_address(), {},
                  ordering(element));
      unit_.flow.state = nullptr;
      return nullptr;
    }
    return name_.starts_with("compareAnd") || name_.starts_with("weakCompareAnd") ? compare_and_swap(element)
                                                                                  : Written();
  }

  // The base may be null, and a static field lies outside its base, so this is plain arithmetic.
  std::string raw_address() {
    return unit_.from_word(Type::Ref, out_.value("add i64 {}, {}", unit_.to_word(in_[1]), in_[2]->text));
  }

  std::string_view ordering(Element element) const {
    if (name_.ends_with("Volatile")) return "seq_cst";
    if (name_.ends_with("Acquire")) return "acquire";
    if (name_.ends_with("Release")) return "release";
    if (name_.ends_with("Opaque")) return "monotonic";
    return element == Element::Reference ? "unordered" : "";
  }

  Ref exchange() {
    unit_.flow.state = nullptr;
    return result(out_.value("atomicrmw {} ptr {}, {} seq_cst", name_.starts_with("getAndAdd") ? "add" : "xchg",
                             raw_address(), typed(3)));
  }

  Ref compare_and_swap(Element element) {
    unit_.flow.state = nullptr;
    const std::string pair = out_.value("cmpxchg ptr {}, {}, {} seq_cst seq_cst", raw_address(), typed(3), typed(4));
    const bool wants_witness = name_.starts_with("compareAndExchange");
    const std::string part =
        out_.value("extractvalue {{{}, i1}} {}, {}", element_name(element), pair, wants_witness ? 0 : 1);
    return wants_witness ? result(part) : truth(part);
  }

  Unit& unit_;
  Writer& out_;
  const vm::Method& method_;
  std::string_view name_;
  Type result_;
  std::vector<Ref> in_;
};

}  // namespace

std::optional<Ref> write_intrinsic(Unit& unit, const vm::Method& method, std::span<const Ref> arguments) {
  return method.holder->loader->is_boot() ? Intrinsic(unit, method, arguments).write() : std::nullopt;
}

}  // namespace craton::jit
