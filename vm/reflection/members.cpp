#include "vm/reflection/members.hpp"

#include <cstring>
#include <optional>
#include <vector>

#include "classfile/annotations.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/jdk/upcalls.hpp"
#include "vm/loader/arrays.hpp"
#include "vm/loader/loader.hpp"
#include "vm/reflection/constants.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm::jdk {
namespace {

using classfile::Bytes;
using classfile::read_u16;

// Field, Method and Constructor each declare these for themselves. Creating one runs no Java code, because the
// classes that ask for them first are still initialising.
struct MemberFields {
  constexpr explicit MemberFields(std::string_view name)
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

struct ExecutableFields : MemberFields {
  constexpr explicit ExecutableFields(std::string_view name)
      : MemberFields(name),
        parameter_types(name, "parameterTypes"),
        exception_types(name, "exceptionTypes"),
        parameter_annotations(name, "parameterAnnotations") {}

  KnownField<Array*> parameter_types;
  KnownField<Array*> exception_types;
  KnownField<Array*> parameter_annotations;
};

constinit const MemberFields kField{"java/lang/reflect/Field"};
constinit const KnownField<Object*> kFieldName{"java/lang/reflect/Field", "name"};
constinit const KnownField<Object*> kFieldType{"java/lang/reflect/Field", "type"};
constinit const KnownField<bool> kFieldIsTrustedFinal{"java/lang/reflect/Field", "trustedFinal"};

constinit const ExecutableFields kConstructor{"java/lang/reflect/Constructor"};
constinit const ExecutableFields kMethod{"java/lang/reflect/Method"};
constinit const KnownField<Object*> kMethodName{"java/lang/reflect/Method", "name"};
constinit const KnownField<Object*> kMethodResult{"java/lang/reflect/Method", "returnType"};
constinit const KnownField<Array*> kMethodDefault{"java/lang/reflect/Method", "annotationDefault"};

// Generics and annotations came with Java 5. In an older file their attributes mean nothing, and were not checked.
std::optional<Bytes> java5_attribute(Declaration declaration, std::string_view name) {
  return declaration.edition.file->major_version >= classfile::kJava5 ? declaration.find(name) : std::nullopt;
}

Array* declared_exceptions(Thread& thread, Declaration method) {
  Loader& loader = *method.edition.holder->loader;
  std::vector<Class*> classes;
  if (const std::optional<Bytes> body = method.find("Exceptions")) {
    for (size_t at = 2; at < body->size(); at += 2) {
      classes.push_back(&load_class(thread, loader, method.edition.pool().class_name(read_u16(&(*body)[at]))));
    }
  }
  return class_array(thread, classes);
}

Object* new_member(Thread& thread, const MemberFields& fields, const Member& member, Declaration declaration) {
  Object* object = fields.klass.allocate(thread);
  fields.holder.set(object, member.holder->mirror);
  fields.slot.set(object, member.index);
  fields.modifiers.set(object, member.access);
  fields.signature.set(object, generic_signature(thread, declaration));
  fields.annotations.set(object, raw_annotations(thread, declaration, kAnnotations));
  return object;
}

}  // namespace

Declaration::Declaration(const Class& klass) : edition(*klass.latest_edition), attributes(edition.file->attributes) {}

Declaration::Declaration(const Field& field)
    : edition(*field.holder->latest_edition), attributes(edition.file->fields[field.index].attributes) {}

Declaration::Declaration(const Method& method)
    : edition(*method.holder->latest_edition), attributes(edition.file->methods[method.index].attributes) {}

Declaration::Declaration(const Class& record, size_t component)
    : edition(*record.latest_edition), attributes((*edition.file->record_components)[component].attributes) {}

Array* raw_annotations(Thread& thread, Declaration declaration, std::string_view attribute) {
  const std::optional<Bytes> body = java5_attribute(declaration, attribute);
  if (!body) return nullptr;
  Array* array = new_array(thread, Type::Byte, static_cast<int32_t>(body->size()));
  auto* const bytes = static_cast<uint8_t*>(std::memcpy(array->data<uint8_t>(), body->data(), body->size()));
  if (declaration.edition.earlier == nullptr) return array;
  for (const size_t at : classfile::find_indices_in_annotations(attribute, *body)) {
    const uint16_t index = index_in_reflected_pool({&declaration.edition, read_u16(&bytes[at])});
    bytes[at] = index >> 8;
    bytes[at + 1] = index & 0xFF;
  }
  return array;
}

std::optional<std::string_view> Declaration::generic_signature() const {
  const std::optional<Bytes> body = java5_attribute(*this, "Signature");
  return body ? std::optional(edition.pool().utf8(read_u16(body->data()))) : std::nullopt;
}

Object* generic_signature(Thread& thread, Declaration declaration) {
  const std::optional<std::string_view> signature = declaration.generic_signature();
  return signature ? new_string(thread, *signature) : nullptr;
}

Object* mirror_of_type(Thread& thread, const Class& holder, std::string_view descriptor) {
  return load_type(thread, *holder.loader, descriptor).mirror;
}

Object* reflect(Thread& thread, Field& field) {
  Object* object = new_member(thread, kField, field, Declaration(field));
  kFieldName.set(object, intern(thread, field.name));
  kFieldType.set(object, mirror_of_type(thread, *field.holder, field.descriptor));
  kFieldIsTrustedFinal.set(object, field.is_trusted_final());
  return object;
}

Object* reflect(Thread& thread, Method& method) {
  const Class& holder = *method.holder;
  const Declaration declaration(method);
  const ExecutableFields& fields = method.is_constructor() ? kConstructor : kMethod;
  const auto [parameters, result] = classfile::split_method_descriptor(method.descriptor);
  const auto mirror = [&](std::string_view type) { return mirror_of_type(thread, holder, type); };

  Object* object = new_member(thread, fields, method, declaration);
  fields.parameter_types.set(object, map_to_array(thread, *kClassClass, parameters, mirror));
  if (!method.is_constructor()) {
    kMethodName.set(object, intern(thread, method.name));
    kMethodResult.set(object, mirror(result));
    kMethodDefault.set(object, raw_annotations(thread, declaration, "AnnotationDefault"));
  }
  fields.exception_types.set(object, declared_exceptions(thread, declaration));
  fields.parameter_annotations.set(object, raw_annotations(thread, declaration, "RuntimeVisibleParameterAnnotations"));
  return object;
}

Method& unreflect_method(Object* executable) {
  const MemberFields& fields = &executable->klass() == &*kMethod.klass ? kMethod : kConstructor;
  return Class::of_mirror(fields.holder.get(executable)).methods[fields.slot.get(executable)];
}

Field& unreflect_field(Object* field) {
  return Class::of_mirror(kField.holder.get(field)).fields[kField.slot.get(field)];
}

Object* instantiate(Thread& thread, Class& klass) {
  if (klass.file == nullptr || klass.is(classfile::kInterface | classfile::kAbstract)) {
    throw_new(thread, "java/lang/InstantiationException", klass.is_primitive() ? "" : klass.java_name());
  }
  if (&klass == &*kClassClass) throw_new(thread, "java/lang/IllegalAccessException", klass.java_name());
  initialize(thread, klass);
  return allocate_object(thread, klass);
}

Method* find_launchable_main(Thread& thread, Class& klass) {
  Object* found = find_reflected_main(thread, klass);
  return found != nullptr ? &unreflect_method(found) : nullptr;
}

}  // namespace craton::vm::jdk
