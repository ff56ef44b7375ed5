// Finds the target of each call, and inlines it.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/flatten/translator.hpp"
#include "analyzer/flatten/vector_lanes.hpp"
#include "analyzer/hints/annotations.hpp"
#include "ir/build/builder.hpp"

namespace craton::analyzer::flat {
namespace {

using classfile::ReferenceKind;
using ir::Op;
using ir::Type;

constexpr size_t kDeepestCall = 48;
constexpr size_t kLongestCallee = 8000;  // In bytes.

// These end in I/O, locks or native code, so inlining them would only take time and blur the cause.
bool is_beyond_kernels(std::string_view name) {
  constexpr std::string_view kPrefixes[] = {"java/io/",
                                            "java/nio/",
                                            "java/net/",
                                            "java/text/",
                                            "java/security/",
                                            "java/lang/AbstractStringBuilder",
                                            "java/lang/StringB",
                                            "java/lang/Class",
                                            "java/lang/Thread",
                                            "java/lang/invoke/",
                                            "java/lang/ref",
                                            "java/util/concurrent/",
                                            "java/util/Formatter",
                                            "java/util/logging/",
                                            "java/util/regex/",
                                            "java/util/Random",
                                            kVectorApi};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// These guard their state against other threads, which costs nothing in an object that the iteration has made.
bool is_harmless_if_local(std::string_view name) {
  return name == "java/util/Random" || name == "java/util/concurrent/atomic/AtomicInteger" ||
         name == "java/util/concurrent/atomic/AtomicLong";
}

// What a collection, a buffer or a segment most likely is, when there is none to look at.
std::string likely_class(std::string_view interface) {
  constexpr std::string_view kNio = "java/nio/";
  if (interface.starts_with(kNio) && interface.ends_with("Buffer")) {
    return fmt::format("{}Heap{}", kNio, interface.substr(kNio.size()));
  }
  if (interface == "java/lang/foreign/MemorySegment") return "jdk/internal/foreign/NativeMemorySegmentImpl";
  if (interface == "java/lang/foreign/MemoryLayout") return "jdk/internal/foreign/layout/ValueLayouts$OfIntImpl";
  if (interface == "java/util/Iterator") return "java/util/ArrayList$Itr";
  const bool is_list =
      interface == "java/util/List" || interface == "java/util/Collection" || interface == "java/lang/Iterable";
  return is_list ? "java/util/ArrayList" : "";
}

}  // namespace

Value Translator::call_named(const Method& from, uint16_t index, ReferenceKind kind, Values arguments) {
  const classfile::MemberRef named = world_.source_of(from).pool.member(index);
  if (std::optional<Value> result = call_known(named, arguments)) return *std::move(result);
  std::optional<Method> method = world_.resolve_method(from, index);
  if (!method || method->is(classfile::kStatic) != (kind == ReferenceKind::InvokeStatic)) {
    members_.abandon_unlinked(fmt::format("{}.{}", named.class_name, named.name));
  }
  if (named.class_name.starts_with(kVectorApi) && world_.is_jdk(method->holder))
    return call_for_vector(*method, arguments);
  if (kind == ReferenceKind::InvokeStatic) {
    members_.require_initialized(method->holder);
    return call(*method, arguments);
  }

  if (std::optional<Value> result = call_for_segment(named, arguments)) return *std::move(result);
  std::vector<Value> checked(arguments.begin(), arguments.end());
  checked[0] = code_.non_null(checked[0]);
  const ClassId named_class = world_.resolve_class(from, named.class_index);
  const classfile::ClassFile* named_file = world_.file_of(named_class);
  const uint16_t flags = named_file != nullptr ? named_file->access : classfile::kFinal;
  if (kind == ReferenceKind::InvokeInterface) heap_.check_cast(checked[0], named_class);
  if (kind == ReferenceKind::InvokeSpecial) {
    if (named.name != "<init>" && named_class != from.holder && (flags & classfile::kInterface) == 0) {
      method = world_.select(world_.superclass_of(from.holder), *method);
    }
    if (!method) members_.abandon_unlinked(fmt::format("{}.{}", named.class_name, named.name));
  } else if (!method->is(classfile::kPrivate | classfile::kFinal) && (flags & classfile::kFinal) == 0) {
    return call_virtual(*method, checked);
  }
  return call(*method, checked);
}

Value Translator::for_each_receiver(const Value& receiver, const Method& /*resolved*/,
                                    const std::function<Value(const Value&)>& arm) {
  return heap_.for_each_class(receiver, [&](const Referent& each) { return arm(Value::of(each)); });
}

Value Translator::call_unselected(const Method& resolved, Values arguments) {
  const Referent& receiver = arguments[0].cases[0];
  if (receiver.kind == Referent::Kind::Lambda) return call_lambda(receiver, resolved, arguments);
  if (receiver.klass != ClassId::None) members_.abandon_unlinked(name_of(world_, resolved));
  return call_unknown(resolved, arguments);
}

Value Translator::call_unknown(const Method& resolved, Values arguments) {
  const std::string likely = likely_class(world_.file_of(resolved.holder)->name);
  if (const ClassId klass = likely.empty() ? ClassId::None : world_.find_class(ClassId::None, likely);
      klass != ClassId::None) {
    const std::optional<Method> target = world_.select(klass, resolved);
    if (target) return call(*target, arguments);
  }
  if (!resolved.is(classfile::kAbstract) || is_beyond_kernels(world_.file_of(resolved.holder)->name)) {
    return call(resolved, arguments);
  }
  return suppose_harmless(resolved, name_of(world_, resolved), arguments);
}

Value Translator::suppose_harmless(const Method& resolved, const std::string& name, Values arguments) {
  if (std::ranges::count(unknown_calls_, name) == 0) unknown_calls_.push_back(name);
  Value result = members_.unknown(classfile::call_shape(resolved.info->descriptor).result,
                                  fmt::format("{}()", resolved.info->name));
  if (result.type == Type::Ref || result.type == Type::Void) return result;
  for (const Value& argument : arguments) {
    if (argument.type != Type::Ref) result.id = code_.emit(Op::Unknown, result.type, {result.id, argument.id});
  }
  return result;
}

std::optional<Value> Translator::call_known(const classfile::MemberRef& method, Values arguments) {
  using Kind = ir::Intrinsic::Kind;
  // No other loader may define a class in java/.
  const bool is_jdk = method.class_name.starts_with("java/") ||
                      (method.class_name.size() == 2 && method.class_name[0] == '[') ||
                      (method.class_name.starts_with("jdk/internal/") && world_.is_jdk(top_->method.holder));
  const std::optional<ir::Intrinsic> intrinsic = is_jdk ? ir::find_intrinsic(method) : std::nullopt;
  if (!intrinsic) return std::nullopt;
  switch (intrinsic->kind) {
    case Kind::CloneArray: {
      const Value length = heap_.length_of(arguments[0]);
      Value clone = heap_.new_array(origin(), world_.find_class(ClassId::None, method.class_name), method.class_name,
                                    {&length, 1});
      heap_.copy(origin(), {arguments[0], code_.integer(0)}, {clone, code_.integer(0)}, length.id);
      return clone;
    }
    case Kind::ArrayCopy:
      heap_.copy(origin(), {arguments[0], arguments[1].id}, {arguments[2], arguments[3].id}, arguments[4].id);
      return Value{};
    case Kind::GetClass: return heap_.class_object_of(arguments[0]);
    case Kind::ReachabilityFence: return Value{};
    case Kind::Box: return box(arguments[0], static_cast<classfile::Type>(method.descriptor[1]));
    default:
      return intrinsic->kind >= Kind::Get ? access_own_field(intrinsic->kind, arguments)
                                          : call_intrinsic(*intrinsic, arguments);
  }
}

const ir::Body& Translator::body_to_inline(const Method& method, Values arguments) {
  const classfile::ClassFile& owner = world_.source_of(method);
  const auto refuse = [&](Reason reason, std::string_view why, std::string fix) {
    code_.abandon(reason, fmt::format("it calls {}{}", name_of(world_, method), why), std::move(fix));
  };
  const bool is_shared = !method.is(classfile::kStatic) && may_be_shared(arguments[0]);
  const bool serves_buffers =
      is_buffer(method.holder) || owner.name == "java/nio/Bits" || owner.name == "java/nio/ByteOrder";
  const bool is_barred =
      is_beyond_kernels(owner.name) && !serves_buffers && (is_shared || !is_harmless_if_local(owner.name));
  if (method.is(classfile::kSynchronized) && (method.is(classfile::kStatic) || is_shared || is_barred)) {
    refuse(Reason::Synchronized, ", which is synchronized", kMoveTheCall);
  }
  if (!method.info->code)
    refuse(Reason::Invoke, method.is(classfile::kNative) ? ", which is native" : "", kMoveTheCall);
  if (is_barred) refuse(Reason::Invoke, "", kMoveTheCall);

  // A tree or a chain of objects calls the same method on each, and ends.
  size_t depth = 0;
  for (const Activation* outer = top_; outer != nullptr; outer = outer->caller, ++depth) {
    if (outer->method.info != method.info && depth < kDeepestCall) continue;
    const auto is_fixed = [](const Referent& each) { return each.number == ir::kNoValue; };
    if (depth == kDeepestCall || method.is(classfile::kStatic) || outer->arguments.empty() ||
        outer->arguments[0] == arguments[0] || !members_.is_live() || !is_fixed(arguments[0].cases[0])) {
      refuse(Reason::Invoke, " recursively", "write the recursion as a loop");
    }
  }

  std::unique_ptr<ir::Body>& body = bodies_[method.info];
  if (body != nullptr) return *body;
  if (!world_.is_jdk(method.holder) && directives_.annotations_of(owner, *method.info).excluded) {
    refuse(Reason::Invoke, ", which has @GpuExclude or matches --gpu-exclude", kMoveTheCall);
  }
  if (method.info->code->bytecode.size() > kLongestCallee)
    refuse(Reason::TooLarge, ", which is very long", kMoveTheCall);
  Result<ir::Function> fn = ir::build_function(owner, *method.info);
  if (!fn) refuse(Reason::Unsupported, ", and " + fn.error().message, kMoveTheCall);
  auto built = std::make_unique<ir::Body>(*std::move(fn));
  if (built->loops.irreducible()) refuse(Reason::Unsupported, ", where a loop has two ways in", kMoveTheCall);
  body = std::move(built);
  return *body;
}

Value Translator::call(const Method& declared, Values arguments) {
  const Method target = world_.current_code_of(declared);
  if (std::ranges::count(callees_, target.info, &Method::info) == 0) callees_.push_back(target);
  if (target.info == declared.info) {
    if (std::optional<Value> result = call_for_buffer(target, arguments)) return *std::move(result);
    if (std::optional<Value> result = call_shared_atomic(target, arguments)) return *std::move(result);
  }
  const ir::Body& body = body_to_inline(target, arguments);
  const classfile::ClassFile& owner = world_.source_of(target);
  uint16_t slot = 0;
  for (size_t i = 0; i < arguments.size() && is_written_by_user(world_, target); ++i) {
    const std::optional<std::string_view> name =
        slot == 0 && !target.is(classfile::kStatic) ? "this" : owner.local_name(*target.info->code, slot, 0);
    if (name) members_.name_argument(arguments[i], *name);
    slot += ir::is_wide(arguments[i].type) ? 2 : 1;
  }
  return inline_call(target, body, arguments);
}

}  // namespace craton::analyzer::flat
