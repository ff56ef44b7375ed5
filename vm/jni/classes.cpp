// Finding and defining classes, asking about them, and the IDs of their members.
#include <fmt/core.h>

#include "vm/jdk/known.hpp"
#include "vm/jni/env.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/modules.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/reflection/members.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm::jni {
namespace {

constexpr std::string_view kNativeLibraries = "jdk/internal/loader/NativeLibraries";
constinit const KnownMethod kClassLoadingLibrary{kNativeLibraries, "getFromClass"};

// The loader of the native method's class. Inside JNI_OnLoad and JNI_OnUnload, that of the class that asked for the
// library; on a thread with no Java frame, the system class loader.
Loader& loader_of_caller(Thread& thread) {
  const std::optional<StackEntry> caller = StackWalk(thread).next();
  if (!caller) return Loader::system();
  Class& holder = *caller->method->holder;
  if (!holder.loader->is_boot() || holder.name != kNativeLibraries) return *holder.loader;
  Object* requester = kClassLoadingLibrary.call<Object*>(thread);
  return requester != nullptr ? *Class::of_mirror(requester).loader : Loader::boot();
}

jclass find_class(JNIEnv* env, const char* text) {
  return enter(env, [&](Thread& thread) {
    if (text == nullptr) throw_new(thread, "java/lang/NoClassDefFoundError", "No class name given");
    std::string_view name = text;
    // Libraries in use pass a descriptor for a name, since HotSpot takes one.
    if (name.starts_with('L') && name.ends_with(';')) name = name.substr(1, name.size() - 2);
    Class& klass = load_class(thread, loader_of_caller(thread), name);
    initialize(thread, klass);
    return &klass;
  });
}

jclass define_class(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes, jsize length) {
  return enter(env, [&](Thread& thread) {
    if (length < 0) throw_new(thread, "java/lang/ClassFormatError", "Negative class file length");
    return &vm::define_class(thread, Loader::of(object_of(loader)),
                             {.bytes = {bytes, bytes + length}, .name = or_empty(name)});
  });
}

jclass get_superclass(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) {
    const Class& klass = class_of(thread, mirror);
    return klass.is_interface() ? nullptr : klass.super;
  });
}

jboolean is_assignable_from(JNIEnv* env, jclass from, jclass to) {
  return enter(env, [&](Thread& thread) { return class_of(thread, from).is_subtype_of(class_of(thread, to)); });
}

jclass get_object_class(JNIEnv* env, jobject object) {
  return enter(env, [&](Thread& thread) { return &non_null(thread, object_of(object))->klass(); });
}

jboolean is_instance_of(JNIEnv* env, jobject handle, jclass mirror) {
  return enter(env, [&](Thread& thread) {
    const Object* object = object_of(handle);
    return object == nullptr || is_instance(object, class_of(thread, mirror));
  });
}

jobject get_module(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) { return class_of(thread, mirror).bottom_class().module->object; });
}

Method* method_named(Class& klass, std::string_view name, std::string_view descriptor) {
  // Initialisers are not inherited.
  return name.starts_with('<') ? klass.declared_method(name, descriptor) : lookup_method(klass, name, descriptor);
}

template <bool IsStatic>
jmethodID get_method_id(JNIEnv* env, jclass mirror, const char* name_or_null, const char* signature) {
  return enter(env, [&](Thread& thread) {
    Class& klass = class_of(thread, mirror);
    initialize(thread, klass);
    const std::string_view name = name_or_null != nullptr ? name_or_null : "<init>";
    const std::string_view descriptor = or_empty(signature);
    Method* method = descriptor.empty() ? nullptr : method_named(klass, name, descriptor);
    if (method == nullptr || method->is_static() != IsStatic) {
      throw_new(thread, "java/lang/NoSuchMethodError",
                fmt::format("{}{}.{}{}", IsStatic ? "static " : "", klass.descriptor(), name, descriptor));
    }
    return id_of(*method);
  });
}

template <bool IsStatic>
jfieldID get_field_id(JNIEnv* env, jclass mirror, const char* name, const char* signature) {
  return enter(env, [&](Thread& thread) {
    Class& klass = class_of(thread, mirror);
    initialize(thread, klass);
    const std::string_view descriptor = or_empty(signature);
    Field* field = descriptor.empty() ? nullptr : lookup_field(klass, or_empty(name), descriptor);
    if (field == nullptr || field->is_static() != IsStatic) {
      throw_new(thread, "java/lang/NoSuchFieldError",
                fmt::format("{}{}.{} {}", IsStatic ? "static " : "", klass.java_name(), or_empty(name), descriptor));
    }
    // An interface's constant is found through a class that implements it, and has not initialised it.
    initialize(thread, *field->holder);
    return id_of(*field);
  });
}

template <auto Unreflect>
auto from_reflected(JNIEnv* env, jobject reflected) {
  return enter(env, [&](Thread& thread) {
    auto& member = Unreflect(non_null(thread, object_of(reflected)));
    initialize(thread, *member.holder);
    return id_of(member);
  });
}

template <typename Id>
jobject to_reflected(JNIEnv* env, jclass /*holder*/, Id id, jboolean /*is_static*/) {
  return enter(env, [&](Thread& thread) { return jdk::reflect(thread, member_of(id)); });
}

}  // namespace

void add_class_functions(FunctionTable& table) {
  table.FindClass = find_class;
  table.DefineClass = define_class;
  table.GetSuperclass = get_superclass;
  table.IsAssignableFrom = is_assignable_from;
  table.GetObjectClass = get_object_class;
  table.IsInstanceOf = is_instance_of;
  table.GetModule = get_module;
  table.GetMethodID = get_method_id<false>;
  table.GetStaticMethodID = get_method_id<true>;
  table.GetFieldID = get_field_id<false>;
  table.GetStaticFieldID = get_field_id<true>;
  table.FromReflectedMethod = from_reflected<jdk::unreflect_method>;
  table.FromReflectedField = from_reflected<jdk::unreflect_field>;
  table.ToReflectedMethod = to_reflected<jmethodID>;
  table.ToReflectedField = to_reflected<jfieldID>;
}

}  // namespace craton::vm::jni
