// A class's members and attributes, as java.lang.reflect describes them.

#include <cstring>
#include <optional>

#include "classfile/names.hpp"
#include "vm/jdk/exports.hpp"
#include "vm/jdk/natives.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/resolution.hpp"

namespace craton::vm::jdk {
namespace {

using classfile::Attributes;
using classfile::Bytes;
using classfile::read_u16;
using classfile::Tag;

// Field, Method and Constructor each declare these for themselves. Creating one runs no Java code, because the
// classes that ask for them first are still initialising.
struct MemberLayout {
  constexpr explicit MemberLayout(std::string_view name)
      : klass(name),
        holder(name, "clazz"),
        slot(name, "slot"),
        modifiers(name, "modifiers"),
        signature(name, "signature"),
        annotations(name, "annotations") {}

  KnownClass klass;
  KnownField<Object*> holder;
  KnownField<int32_t> slot;
  KnownField<int32_t> modifiers;
  KnownField<Object*> signature;
  KnownField<Array*> annotations;
};

struct ExecutableLayout : MemberLayout {
  constexpr explicit ExecutableLayout(std::string_view name)
      : MemberLayout(name),
        parameter_types(name, "parameterTypes"),
        exception_types(name, "exceptionTypes"),
        parameter_annotations(name, "parameterAnnotations") {}

  KnownField<Array*> parameter_types;
  KnownField<Array*> exception_types;
  KnownField<Array*> parameter_annotations;
};

constinit const MemberLayout kField{"java/lang/reflect/Field"};
constinit const KnownField<Object*> kFieldName{"java/lang/reflect/Field", "name"};
constinit const KnownField<Object*> kFieldType{"java/lang/reflect/Field", "type"};
constinit const KnownField<bool> kFieldIsTrustedFinal{"java/lang/reflect/Field", "trustedFinal"};

constinit const ExecutableLayout kConstructor{"java/lang/reflect/Constructor"};
constinit const ExecutableLayout kMethod{"java/lang/reflect/Method"};
constinit const KnownField<Object*> kMethodName{"java/lang/reflect/Method", "name"};
constinit const KnownField<Object*> kMethodResult{"java/lang/reflect/Method", "returnType"};
constinit const KnownField<Array*> kMethodDefault{"java/lang/reflect/Method", "annotationDefault"};

constinit const KnownMethod kNewParameter{"java/lang/reflect/Parameter", "<init>"};

constexpr std::string_view kComponentName = "java/lang/reflect/RecordComponent";
constinit const KnownClass kComponent{kComponentName};
constinit const KnownField<Object*> kComponentHolder{kComponentName, "clazz"};
constinit const KnownField<Object*> kComponentOwnName{kComponentName, "name"};
constinit const KnownField<Object*> kComponentType{kComponentName, "type"};
constinit const KnownField<Object*> kComponentAccessor{kComponentName, "accessor"};
constinit const KnownField<Object*> kComponentSignature{kComponentName, "signature"};
constinit const KnownField<Array*> kComponentAnnotations{kComponentName, "annotations"};
constinit const KnownField<Array*> kComponentTypeAnnotations{kComponentName, "typeAnnotations"};

constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";
constexpr std::string_view kTypeAnnotations = "RuntimeVisibleTypeAnnotations";

// Generics and annotations came with Java 5. In an older file their attributes mean nothing, and were not checked.
std::optional<Bytes> java5_attribute(const Class& holder, const Attributes& attributes, std::string_view name) {
  if (holder.file->major_version < classfile::kJava5) return std::nullopt;
  return attributes.find(holder.pool(), name);
}

// Java parses annotations itself.
Array* raw_attribute(Thread& thread, const Class& holder, const Attributes& attributes, std::string_view name) {
  const std::optional<Bytes> body = java5_attribute(holder, attributes, name);
  if (!body) return nullptr;
  Array* bytes = new_array(thread, Type::Byte, static_cast<int32_t>(body->size()));
  std::memcpy(bytes->data<uint8_t>(), body->data(), body->size());
  return bytes;
}

Object* generic_signature(Thread& thread, const Class& holder, const Attributes& attributes) {
  const std::optional<Bytes> body = java5_attribute(holder, attributes, "Signature");
  return body ? new_string(thread, holder.pool().utf8(read_u16(body->data()))) : nullptr;
}

Object* mirror_of_type(Thread& thread, const Class& holder, std::string_view descriptor) {
  return load_type(thread, *holder.loader, descriptor).mirror;
}

Array* declared_exceptions(Thread& thread, const Method& method) {
  const Class& holder = *method.holder;
  std::vector<Class*> classes;
  if (const std::optional<Bytes> body = method.info->attributes.find(holder.pool(), "Exceptions")) {
    for (size_t at = 2; at < body->size(); at += 2) {
      classes.push_back(&load_class(thread, *holder.loader, holder.pool().class_name(read_u16(&(*body)[at]))));
    }
  }
  return class_array(thread, classes);
}

Object* new_member(Thread& thread, const MemberLayout& layout, const Member& member, const Attributes& attributes) {
  Object* object = layout.klass.allocate(thread);
  layout.holder.set(object, member.holder->mirror);
  layout.slot.set(object, member.index);
  layout.modifiers.set(object, member.access);
  layout.signature.set(object, generic_signature(thread, *member.holder, attributes));
  layout.annotations.set(object, raw_attribute(thread, *member.holder, attributes, kAnnotations));
  return object;
}

// `Members` is &Class::fields or &Class::methods.
template <auto Members, typename Keep>
Array* reflect_members(Thread& thread, Class& klass, const MemberLayout& layout, bool public_only, Keep&& keep) {
  if (klass.file != nullptr) link(thread, klass);
  std::vector<decltype((klass.*Members).data())> chosen;
  for (auto& member : klass.*Members) {
    if ((!public_only || member.is(classfile::kPublic)) && keep(member)) chosen.push_back(&member);
  }
  return map_to_array(thread, *layout.klass, chosen, [&](auto* member) { return reflect(thread, *member); });
}

Array* declared_fields(Thread& thread, Class& klass, bool public_only) {
  return reflect_members<&Class::fields>(thread, klass, kField, public_only, [](const Field&) { return true; });
}

Array* declared_methods(Thread& thread, Class& klass, bool public_only) {
  return reflect_members<&Class::methods>(thread, klass, kMethod, public_only, [](const Method& method) {
    return !method.is_constructor() && method.name != classfile::kInitializerName;
  });
}

Array* declared_constructors(Thread& thread, Class& klass, bool public_only) {
  return reflect_members<&Class::methods>(thread, klass, kConstructor, public_only,
                                          [](const Method& method) { return method.is_constructor(); });
}

Object* class_signature(Thread& thread, Class& klass) {
  return klass.file != nullptr ? generic_signature(thread, klass, klass.file->attributes) : nullptr;
}

Array* class_attribute(Thread& thread, Class& klass, std::string_view name) {
  return klass.file != nullptr ? raw_attribute(thread, klass, klass.file->attributes, name) : nullptr;
}

Array* field_type_annotations(Thread& thread, Object* reflected) {
  const Field& field = unreflect_field(reflected);
  return raw_attribute(thread, *field.holder, field.info().attributes, kTypeAnnotations);
}

Array* method_type_annotations(Thread& thread, Object* executable) {
  const Method& method = unreflect_method(executable);
  return raw_attribute(thread, *method.holder, method.info->attributes, kTypeAnnotations);
}

// Loading a class leaves these names unchecked, so that Java can report a MalformedParametersException.
Object* parameter_name(Thread& thread, const classfile::ConstantPool& pool, uint16_t index) {
  if (index == 0) return nullptr;
  if (index >= pool.size()) throw_new(thread, kIllegalArgument, "Constant pool index out of bounds");
  if (pool.tag(index) != Tag::Utf8) throw_new(thread, kIllegalArgument, "Wrong type at constant pool index");
  return new_string(thread, pool.utf8(index));
}

Array* method_parameters(Thread& thread, Object* executable) {
  constexpr size_t kEntrySize = 4;
  const Method& method = unreflect_method(executable);
  const classfile::ConstantPool& pool = method.holder->pool();
  const std::optional<Bytes> body = method.info->attributes.find(pool, "MethodParameters");
  if (!body || body->empty()) return nullptr;
  const Bytes entries = body->subspan(1);
  Array* parameters = new_array(thread, *kNewParameter->holder, static_cast<int32_t>(entries.size() / kEntrySize));
  for (int32_t i = 0; i < parameters->length; ++i) {
    const uint8_t* entry = &entries[i * kEntrySize];
    Object* name = parameter_name(thread, pool, read_u16(entry));
    store_reference(parameters->data<Object*>()[i],
                    kNewParameter.construct(thread, name, int32_t{read_u16(entry + 2)}, executable, i));
  }
  return parameters;
}

bool is_record(Thread& /*thread*/, Class& klass) {
  return klass.file != nullptr && klass.file->record_components && klass.is(classfile::kFinal) &&
         klass.file->super_name == "java/lang/Record";
}

Object* new_record_component(Thread& thread, Class& record, const classfile::MemberInfo& info) {
  Object* component = kComponent.allocate(thread);
  kComponentHolder.set(component, record.mirror);
  kComponentOwnName.set(component, intern(thread, info.name));
  kComponentType.set(component, mirror_of_type(thread, record, info.descriptor));
  if (Method* accessor = lookup_method(record, info.name, std::string("()").append(info.descriptor))) {
    kComponentAccessor.set(component, reflect(thread, *accessor));
  }
  kComponentSignature.set(component, generic_signature(thread, record, info.attributes));
  kComponentAnnotations.set(component, raw_attribute(thread, record, info.attributes, kAnnotations));
  kComponentTypeAnnotations.set(component, raw_attribute(thread, record, info.attributes, kTypeAnnotations));
  return component;
}

Array* record_components(Thread& thread, Class& klass) {
  if (klass.file == nullptr || !klass.file->record_components) return nullptr;
  return map_to_array(thread, *kComponent, *klass.file->record_components,
                      [&](const classfile::MemberInfo& info) { return new_record_component(thread, klass, info); });
}

}  // namespace

Object* reflect(Thread& thread, Field& field) {
  Object* object = new_member(thread, kField, field, field.info().attributes);
  kFieldName.set(object, intern(thread, field.name));
  kFieldType.set(object, mirror_of_type(thread, *field.holder, field.descriptor));
  kFieldIsTrustedFinal.set(object, field.is_trusted_final());
  return object;
}

Object* reflect(Thread& thread, Method& method) {
  const Class& holder = *method.holder;
  const Attributes& attributes = method.info->attributes;
  const ExecutableLayout& layout = method.is_constructor() ? kConstructor : kMethod;
  const auto [parameters, result] = classfile::split_method_descriptor(method.descriptor);
  const auto mirror = [&](std::string_view type) { return mirror_of_type(thread, holder, type); };

  Object* object = new_member(thread, layout, method, attributes);
  layout.parameter_types.set(object, map_to_array(thread, *kClassClass, parameters, mirror));
  if (!method.is_constructor()) {
    kMethodName.set(object, intern(thread, method.name));
    kMethodResult.set(object, mirror(result));
    kMethodDefault.set(object, raw_attribute(thread, holder, attributes, "AnnotationDefault"));
  }
  layout.exception_types.set(object, declared_exceptions(thread, method));
  layout.parameter_annotations.set(object,
                                   raw_attribute(thread, holder, attributes, "RuntimeVisibleParameterAnnotations"));
  return object;
}

Method& unreflect_method(Object* executable) {
  const MemberLayout& layout = &executable->klass() == &*kMethod.klass ? kMethod : kConstructor;
  return Class::of_mirror(layout.holder.get(executable)).methods[layout.slot.get(executable)];
}

Field& unreflect_field(Object* field) {
  return Class::of_mirror(kField.holder.get(field)).fields[kField.slot.get(field)];
}

extern "C" {
JNIEXPORT jobject JVM_GetClassDeclaredFields(JNIEnv* env, jclass klass, jboolean public_only) {
  return run<declared_fields>(env, klass, public_only);
}
JNIEXPORT jobject JVM_GetClassDeclaredMethods(JNIEnv* env, jclass klass, jboolean public_only) {
  return run<declared_methods>(env, klass, public_only);
}
JNIEXPORT jobject JVM_GetClassDeclaredConstructors(JNIEnv* env, jclass klass, jboolean public_only) {
  return run<declared_constructors>(env, klass, public_only);
}
JNIEXPORT jstring JVM_GetClassSignature(JNIEnv* env, jclass klass) { return run<class_signature>(env, klass); }
JNIEXPORT jobject JVM_GetClassAnnotations(JNIEnv* env, jclass klass) {
  return run<class_attribute>(env, klass, kAnnotations);
}
JNIEXPORT jobject JVM_GetClassTypeAnnotations(JNIEnv* env, jclass klass) {
  return run<class_attribute>(env, klass, kTypeAnnotations);
}
JNIEXPORT jobject JVM_GetFieldTypeAnnotations(JNIEnv* env, jobject field) {
  return run<field_type_annotations>(env, field);
}
JNIEXPORT jobject JVM_GetMethodTypeAnnotations(JNIEnv* env, jobject executable) {
  return run<method_type_annotations>(env, executable);
}
JNIEXPORT jobject JVM_GetMethodParameters(JNIEnv* env, jobject executable) {
  return run<method_parameters>(env, executable);
}
JNIEXPORT jboolean JVM_IsRecord(JNIEnv* env, jclass klass) { return run<is_record>(env, klass); }
JNIEXPORT jobject JVM_GetRecordComponents(JNIEnv* env, jclass klass) { return run<record_components>(env, klass); }
}

}  // namespace craton::vm::jdk
