// A class's members and attributes, as java.lang.reflect describes them.

#include <optional>

#include "classfile/names.hpp"
#include "vm/loader/linking.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/natives/exports.hpp"
#include "vm/reflection/members.hpp"

namespace craton::vm::jdk {
namespace {

using classfile::Bytes;
using classfile::read_u16;
using classfile::Tag;

constinit const KnownClass kField{"java/lang/reflect/Field"};
constinit const KnownClass kMethod{"java/lang/reflect/Method"};
constinit const KnownClass kConstructor{"java/lang/reflect/Constructor"};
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

constexpr std::string_view kTypeAnnotations = "RuntimeVisibleTypeAnnotations";

// `Members` is &Class::fields or &Class::methods.
template <auto Members, typename Keep>
Array* reflect_members(Thread& thread, Class& klass, const KnownClass& kind, bool public_only, Keep&& keep) {
  if (klass.file != nullptr) link(thread, klass);
  std::vector<decltype((klass.*Members).data())> chosen;
  for (auto& member : klass.*Members) {
    if ((!public_only || member.is(classfile::kPublic)) && keep(member)) chosen.push_back(&member);
  }
  return map_to_array(thread, *kind, chosen, [&](auto* member) { return reflect(thread, *member); });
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
  return klass.file != nullptr ? generic_signature(thread, Declaration(klass)) : nullptr;
}

Array* class_attribute(Thread& thread, Class& klass, std::string_view name) {
  return klass.file != nullptr ? raw_annotations(thread, Declaration(klass), name) : nullptr;
}

Array* field_type_annotations(Thread& thread, Object* reflected) {
  return raw_annotations(thread, Declaration(unreflect_field(reflected)), kTypeAnnotations);
}

Array* method_type_annotations(Thread& thread, Object* executable) {
  return raw_annotations(thread, Declaration(unreflect_method(executable)), kTypeAnnotations);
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
  const Declaration method(unreflect_method(executable));
  const classfile::ConstantPool& pool = method.edition.pool();
  const std::optional<Bytes> body = method.find("MethodParameters");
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
  const Declaration declaration(record, &info - record.file->record_components->data());
  Object* component = kComponent.allocate(thread);
  kComponentHolder.set(component, record.mirror);
  kComponentOwnName.set(component, intern(thread, info.name));
  kComponentType.set(component, mirror_of_type(thread, record, info.descriptor));
  if (Method* accessor = lookup_method(record, info.name, std::string("()").append(info.descriptor))) {
    kComponentAccessor.set(component, reflect(thread, *accessor));
  }
  kComponentSignature.set(component, generic_signature(thread, declaration));
  kComponentAnnotations.set(component, raw_annotations(thread, declaration, kAnnotations));
  kComponentTypeAnnotations.set(component, raw_annotations(thread, declaration, kTypeAnnotations));
  return component;
}

Array* record_components(Thread& thread, Class& klass) {
  if (klass.file == nullptr || !klass.file->record_components) return nullptr;
  return map_to_array(thread, *kComponent, *klass.file->record_components,
                      [&](const classfile::MemberInfo& info) { return new_record_component(thread, klass, info); });
}

}  // namespace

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
