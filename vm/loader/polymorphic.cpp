#include <map>
#include <mutex>

#include "vm/jdk/known.hpp"
#include "vm/loader/call_sites.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/loader/loader.hpp"
#include "vm/runtime/exceptions.hpp"

// Signature-polymorphic methods (JVMS 2.9.3). The ones that lambda forms call push no frame and check no types.
namespace craton::vm {
namespace {

using Kind = Method::Kind;

constinit const KnownField<Object*> kForm{"java/lang/invoke/MethodHandle", "form"};
constinit const KnownField<Object*> kFormEntry{"java/lang/invoke/LambdaForm", "vmentry"};

std::mutex mutex;
auto& intrinsics = *new std::map<std::pair<const Method*, std::string>, Method>;

bool is_polymorphic(const Method& method) {
  const Class& holder = *method.holder;
  return method.is(classfile::kNative) && method.is(classfile::kVarargs) && holder.loader->is_boot() &&
         (holder.name == "java/lang/invoke/MethodHandle" || holder.name == "java/lang/invoke/VarHandle");
}

Kind intrinsic_kind(std::string_view name) {
  if (name == "invokeBasic") return Kind::InvokeBasic;
  if (name == "linkToStatic" || name == "linkToSpecial") return Kind::LinkToDirect;
  if (name == "linkToVirtual" || name == "linkToInterface") return Kind::LinkToDispatched;
  return Kind::Unprepared;
}

Method& intrinsic_for(const Method& declared, std::string_view descriptor) {
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = intrinsics.try_emplace({&declared, std::string(descriptor)});
  Method& method = entry->second;
  if (is_new) {
    static_cast<Member&>(method) = declared;
    method.descriptor = entry->first.second;
    method.access &= ~classfile::kVarargs;
    method.edition = declared.edition;
    method.info = declared.info;
    const classfile::CallShape shape = classfile::call_shape(descriptor);
    method.argument_slots = shape.parameter_slots + (method.is_static() ? 0 : 1);
    method.result = shape.result;
    method.kind = intrinsic_kind(method.name);
  }
  return method;
}

}  // namespace

bool needs_adapter(const Method& method) {
  return is_polymorphic(method) && intrinsic_kind(method.name) == Kind::Unprepared;
}

Method* find_polymorphic_method(const Class& klass, std::string_view name, std::string_view descriptor) {
  if (!klass.name.ends_with("Handle")) return nullptr;
  Method* declared = klass.declared_method(name);
  if (declared == nullptr || !is_polymorphic(*declared)) return nullptr;
  return needs_adapter(*declared) ? declared : &intrinsic_for(*declared, descriptor);
}

Method& follow_handle(Thread& thread, const Method& intrinsic, const Slot* arguments) {
  auto receiver = [&] { return non_null(thread, arguments[0].as<Object*>()); };
  const Kind kind = intrinsic.kind.load(std::memory_order_relaxed);
  if (kind == Kind::InvokeBasic) return method_of_member_name(kFormEntry.get(kForm.get(receiver())));

  Method& target = method_of_member_name(arguments[intrinsic.argument_slots - 1].as<Object*>());
  if (target.is_static()) {
    initialize(thread, *target.holder);
    return target;
  }
  Class& receiver_class = receiver()->klass();
  return kind == Kind::LinkToDirect ? target : select_method(thread, receiver_class, target);
}

}  // namespace craton::vm
