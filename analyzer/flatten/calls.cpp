// Finds the target of each call, and inlines it.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/flatten/translator.hpp"
#include "analyzer/hints/annotations.hpp"
#include "analyzer/plan/planner.hpp"
#include "ir/build/builder.hpp"
#include "ir/build/intrinsics.hpp"

namespace craton::analyzer::flat {
namespace {

using classfile::Opcode;
using classfile::ReferenceKind;
using ir::Op;
using ir::Type;

constexpr size_t kDeepestCall = 48;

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
                                            "java/util/Random"};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// What a collection most likely is, when there is none to look at.
std::string_view likely_class(std::string_view interface) {
  if (interface == "java/util/Iterator") return "java/util/ArrayList$Itr";
  const bool is_list =
      interface == "java/util/List" || interface == "java/util/Collection" || interface == "java/lang/Iterable";
  return is_list ? "java/util/ArrayList" : "";
}

}  // namespace

std::string Translator::name_of(const Method& method) const {
  return fmt::format("{}.{}", classfile::binary_name(world_.file_of(method.holder)->name), method.info->name);
}

Value Translator::translate_call(const ir::Inst& inst, const classfile::Instruction& in,
                                 std::span<const Value> arguments) {
  constexpr ReferenceKind kKinds[] = {ReferenceKind::InvokeVirtual, ReferenceKind::InvokeSpecial,
                                      ReferenceKind::InvokeStatic, ReferenceKind::InvokeInterface};
  const ReferenceKind kind = kKinds[static_cast<int>(in.opcode) - static_cast<int>(Opcode::Invokevirtual)];
  Value result = call(top_->method.holder, in.index, kind, arguments);
  if (kind != ReferenceKind::InvokeSpecial || file().pool.member(in.index).name != "<init>") return result;

  const ir::Inst& made = top_->body.fn[inst.operands[0]];
  if (made.op == Op::Bytecode && classfile::decode(top_->method.info->code->bytecode, made.bci).opcode == Opcode::New &&
      arguments[0].cases[0].kind == Referent::Kind::Local) {
    top_->values[inst.operands[0]] = objects_.constructed(arguments[0]);
  }
  return result;
}

Value Translator::call(ClassId from, uint16_t index, ReferenceKind kind, std::span<const Value> arguments) {
  const classfile::MemberRef named = world_.file_of(from)->pool.member(index);
  if (std::optional<Value> result = call_intrinsic(named, arguments)) return *std::move(result);
  std::optional<Method> method = world_.resolve_method(from, index);
  if (!method || method->is(classfile::kStatic) != (kind == ReferenceKind::InvokeStatic)) {
    abandon_unlinked(fmt::format("{}.{}", named.class_name, named.name));
  }
  if (kind == ReferenceKind::InvokeStatic) {
    members_.require_initialized(method->holder);
    return invoke(*method, arguments);
  }

  std::vector<Value> checked(arguments.begin(), arguments.end());
  checked[0] = code_.non_null(checked[0]);
  const ClassId named_class = world_.resolve_class(from, named.class_index);
  const classfile::ClassFile* named_file = world_.file_of(named_class);
  const uint16_t flags = named_file != nullptr ? named_file->access : classfile::kFinal;
  if (kind == ReferenceKind::InvokeInterface) objects_.check_cast(checked[0], named_class);
  if (kind == ReferenceKind::InvokeSpecial) {
    if (named.name != "<init>" && named_class != from && (flags & classfile::kInterface) == 0) {
      method = world_.select(world_.superclass_of(from), *method);
    }
    if (!method) abandon_unlinked(fmt::format("{}.{}", named.class_name, named.name));
  } else if (!method->is(classfile::kPrivate | classfile::kFinal) && (flags & classfile::kFinal) == 0) {
    return call_virtual(*method, checked);
  }
  return invoke(*method, checked);
}

Value Translator::call_virtual(const Method& resolved, std::span<const Value> arguments) {
  return objects_.for_each_class(arguments[0], [&](const Referent& receiver) {
    std::vector<Value> exact(arguments.begin(), arguments.end());
    exact[0] = Value::of(receiver);
    if (receiver.kind == Referent::Kind::Lambda) return call_lambda(receiver, resolved, exact);
    if (receiver.klass == ClassId::None) return call_unknown(resolved, exact);
    const std::optional<Method> target = world_.select(receiver.klass, resolved);
    if (!target) abandon_unlinked(name_of(resolved));
    return invoke(*target, exact);
  });
}

Value Translator::call_unknown(const Method& resolved, std::span<const Value> arguments) {
  if (const std::string_view likely = likely_class(world_.file_of(resolved.holder)->name); !likely.empty()) {
    const std::optional<Method> target = world_.select(world_.find_class(ClassId::None, likely), resolved);
    if (target) return invoke(*target, arguments);
  }
  if (!resolved.is(classfile::kAbstract) || is_beyond_kernels(world_.file_of(resolved.holder)->name)) {
    return invoke(resolved, arguments);
  }
  if (const std::string name = name_of(resolved); std::ranges::count(unknown_calls_, name) == 0) {
    unknown_calls_.push_back(name);
  }
  // It depends on its arguments, in a way that no proof sees through.
  Value result = members_.unknown(classfile::call_shape(resolved.info->descriptor).result,
                                  fmt::format("{}()", resolved.info->name));
  if (result.type == Type::Ref || result.type == Type::Void) return result;
  for (const Value& argument : arguments) {
    if (argument.type == Type::Ref) continue;
    const ir::ValueId same_type =
        argument.type == result.type ? argument.id : code_.emit(Op::Convert, result.type, {argument.id});
    result.id = code_.emit(Op::Div, result.type, {result.id, same_type});
  }
  return result;
}

std::optional<Value> Translator::call_intrinsic(const classfile::MemberRef& method, std::span<const Value> arguments) {
  if (method.class_name.size() == 2 && method.class_name[0] == '[' && method.name == "clone" &&
      method.descriptor == "()Ljava/lang/Object;") {
    const Value length = objects_.length_of(arguments[0]);
    Value clone =
        make_array(std::string(method.class_name), world_.find_class(ClassId::None, method.class_name), {&length, 1});
    objects_.copy(origin(), {arguments[0], code_.integer(0)}, {clone, code_.integer(0)}, length.id);
    return clone;
  }
  if (!method.class_name.starts_with("java/")) return std::nullopt;
  if (method.class_name == "java/lang/System" && method.name == "arraycopy" &&
      method.descriptor == "(Ljava/lang/Object;ILjava/lang/Object;II)V") {
    objects_.copy(origin(), {arguments[0], arguments[1].id}, {arguments[2], arguments[3].id}, arguments[4].id);
    return Value{};
  }
  if (method.class_name == "java/lang/Object" && method.name == "<init>") return Value{};
  if (method.class_name == "java/lang/Object" && method.name == "getClass") {
    code_.non_null(arguments[0]);
    return Value::of({Referent::Kind::Opaque});
  }
  if (method.class_name == "java/util/Objects" && method.name == "checkIndex" && method.descriptor == "(II)I") {
    const ir::ValueId length = code_.emit(Op::Max, Type::Int, {arguments[1].id, code_.integer(0)});
    code_.emit(Op::CheckBounds, Type::Void, {arguments[0].id, length});
    return arguments[0];
  }
  if (method.name == "valueOf" && arguments.size() == 1 && arguments[0].type != Type::Ref) {
    const auto type = static_cast<classfile::Type>(method.descriptor[1]);
    if (method.class_name == classfile::box_class(type) && type != classfile::Type::Boolean &&
        !ir::is_floating(arguments[0].type)) {
      return box(arguments[0], type);
    }
  }
  if (std::ranges::count(arguments, Type::Ref, &Value::type) != 0) return std::nullopt;
  std::vector<ir::ValueId> ids(arguments.size());
  std::ranges::transform(arguments, ids.begin(), &Value::id);
  if (const std::optional<Op> op = ir::intrinsic_of(method)) {
    return code_.primitive(code_.emit(*op, arguments[0].type, std::move(ids)));
  }
  const std::optional<ir::ValueId> result = ir::emit_library_call(code_.fn, code_.flow.block, method, ids, code_.bci);
  if (!result) return std::nullopt;
  return code_.primitive(*result);
}

const ir::Body& Translator::body_to_inline(const Method& method, std::span<const Value> arguments) {
  const classfile::ClassFile& owner = *world_.file_of(method.holder);
  const auto refuse = [&](Reason reason, std::string_view why, std::string fix) {
    code_.abandon(reason, fmt::format("it calls {}{}", name_of(method), why), std::move(fix));
  };
  if (method.is(classfile::kSynchronized)) refuse(Reason::Synchronized, ", which is synchronized", kMoveTheCall);
  if (!method.info->code)
    refuse(Reason::Invoke, method.is(classfile::kNative) ? ", which is native" : "", kMoveTheCall);
  if (is_beyond_kernels(owner.name)) refuse(Reason::Invoke, "", kMoveTheCall);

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
  if (!world_.is_jdk(method.holder) && world_.directives().annotations_of(owner, *method.info).excluded) {
    refuse(Reason::Invoke, ", which has @GpuExclude or matches --gpu-exclude", kMoveTheCall);
  }
  if (method.info->code->bytecode.size() > kMaxBytecodes)
    refuse(Reason::TooLarge, ", which is very long", kMoveTheCall);
  Result<ir::Function> fn = ir::build_function(owner, *method.info);
  if (!fn) refuse(Reason::Unsupported, ", and " + fn.error().message, kMoveTheCall);
  auto built = std::make_unique<ir::Body>(*std::move(fn));
  if (built->loops.irreducible()) refuse(Reason::Unsupported, ", where a loop has two ways in", kMoveTheCall);
  body = std::move(built);
  return *body;
}

Value Translator::invoke(const Method& method, std::span<const Value> arguments) {
  const ir::Body& body = body_to_inline(method, arguments);
  const Origin from = origin();
  const ContextId site = context_for(from.context, from.bci, method.info);
  Activation callee = {top_, method, body, context_for(site, copies_[site]++, nullptr), from.loop, code_.depth};
  callee.arguments = arguments;
  if (world_.is_jdk(method.holder)) {
    callee.library_call = world_.is_jdk(top_->method.holder) ? top_->library_call : name_of(method);
  }
  callee.values.resize(body.fn.insts.size());
  std::vector<const Value*> by_slot;
  for (const Value& argument : arguments)
    by_slot.resize(by_slot.size() + (ir::is_wide(argument.type) ? 2 : 1), &argument);
  for (const ir::ValueId id : body.fn.blocks[ir::kEntry].insts) {
    if (body.fn[id].op != Op::Param) continue;
    const auto slot = static_cast<uint16_t>(body.fn[id].immediate);
    callee.values[id] = *by_slot[slot];
    if (body.fn[id].type != Type::Ref || !is_users(method)) continue;
    const std::optional<std::string_view> name =
        slot == 0 && !method.is(classfile::kStatic)
            ? "this"
            : world_.file_of(method.holder)->local_name(*method.info->code, slot, 0);
    if (name) members_.name_argument(callee.values[id], *name);
  }
  top_ = &callee;
  run(ir::kEntry);
  top_ = callee.caller;
  locate(top_->current);
  return std::move(code_.merge(std::move(callee.returns))[0]);
}

}  // namespace craton::analyzer::flat
