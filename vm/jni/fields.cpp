// Reading and writing fields.
#include <atomic>
#include <tuple>

#include "vm/jni/env.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm::jni {
namespace {

void* address_of(Thread& thread, const Field& field, jobject owner) {
  return field.address(field.is_static() ? nullptr : non_null(thread, object_of(owner)));
}

jvalue read_field(JNIEnv* env, jobject owner, const Field& field) {
  return enter(env, [&](Thread& thread) {
    return to_jvalue(thread, field.type, load_value(field.type, address_of(thread, field, owner)));
  });
}

void write_field(JNIEnv* env, jobject owner, const Field& field, jvalue value) {
  enter(env, [&](Thread& thread) {
    store_value(field.type, address_of(thread, field, owner), to_slot(field.type, value));
    if (field.is(classfile::kVolatile)) std::atomic_thread_fence(std::memory_order_seq_cst);
  });
}

template <typename T, typename Owner>
T get_field(JNIEnv* env, Owner owner, jfieldID id) {
  jvalue value = read_field(env, owner, member_of(id));
  return member_as<T>(value);
}

template <typename T, typename Owner>
void set_field(JNIEnv* env, Owner owner, jfieldID id, T content) {
  jvalue value{.j = 0};
  member_as<T>(value) = content;
  write_field(env, owner, member_of(id), value);
}

template <typename T>
constexpr std::tuple kAccessors{&get_field<T, jobject>, &set_field<T, jobject>, &get_field<T, jclass>,
                                &set_field<T, jclass>};

}  // namespace

void add_field_functions(FunctionTable& t) {
  std::tie(t.GetObjectField, t.SetObjectField, t.GetStaticObjectField, t.SetStaticObjectField) = kAccessors<jobject>;
  std::tie(t.GetBooleanField, t.SetBooleanField, t.GetStaticBooleanField, t.SetStaticBooleanField) =
      kAccessors<jboolean>;
  std::tie(t.GetByteField, t.SetByteField, t.GetStaticByteField, t.SetStaticByteField) = kAccessors<jbyte>;
  std::tie(t.GetCharField, t.SetCharField, t.GetStaticCharField, t.SetStaticCharField) = kAccessors<jchar>;
  std::tie(t.GetShortField, t.SetShortField, t.GetStaticShortField, t.SetStaticShortField) = kAccessors<jshort>;
  std::tie(t.GetIntField, t.SetIntField, t.GetStaticIntField, t.SetStaticIntField) = kAccessors<jint>;
  std::tie(t.GetLongField, t.SetLongField, t.GetStaticLongField, t.SetStaticLongField) = kAccessors<jlong>;
  std::tie(t.GetFloatField, t.SetFloatField, t.GetStaticFloatField, t.SetStaticFloatField) = kAccessors<jfloat>;
  std::tie(t.GetDoubleField, t.SetDoubleField, t.GetStaticDoubleField, t.SetStaticDoubleField) = kAccessors<jdouble>;
}

}  // namespace craton::vm::jni
