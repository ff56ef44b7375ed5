// The classes of java.util.concurrent.atomic. An atomic that the iteration has made is a variable. Of one that is
// shared, a kernel adds up the increments, and the host then adds their sum in one atomic step.

#include "ir/inlining/atomics.hpp"

#include <algorithm>

#include "analyzer/flatten/translator.hpp"

namespace craton::analyzer::flat {
namespace {

using ir::Op;
using ir::ValueId;

constexpr std::string_view kPackage = "java/util/concurrent/atomic/";

// The field that holds the count, or the array of counts.
constexpr std::pair<std::string_view, std::string_view> kCounters[] = {{"AtomicInteger", "value"},
                                                                       {"AtomicLong", "value"},
                                                                       {"AtomicIntegerArray", "array"},
                                                                       {"AtomicLongArray", "array"},
                                                                       {"LongAdder", "base"}};

// What each adds; 0 stands for its last argument.
constexpr std::pair<std::string_view, int32_t> kIncrements[] = {
    {"incrementAndGet", 1},  {"getAndIncrement", 1},  {"increment", 1},
    {"decrementAndGet", -1}, {"getAndDecrement", -1}, {"decrement", -1},
    {"addAndGet", 0},        {"getAndAdd", 0},        {"add", 0}};

}  // namespace

// The offset is in a static field, whose value is not known here. But a class of the JDK's that passes `this` to Unsafe
// means a field of its own, and the atomics have only one.
std::optional<Value> Translator::access_own_field(ir::Intrinsic::Kind kind, Values arguments) {
  const Value& object = arguments[1];
  const std::vector<Field>& fields = heap_.fields_of(top_->method.holder);
  if (top_->arguments.empty() || top_->method.is(classfile::kStatic) || object != top_->arguments[0] ||
      may_be_shared(object) || fields.size() != 1) {
    return std::nullopt;
  }
  return ir::access_virtual_field(code_, heap_, origin(), kind, object, fields[0], arguments.subspan(3));
}

// Of the call that is being translated.
bool Translator::is_result_used() const {
  for (const Activation* each = top_; each != nullptr; each = each->caller) {
    const auto uses = [&](const ir::Inst& inst) { return std::ranges::count(inst.operands, each->current) != 0; };
    const auto needs = [&](const ir::Inst& inst) { return inst.op != Op::Return && uses(inst); };
    if (std::ranges::any_of(each->body.fn.insts, needs)) return true;
    if (std::ranges::none_of(each->body.fn.insts, uses)) return false;
  }
  return true;
}

// Only a parallel stream's elements are in no order, so that all may come to their increments before any makes one.
// The host keeps to the order of the calls in the code, which an inner loop would not.
std::optional<Value> Translator::call_shared_atomic(const Method& target, Values arguments) {
  const std::string_view holder = world_.file_of(target.holder)->name;
  if (!holder.starts_with(kPackage) || target.is(classfile::kStatic) || !may_be_shared(arguments[0]))
    return std::nullopt;
  if (holder.ends_with("Array") && target.info->name == "length") {
    return heap_.length_of(heap_.get_field(arguments[0], field_named(target.holder, "array")));
  }
  const auto name_of = [](const auto& entry) { return entry.first; };
  const auto* const counter = std::ranges::find(kCounters, holder.substr(kPackage.size()), name_of);
  const auto* const increment = std::ranges::find(kIncrements, target.info->name, name_of);
  if (counter == std::end(kCounters) || increment == std::end(kIncrements) || arguments[0].cases.size() != 1) {
    return std::nullopt;
  }
  // Such a method calls `add`, which a subclass may override.
  const ClassId exact = arguments[0].exact_class();
  if (!target.is(classfile::kFinal) && exact != target.holder && exact != ClassId::None) return std::nullopt;
  if (!members_.heap_plan.is_of_stream) return std::nullopt;
  const std::string call = "it calls " + flat::name_of(world_, target);
  if (code_.depth > 1)
    code_.abandon(Reason::Invoke, call + " in a loop", "count in a local variable, and add that once");
  if (is_result_used()) code_.abandon(Reason::Invoke, call + " for its result", "compute that from the element");

  const Field field = field_named(target.holder, counter->second);
  const bool is_array = field.type() == ir::Element::Reference;
  const ir::Element element = is_array ? classfile::type_of(field.info->descriptor.substr(1)) : field.type();
  const ValueId amount =
      increment->second != 0 ? code_.constant(ir::type_of(element), increment->second) : arguments.back().id;
  if (is_array) {
    const Value array = code_.non_null(heap_.get_field(arguments[0], field));
    if (array.cases[0].number != ir::kNoValue) return std::nullopt;
    code_.emit(Op::CheckBounds, ir::Type::Void, {arguments[1].id, heap_.length_of(array).id});
    members_.increment(array.cases[0].id, {}, arguments[1].id, amount);
  } else {
    members_.increment(arguments[0].cases[0].id, field, arguments[0].cases[0].number, amount);
  }
  heap_.note_increment();
  return target.info->descriptor.ends_with('V') ? Value{} : code_.zero(element);
}

}  // namespace craton::analyzer::flat
