#include "vm/loader/resolution.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/jdk/boxes.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/loader/call_sites.hpp"
#include "vm/loader/constraints.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/loader/loader.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm {
namespace {

using classfile::Tag;

constinit const KnownClass kLinkageError{"java/lang/LinkageError"};

// A resolved entry is a pointer to its class, member or object, or one of these.
constexpr uintptr_t kFailed = 1;  // Added to the address of the error.
constexpr uintptr_t kResolvedToNull = 2;

// Threads may resolve an entry at the same time; the first to finish decides for all.
template <typename T, typename Resolve>
T* resolve_once(Thread& thread, Edition& from, uint16_t index, Resolve resolve) {
  std::atomic<void*>& entry = from.resolved_entries[index];
  void* decided = entry.load(std::memory_order_acquire);
  auto decide = [&](uintptr_t mine) { return entry.compare_exchange_strong(decided, reinterpret_cast<void*>(mine)); };
  if (decided == nullptr) {
    try {
      T* resolved = resolve();
      if (decide(resolved != nullptr ? reinterpret_cast<uintptr_t>(resolved) : kResolvedToNull)) return resolved;
    } catch (const JavaThrow&) {
      Object* error = remember_linkage_error(thread, *from.holder);
      if (decide(reinterpret_cast<uintptr_t>(error) + kFailed)) throw_object(thread, error);
    }
  }
  const auto word = reinterpret_cast<uintptr_t>(decided);
  if ((word & kFailed) != 0) throw_again(thread, reinterpret_cast<Object*>(word - kFailed));
  return word != kResolvedToNull ? static_cast<T*>(decided) : nullptr;
}

template <typename T>
T* already_resolved(const Edition& from, uint16_t index) {
  void* entry = from.resolved_entries[index].load(std::memory_order_acquire);
  return (reinterpret_cast<uintptr_t>(entry) & kFailed) == 0 ? static_cast<T*>(entry) : nullptr;
}

template <typename M>
M& checked(Thread& thread, Class* accessor, Class& named, M& member) {
  if (accessor != nullptr) {
    check_member_access(thread, *accessor, named, member);
    require_same_classes(thread, *accessor, member);
  }
  return member;
}

// HotSpot words it differently when only a superclass has the constructor.
[[noreturn]] void throw_no_such_method(Thread& thread, Class& klass, std::string_view name,
                                       std::string_view descriptor) {
  std::string message = fmt::format("'{}'", pretty_method_name(klass.java_name(), name, descriptor));
  for (const Class* super = klass.super; super != nullptr && name == "<init>"; super = super->super) {
    if (super->declared_method(name, descriptor) == nullptr) continue;
    message = fmt::format("{}: method '{}' not found", klass.java_name(), pretty_method_name({}, name, descriptor));
  }
  throw_new(thread, "java/lang/NoSuchMethodError", message);
}

Object* resolve_object(Thread& thread, Edition& from, uint16_t index) {
  const classfile::ConstantPool& pool = from.pool();
  switch (pool.tag(index)) {
    case Tag::String: return intern(thread, pool.string(index));
    case Tag::MethodType: return resolve_method_type(thread, *from.holder, pool.method_type(index));
    case Tag::MethodHandle: return link_method_handle(thread, from, index);
    default: return link_dynamic_constant(thread, from, index);
  }
}

}  // namespace

Object* remember_linkage_error(Thread& thread, const Class& from) {
  Object* error = take_exception(thread);
  if (!is_instance(error, *kLinkageError)) throw_object(thread, error);
  return Loader::keeper_of(from).keep(error);
}

Field* lookup_field(Class& klass, std::string_view name, std::string_view descriptor) {
  for (const Class* holder = &klass; holder != nullptr; holder = holder->super) {
    if (Field* field = holder->declared_field(name, descriptor)) return field;
    for (Class* interface : holder->interfaces) {
      if (Field* field = lookup_field(*interface, name, descriptor)) return field;
    }
  }
  return nullptr;
}

Method* lookup_method(Class& klass, std::string_view name, std::string_view descriptor) {
  for (const Class* holder = &klass; holder != nullptr; holder = holder->super) {
    Method* method = holder->declared_method(name, descriptor);
    if (method == nullptr) method = find_polymorphic_method(*holder, name, descriptor);
    if (method == nullptr) continue;
    // An interface has only Object's public instance methods, and nothing inherits a constructor.
    const bool is_inheritable = !method->is_constructor() &&
                                (!klass.is_interface() || (method->is(classfile::kPublic) && !method->is_static()));
    if (holder == &klass || is_inheritable) return method;
  }
  const std::vector<Method*> candidates = most_specific_methods(klass, name, descriptor);
  const auto concrete =
      std::ranges::find_if(candidates, [](Method* method) { return !method->is(classfile::kAbstract); });
  if (concrete != candidates.end()) return *concrete;
  return candidates.empty() ? nullptr : candidates[0];
}

Field& resolve_field(Thread& thread, Class* accessor, Class& klass, std::string_view name,
                     std::string_view descriptor) {
  Field* field = lookup_field(klass, name, descriptor);
  if (field == nullptr) {
    throw_new(thread, "java/lang/NoSuchFieldError", jdk::missing_field_message(klass.java_name(), name, descriptor));
  }
  return checked(thread, accessor, klass, *field);
}

Method& resolve_method(Thread& thread, Class* accessor, Class& klass, std::string_view name,
                       std::string_view descriptor) {
  Method* method = lookup_method(klass, name, descriptor);
  if (method == nullptr || name == "<clinit>") throw_no_such_method(thread, klass, name, descriptor);
  return checked(thread, accessor, klass, *method);
}

Class& resolve_class(Thread& thread, Edition& from, uint16_t index) {
  if (index == from.file->this_index) return *from.holder;
  return *resolve_once<Class>(thread, from, index, [&] {
    const std::string_view name = from.pool().class_name(index);
    Class& klass = name == from.file->name ? *from.holder : load_class(thread, *from.holder->loader, name);
    check_class_access(thread, *from.holder, klass);
    return &klass;
  });
}

Field& resolve_field(Thread& thread, Edition& from, uint16_t index) {
  return *resolve_once<Field>(thread, from, index, [&] {
    const classfile::MemberRef named = from.pool().member(index);
    return &resolve_field(thread, from.holder, resolve_class(thread, from, named.class_index), named.name,
                          named.descriptor);
  });
}

Method& resolve_method(Thread& thread, Edition& from, uint16_t index) {
  return *resolve_once<Method>(thread, from, index, [&] {
    const classfile::MemberRef named = from.pool().member(index);
    Class& klass = resolve_class(thread, from, named.class_index);
    check_kind_of_holder(thread, klass, from.pool().tag(index) == Tag::InterfaceMethodref);
    return &resolve_method(thread, from.holder, klass, named.name, named.descriptor);
  });
}

Class* resolved_class(const Edition& from, uint16_t index) {
  return index == from.file->this_index ? from.holder : already_resolved<Class>(from, index);
}

Field* resolved_field(const Edition& from, uint16_t index) { return already_resolved<Field>(from, index); }

Method* resolved_method(const Edition& from, uint16_t index) { return already_resolved<Method>(from, index); }

void check_kind_of_holder(Thread& thread, const Class& klass, bool expects_interface) {
  if (klass.is_interface() == expects_interface) return;
  throw_new(thread, "java/lang/IncompatibleClassChangeError",
            fmt::format("Found {} {}, but {} was expected", expects_interface ? "class" : "interface",
                        klass.java_name(), expects_interface ? "interface" : "class"));
}

void check_kind_of_method(Thread& thread, const Method& method, classfile::ReferenceKind call) {
  using enum classfile::ReferenceKind;
  if (method.is_static() == (call == InvokeStatic)) return;
  std::string_view expected = "Expected instance not static";
  if (call == InvokeStatic) expected = "Expected static";
  if (call == InvokeVirtual) expected = "Expecting non-static";
  throw_new(thread, "java/lang/IncompatibleClassChangeError",
            fmt::format("{} method '{}'", expected, method.pretty_name()));
}

Slot resolve_constant(Thread& thread, Edition& from, uint16_t index) {
  const classfile::ConstantPool& pool = from.pool();
  const Tag tag = pool.tag(index);
  if (tag == Tag::Integer || tag == Tag::Float) return Slot::of(pool.int_value(index));
  if (tag == Tag::Long || tag == Tag::Double) return Slot::of(pool.long_value(index));
  if (tag == Tag::Class) return Slot::of(resolve_class(thread, from, index).mirror);
  auto* object = resolve_once<Object>(
      thread, from, index, [&] { return Loader::keeper_of(*from.holder).keep(resolve_object(thread, from, index)); });
  return type_of_constant(pool, index) == Type::Reference ? Slot::of(object) : unbox(object);
}

Type type_of_constant(const classfile::ConstantPool& pool, uint16_t index) {
  switch (pool.tag(index)) {
    case Tag::Integer: return Type::Int;
    case Tag::Float: return Type::Float;
    case Tag::Long: return Type::Long;
    case Tag::Double: return Type::Double;
    case Tag::Dynamic: return classfile::type_of(pool.dynamic(index).descriptor);
    default: return Type::Reference;
  }
}

}  // namespace craton::vm
