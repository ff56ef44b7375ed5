// What java.lang.Class asks about a class as a whole: its kind, its supertypes, and how it nests.

#include <fmt/core.h>

#include <algorithm>

#include "vm/jdk/mirrors.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/natives/exports.hpp"

namespace craton::vm::jdk {
namespace {

using classfile::InnerClass;

constinit const KnownClass kVirtualMachineError{"java/lang/VirtualMachineError"};

bool is_array(Thread& /*thread*/, Object* mirror) { return Class::of_mirror(mirror).is_array(); }
bool is_interface(Thread& /*thread*/, Object* mirror) { return Class::of_mirror(mirror).is_interface(); }
bool is_primitive(Thread& /*thread*/, Object* mirror) { return Class::of_mirror(mirror).is_primitive(); }
bool is_hidden(Thread& /*thread*/, Object* mirror) { return Class::of_mirror(mirror).is_hidden; }

bool has_instance(Thread& /*thread*/, Object* mirror, Object* object) {
  return is_instance(object, Class::of_mirror(mirror));
}

std::optional<bool> is_assignable_from(Object* mirror, Object* other) {
  if (other == nullptr) return std::nullopt;
  const Class& from = Class::of_mirror(other);
  return from.is_primitive() ? mirror == other : from.is_subtype_of(Class::of_mirror(mirror));
}

Object* superclass(Thread& /*thread*/, Object* mirror) {
  const Class& klass = Class::of_mirror(mirror);
  return klass.super == nullptr || klass.is_interface() ? nullptr : klass.super->mirror;
}

Array* interfaces(Thread& thread, Class& klass) { return class_array(thread, klass.interfaces); }

int32_t modifiers(Thread& /*thread*/, Object* mirror) { return modifiers_of(Class::of_mirror(mirror)); }

int32_t access_flags(Thread& /*thread*/, Object* mirror) {
  Class& klass = Class::of_mirror(mirror);
  if (klass.is_primitive()) return modifiers_of(klass);
  return klass.is_array() ? 0 : klass.access;
}

int32_t file_version(Thread& /*thread*/, Class& klass) {
  return klass.file != nullptr ? klass.file->minor_version << 16 | klass.file->major_version : newest_class_version();
}

void check_outer_agrees(Thread& thread, Class& outer, Class& inner, bool is_member) {
  const auto lists_inner = [&](const InnerClass& entry) {
    if (is_member ? !entry_names(outer, entry.outer_class, outer) : entry.outer_class != 0) return false;
    return entry_names(outer, entry.inner_class, inner) &&
           &resolve_class(thread, outer.first_edition, entry.inner_class) == &inner;
  };
  if (outer.file != nullptr && std::ranges::any_of(outer.file->inner_classes, lists_inner)) return;
  throw_new(thread, "java/lang/IncompatibleClassChangeError",
            fmt::format("{} and {} disagree on InnerClasses attribute", outer.java_name(), inner.java_name()));
}

Class* declaring_class(Thread& thread, Class& klass) {
  const InnerClass* entry = own_inner_entry(klass);
  if (entry == nullptr) return nullptr;
  const bool is_member = entry->outer_class != 0;
  if (!is_member && !klass.file->enclosing_method) return nullptr;
  Class& outer = resolve_class(thread, klass.first_edition,
                               is_member ? entry->outer_class : klass.file->enclosing_method->class_index);
  check_outer_agrees(thread, outer, klass, is_member);
  return is_member ? &outer : nullptr;
}

Array* declared_classes(Thread& thread, Class& klass) {
  std::vector<Class*> members;
  if (klass.file != nullptr) {
    for (const InnerClass& entry : klass.file->inner_classes) {
      if (!entry_names(klass, entry.outer_class, klass)) continue;
      members.push_back(&resolve_class(thread, klass.first_edition, entry.inner_class));
    }
  }
  return class_array(thread, members);
}

Object* simple_binary_name(Thread& thread, Class& klass) {
  const InnerClass* entry = own_inner_entry(klass);
  if (entry == nullptr || entry->simple_name == 0) return nullptr;
  return intern(thread, klass.pool().utf8(entry->simple_name));
}

// The class, then the method's name and descriptor unless the enclosing code is an initialiser.
Array* enclosing_method(Thread& thread, Class& klass) {
  if (klass.file == nullptr || !klass.file->enclosing_method) return nullptr;
  const auto [class_index, name_and_type] = *klass.file->enclosing_method;
  std::array<Object*, 3> parts{resolve_class(thread, klass.first_edition, class_index).mirror};
  if (name_and_type != 0) {
    const auto [name, descriptor] = klass.pool().name_and_type(name_and_type);
    parts[1] = intern(thread, name);
    parts[2] = intern(thread, descriptor);
  }
  return map_to_array(thread, *kObjectClass, parts, std::identity());
}

// Lists of nest mates and permitted subclasses leave out those that cannot be loaded.
std::vector<Class*> loadable_classes(Thread& thread, Class& from, std::span<const uint16_t> indices) {
  std::vector<Class*> classes;
  for (const uint16_t index : indices) {
    try {
      if (Class& klass = resolve_class(thread, from.first_edition, index); !klass.is_array()) classes.push_back(&klass);
    } catch (const JavaThrow&) {
      if (is_instance(thread.exception, *kVirtualMachineError)) throw;
      take_exception(thread);
    }
  }
  return classes;
}

Class* nest_host(Thread& thread, Class& klass) { return &nest_host_of(thread, klass); }

bool are_nest_mates(Thread& thread, Class& first, Class& second) {
  return nest_host(thread, first) == nest_host(thread, second);
}

Array* nest_members(Thread& thread, Class& klass) {
  Class& host = nest_host_of(thread, klass);
  std::vector<Class*> members{&host};
  for (Class* member : loadable_classes(thread, host, host.file->nest_members)) {
    if (nest_host(thread, *member) == &host) members.push_back(member);
  }
  return class_array(thread, members);
}

Array* permitted_subclasses(Thread& thread, Class& klass) {
  if (klass.file == nullptr || !klass.file->permitted_subclasses) return nullptr;
  return class_array(thread, loadable_classes(thread, klass, *klass.file->permitted_subclasses));
}

Object* protection_domain(Thread& /*thread*/, Class& klass) { return klass.protection_domain; }

Object* signers(Thread& thread, Class& klass) {
  return klass.signers != nullptr ? clone_object(thread, klass.signers) : nullptr;
}

void set_signers(Thread& /*thread*/, Class& klass, Object* signers) {
  if (klass.file != nullptr) store_reference(klass.signers, signers);
}

}  // namespace

void register_class_builtins() {
  if (!since(25)) {
    register_leaves("java/lang/Class", {
                                           {"getModifiers", {}, leaf<modifiers>()},
                                           {"isArray", {}, leaf<is_array>()},
                                           {"isInterface", {}, leaf<is_interface>()},
                                           {"isPrimitive", {}, leaf<is_primitive>()},
                                       });
  }
  register_leaves("java/lang/Class", {
                                         {"isHidden", {}, leaf<is_hidden>()},
                                         {"isInstance", {}, leaf<has_instance>()},
                                         {"isAssignableFrom", {}, leaf<is_assignable_from>()},
                                         {"getSuperclass", {}, leaf<superclass>()},
                                     });
  register_leaves("jdk/internal/reflect/Reflection", {{"getClassAccessFlags", {}, leaf<access_flags>()}});
}

extern "C" {
JNIEXPORT jstring JVM_InitClassName(JNIEnv* env, jclass klass) { return run<name_of>(env, klass); }
JNIEXPORT jboolean JVM_IsArrayClass(JNIEnv* env, jclass klass) { return run<is_array>(env, klass); }
JNIEXPORT jboolean JVM_IsInterface(JNIEnv* env, jclass klass) { return run<is_interface>(env, klass); }
JNIEXPORT jboolean JVM_IsPrimitiveClass(JNIEnv* env, jclass klass) { return run<is_primitive>(env, klass); }
JNIEXPORT jboolean JVM_IsHiddenClass(JNIEnv* env, jclass klass) { return run<is_hidden>(env, klass); }
JNIEXPORT jint JVM_GetClassModifiers(JNIEnv* env, jclass klass) { return run<modifiers>(env, klass); }
JNIEXPORT jint JVM_GetClassAccessFlags(JNIEnv* env, jclass klass) { return run<access_flags>(env, klass); }
JNIEXPORT jint JVM_GetClassFileVersion(JNIEnv* env, jclass klass) { return run<file_version>(env, klass); }
JNIEXPORT jobject JVM_GetClassInterfaces(JNIEnv* env, jclass klass) { return run<interfaces>(env, klass); }
JNIEXPORT jclass JVM_GetDeclaringClass(JNIEnv* env, jclass klass) { return run<declaring_class>(env, klass); }
JNIEXPORT jobject JVM_GetDeclaredClasses(JNIEnv* env, jclass klass) { return run<declared_classes>(env, klass); }
JNIEXPORT jstring JVM_GetSimpleBinaryName(JNIEnv* env, jclass klass) { return run<simple_binary_name>(env, klass); }
JNIEXPORT jobject JVM_GetEnclosingMethodInfo(JNIEnv* env, jclass klass) { return run<enclosing_method>(env, klass); }
JNIEXPORT jclass JVM_GetNestHost(JNIEnv* env, jclass klass) { return run<nest_host>(env, klass); }
JNIEXPORT jobject JVM_GetNestMembers(JNIEnv* env, jclass klass) { return run<nest_members>(env, klass); }
JNIEXPORT jboolean JVM_AreNestMates(JNIEnv* env, jclass first, jclass second) {
  return run<are_nest_mates>(env, first, second);
}
JNIEXPORT jobject JVM_GetPermittedSubclasses(JNIEnv* env, jclass klass) {
  return run<permitted_subclasses>(env, klass);
}
JNIEXPORT jobject JVM_GetProtectionDomain(JNIEnv* env, jclass klass) { return run<protection_domain>(env, klass); }
JNIEXPORT jobject JVM_GetClassSigners(JNIEnv* env, jclass klass) { return run<signers>(env, klass); }
JNIEXPORT void JVM_SetClassSigners(JNIEnv* env, jclass klass, jobject list) { run<set_signers>(env, klass, list); }
}

}  // namespace craton::vm::jdk
