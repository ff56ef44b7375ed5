#include "vm/interpreter/linker.hpp"

#include <fmt/core.h>

#include <mutex>

#include "classfile/bytecode.hpp"
#include "vm/interpreter/profile.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/loader/call_sites.hpp"
#include "vm/loader/linking.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/offload_hook.hpp"
#include "vm/runtime/options.hpp"
#include "vm/runtime/thread.hpp"

namespace craton::vm {
namespace {

using classfile::Opcode;

constexpr std::string_view kIncompatible = "java/lang/IncompatibleClassChangeError";

// An instruction is rewritten once. Threads that link it at the same time can reach different forms, since a call may
// or may not become a field load, and the op of one must not meet the constant of another.
std::mutex rewrite_mutex;

struct Linked {
  Op op;
  Slot constant;
  bool is_final = true;
};

Op field_load(Type type) {
  switch (type) {
    case Type::Boolean:
    case Type::Byte: return Op::GetByte;
    case Type::Char: return Op::GetChar;
    case Type::Short: return Op::GetShort;
    default: return classfile::size_of(type) == 4 ? Op::GetInt : Op::GetLong;
  }
}

Op field_store(Type type) {
  switch (type) {
    case Type::Boolean: return Op::PutBoolean;
    case Type::Byte: return Op::PutByte;
    case Type::Char:
    case Type::Short: return Op::PutShort;
    case Type::Reference: return Op::PutReference;
    default: return classfile::size_of(type) == 4 ? Op::PutInt : Op::PutLong;
  }
}

class Linker {
 public:
  explicit Linker(Thread& thread)
      : thread_(thread),
        frame_(*thread.frame),
        from_(*frame_.method->holder),
        edition_(*frame_.method->edition),
        insn_(const_cast<Insn&>(*frame_.ip)),
        at_(classfile::decode(frame_.method->info->code->bytecode, origin_of(frame_).bci)) {}

  Op run() {
    const Linked linked = resolve();
    // While its class is being initialised, an instruction comes here each time that it runs.
    if (!linked.is_final && constant() == linked.constant.bits) return linked.op;
    const std::scoped_lock lock(rewrite_mutex);
    const std::atomic_ref op(insn_.op);
    if (op != Op::Link) return op;
    if (linked.constant.bits != 0) decide_constant(linked.constant);
    if (linked.is_final) op.store(linked.op, std::memory_order_release);
    return linked.op;
  }

 private:
  std::atomic_ref<uint64_t> constant() { return std::atomic_ref(insn_.constant.bits); }
  // Whether this call set it. The caller holds rewrite_mutex.
  bool decide_constant(Slot value) {
    if (constant() != 0) return false;
    constant().store(value.bits, std::memory_order_release);
    return true;
  }
  Class& named_class() { return resolve_class(thread_, edition_, at_.index); }

  Linked resolve() {
    switch (at_.opcode) {
      case Opcode::Ldc:
      case Opcode::Ldc2W: return {Op::Constant, resolve_constant(thread_, edition_, at_.index)};
      case Opcode::Getfield:
      case Opcode::Putfield: return instance_field(at_.opcode == Opcode::Putfield);
      case Opcode::Getstatic:
      case Opcode::Putstatic: return static_field(at_.opcode == Opcode::Putstatic);
      case Opcode::New: return instantiation();
      case Opcode::Anewarray: return {Op::NewArray, Slot::of(&array_class_of(thread_, named_class()))};
      case Opcode::Multianewarray: return {Op::NewMultiArray, Slot::of(&named_class())};
      case Opcode::Checkcast: return type_test(Op::Checkcast);
      case Opcode::Instanceof: return type_test(Op::Instanceof);
      case Opcode::Invokedynamic: return adapted([&] { return link_dynamic_call(thread_, edition_, at_.index); });
      default: return call();
    }
  }

  // While this thread is initialising the class, others must still come here and wait.
  Linked after_initializing(Class& klass, Op op, Slot constant) {
    initialize(thread_, klass);
    return {op, constant, klass.is_initialized()};
  }

  Linked type_test(Op op) {
    if (frame_.slots[insn_.b].bits == 0) return {op, {}, false};  // Null passes without the class being loaded.
    return {op, Slot::of(&named_class())};
  }

  Linked instantiation() {
    Class& klass = named_class();
    if (klass.is(classfile::kAbstract | classfile::kInterface)) {
      throw_new(thread_, "java/lang/InstantiationError", klass.java_name());
    }
    return after_initializing(klass, Op::New, Slot::of(&klass));
  }

  Field& checked_field(bool is_static, bool is_write) {
    Field& field = resolve_field(thread_, edition_, at_.index);
    const std::string_view kind = is_static ? "static" : "non-static";
    auto full_name = [&] { return fmt::format("{}.{}", field.holder->java_name(), field.name); };
    if (field.is_static() != is_static) {
      throw_new(thread_, kIncompatible, fmt::format("Expected {} field {}", kind, full_name()));
    }
    if (!is_write || !field.is(classfile::kFinal)) return field;

    const std::string_view initializer = is_static ? "<clinit>" : "<init>";
    std::string culprit;
    if (field.holder != &from_) {
      culprit = fmt::format("class ({}) than the field's declaring class", from_.java_name());
    } else if (edition_.file->major_version >= classfile::kJava9 && frame_.method->name != initializer) {
      culprit = fmt::format("method ({}) than the initializer method {} ", frame_.method->name, initializer);
    } else {
      return field;
    }
    throw_new(thread_, "java/lang/IllegalAccessError",
              fmt::format("Update to {} final field {} attempted from a different {}", kind, full_name(), culprit));
  }

  Linked instance_field(bool is_write) {
    Field& field = checked_field(false, is_write);
    if (is_write && field.is(classfile::kVolatile)) return {Op::PutVolatile, Slot::of(&field)};
    return {is_write ? field_store(field.type) : field_load(field.type), Slot::of(field.offset)};
  }

  Linked static_field(bool is_write) {
    Field& field = checked_field(true, is_write);
    const int size = classfile::size_of(field.type);
    if (size < 4 || (is_write && (field.type == Type::Reference || field.is(classfile::kVolatile)))) {
      return after_initializing(*field.holder, is_write ? Op::PutStatic : Op::GetStatic, Slot::of(&field));
    }
    const Op narrow = is_write ? Op::PutStaticInt : Op::GetStaticInt;
    const Op wide = is_write ? Op::PutStaticLong : Op::GetStaticLong;
    return after_initializing(*field.holder, size == 4 ? narrow : wide, Slot::of(field.static_address));
  }

  // Threads may link a site at the same time; the first to finish decides for all, failure included.
  template <typename Link>
  Linked adapted(Link link) {
    if (constant() == 0) {
      auto* candidate = new CallAdapter(link());
      std::unique_lock lock(rewrite_mutex);
      const bool is_first = decide_constant(Slot::of(candidate));
      lock.unlock();
      if (!is_first) {
        delete candidate;
      } else if (candidate->error != nullptr) {
        throw_object(thread_, candidate->error);
      }
    }
    const uint64_t decided = constant();
    if (Object* error = Slot{decided}.as<CallAdapter*>()->error) throw_again(thread_, error);
    return {Op::InvokeAdapter, {decided}};
  }

  static Linked direct_call(Method& method) {
    const Field* const field = debugger_hook == nullptr ? field_returned_by(method.current()) : nullptr;
    if (field != nullptr) return {field_load(field->type), Slot::of(field->offset)};
    return {Op::InvokeDirect, Slot::of(&method)};
  }

  static Linked dispatched_call(Op op, Method& method) {
    return {op, Slot::of(new CallProfile{&method, method.vtable_index})};
  }

  classfile::ReferenceKind kind_of_call() const {
    switch (at_.opcode) {
      case Opcode::Invokestatic: return classfile::ReferenceKind::InvokeStatic;
      case Opcode::Invokespecial: return classfile::ReferenceKind::InvokeSpecial;
      case Opcode::Invokeinterface: return classfile::ReferenceKind::InvokeInterface;
      default: return classfile::ReferenceKind::InvokeVirtual;
    }
  }

  std::optional<CallAdapter> substitute_for(const Method& method) {
    if (options().offload == nullptr || from_.is_jdk || !method.holder->is_jdk || at_.opcode == Opcode::Invokespecial) {
      return std::nullopt;
    }
    const std::optional<Substitute> other = options().offload->substitute_for(thread_, *frame_.method, at_.bci, method);
    if (!other) return std::nullopt;
    return CallAdapter{other->method, other->site, nullptr, !method.is_static(), method.argument_slots};
  }

  Linked call() {
    Method& method = resolve_method(thread_, edition_, at_.index);
    check_kind_of_method(thread_, method, kind_of_call());
    if (const std::optional<CallAdapter> adapter = substitute_for(method)) return adapted([&] { return *adapter; });
    if (method.is_static()) return after_initializing(*method.holder, Op::InvokeStatic, Slot::of(&method));

    const classfile::MemberRef named = edition_.pool().member(at_.index);
    if (needs_adapter(method))
      return adapted([&] { return link_handle_call(thread_, from_, method, named.descriptor); });
    Class& named_holder = resolve_class(thread_, edition_, named.class_index);
    if (at_.opcode == Opcode::Invokespecial) return direct_call(select_special(thread_, from_, named_holder, method));
    if (method.holder->is_interface()) return dispatched_call(Op::InvokeInterface, method);
    if (method.vtable_index < 0 || method.is(classfile::kFinal) || named_holder.is(classfile::kFinal)) {
      return direct_call(method);
    }
    return dispatched_call(Op::InvokeVirtual, method);
  }

  Thread& thread_;
  const Frame& frame_;
  Class& from_;
  Edition& edition_;
  Insn& insn_;
  classfile::Instruction at_;
};

}  // namespace

const Field* field_returned_by(const Method& method) {
  if (method.holder->state == Class::State::Loaded) return nullptr;  // Its code has not been verified.
  if (!method.info->code || method.is(classfile::kSynchronized) || method.argument_slots != 1) return nullptr;
  const classfile::Bytes code = method.info->code->bytecode;
  auto opcode = [&](size_t bci) { return static_cast<Opcode>(code[bci]); };
  if (code.size() != 5 || opcode(0) != Opcode::Aload0 || opcode(1) != Opcode::Getfield) return nullptr;
  if (opcode(4) < Opcode::Ireturn || opcode(4) > Opcode::Areturn) return nullptr;
  const classfile::MemberRef named = method.pool().member(classfile::read_u16(&code[2]));
  if (named.class_index != method.file().this_index) return nullptr;
  const Field* field = method.holder->declared_field(named.name, named.descriptor);
  return field != nullptr && !field->is_static() && field->type == method.result ? field : nullptr;
}

void unlink_calls_of_getter(const Method& getter) {
  const auto calls_it = [&](const Method& caller, Origin origin) {
    const classfile::Instruction at = classfile::decode(caller.info->code->bytecode, origin.bci);
    return classfile::is_invocation(at.opcode) && caller.pool().member(at.index).name == getter.name;
  };
  Loader::for_each_living_class([&](const Class& klass) {
    for_each_translation(klass, [&](const Method& caller, Translation& translation) {
      for (size_t i = 0; i < translation.code.size(); ++i) {
        Insn& insn = translation.code[i];
        if (insn.op < Op::GetByte || insn.op > Op::GetLong || !calls_it(caller, translation.origins[i])) continue;
        insn.op = Op::Link;
        insn.constant = {};
      }
    });
  });
}

Op link_instruction(Thread& thread) { return Linker(thread).run(); }

}  // namespace craton::vm
