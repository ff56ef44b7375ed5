// Calling Java methods and constructors from native code.
#include "vm/runtime/calls.hpp"

#include <alloca.h>

#include <cstdarg>
#include <tuple>

#include "vm/jdk/known.hpp"
#include "vm/jni/env.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/reflection/members.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm::jni {
namespace {

// A call's arguments, from an array or from a va_list.
class Arguments {
 public:
  explicit Arguments(const jvalue* values) : values_(values) {}
  explicit Arguments(va_list list) : list_(list) {}

  Slot next(Type type) { return to_slot(type, list_ != nullptr ? next_in_list(type) : *values_++); }

 private:
  jvalue next_in_list(Type type) {
    switch (type) {
      case Type::Long: return {.j = va_arg(list_, jlong)};
      case Type::Float: return {.f = static_cast<jfloat>(va_arg(list_, jdouble))};
      case Type::Double: return {.d = va_arg(list_, jdouble)};
      case Type::Reference: return {.l = va_arg(list_, jobject)};
      default: return {.i = va_arg(list_, jint)};
    }
  }

  const jvalue* values_ = nullptr;
  decltype(+std::declval<va_list&>()) list_ = nullptr;
};

Slot invoke_with(Thread& thread, Method& method, Object* receiver, Arguments arguments) {
  auto* const slots = static_cast<Slot*>(alloca(sizeof(Slot) * (method.argument_slots + 1)));
  Slot* next = slots;
  if (!method.is_static()) *next++ = Slot::of(receiver);
  classfile::for_each_parameter(method.descriptor, [&](std::string_view parameter) {
    const Type type = classfile::type_of(parameter);
    *next++ = arguments.next(type);
    if (classfile::slot_count(type) == 2) *next++ = {0};
  });
  return invoke(thread, method, {slots, next});
}

enum class Dispatch : uint8_t { Virtual, Nonvirtual, Static, Construct };

// `target` is the receiver, or the class of a static method or of a new object.
jvalue perform(JNIEnv* env, Dispatch dispatch, jobject target, jmethodID id, Arguments arguments) {
  return enter(env, [&](Thread& thread) -> jvalue {
    Method* method = &member_of(id);
    if (dispatch == Dispatch::Construct) {
      Object* object = jdk::instantiate(thread, class_of(thread, target));
      invoke_with(thread, *method, object, arguments);
      return {.l = new_local(thread, object)};
    }
    Object* receiver = method->is_static() ? nullptr : non_null(thread, object_of(target));
    if (receiver != nullptr && dispatch == Dispatch::Virtual && !method->is_constructor()) {
      method = &select_method(thread, receiver->klass(), *method);
    }
    return to_jvalue(thread, method->result, invoke_with(thread, *method, receiver, arguments));
  });
}

// The three spellings of one function. `Ignored` is the class that a nonvirtual call names.
template <typename R, Dispatch How, typename Target, typename... Ignored>
struct Call {
  static R result_of([[maybe_unused]] jvalue value) {
    if constexpr (!std::is_void_v<R>) return member_as<R>(value);
  }

  static R variadic(JNIEnv* env, Target target, Ignored... /*ignored*/, jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    const jvalue result = perform(env, How, target, id, Arguments(list));
    va_end(list);
    return result_of(result);
  }

  static R from_list(JNIEnv* env, Target target, Ignored... /*ignored*/, jmethodID id, va_list list) {
    return result_of(perform(env, How, target, id, Arguments(list)));
  }

  static R from_array(JNIEnv* env, Target target, Ignored... /*ignored*/, jmethodID id, const jvalue* values) {
    return result_of(perform(env, How, target, id, Arguments(values)));
  }

  static constexpr auto kSpellings = std::make_tuple(&variadic, &from_list, &from_array);
};

template <typename R>
constexpr auto kVirtual = Call<R, Dispatch::Virtual, jobject>::kSpellings;
template <typename R>
constexpr auto kNonvirtual = Call<R, Dispatch::Nonvirtual, jobject, jclass>::kSpellings;
template <typename R>
constexpr auto kStatic = Call<R, Dispatch::Static, jclass>::kSpellings;

jobject alloc_object(JNIEnv* env, jclass mirror) {
  return enter(env, [&](Thread& thread) { return jdk::instantiate(thread, class_of(thread, mirror)); });
}

}  // namespace

void add_call_functions(FunctionTable& t) {
  t.AllocObject = alloc_object;
  std::tie(t.NewObject, t.NewObjectV, t.NewObjectA) = Call<jobject, Dispatch::Construct, jclass>::kSpellings;

  std::tie(t.CallObjectMethod, t.CallObjectMethodV, t.CallObjectMethodA) = kVirtual<jobject>;
  std::tie(t.CallBooleanMethod, t.CallBooleanMethodV, t.CallBooleanMethodA) = kVirtual<jboolean>;
  std::tie(t.CallByteMethod, t.CallByteMethodV, t.CallByteMethodA) = kVirtual<jbyte>;
  std::tie(t.CallCharMethod, t.CallCharMethodV, t.CallCharMethodA) = kVirtual<jchar>;
  std::tie(t.CallShortMethod, t.CallShortMethodV, t.CallShortMethodA) = kVirtual<jshort>;
  std::tie(t.CallIntMethod, t.CallIntMethodV, t.CallIntMethodA) = kVirtual<jint>;
  std::tie(t.CallLongMethod, t.CallLongMethodV, t.CallLongMethodA) = kVirtual<jlong>;
  std::tie(t.CallFloatMethod, t.CallFloatMethodV, t.CallFloatMethodA) = kVirtual<jfloat>;
  std::tie(t.CallDoubleMethod, t.CallDoubleMethodV, t.CallDoubleMethodA) = kVirtual<jdouble>;
  std::tie(t.CallVoidMethod, t.CallVoidMethodV, t.CallVoidMethodA) = kVirtual<void>;

  std::tie(t.CallNonvirtualObjectMethod, t.CallNonvirtualObjectMethodV, t.CallNonvirtualObjectMethodA) =
      kNonvirtual<jobject>;
  std::tie(t.CallNonvirtualBooleanMethod, t.CallNonvirtualBooleanMethodV, t.CallNonvirtualBooleanMethodA) =
      kNonvirtual<jboolean>;
  std::tie(t.CallNonvirtualByteMethod, t.CallNonvirtualByteMethodV, t.CallNonvirtualByteMethodA) = kNonvirtual<jbyte>;
  std::tie(t.CallNonvirtualCharMethod, t.CallNonvirtualCharMethodV, t.CallNonvirtualCharMethodA) = kNonvirtual<jchar>;
  std::tie(t.CallNonvirtualShortMethod, t.CallNonvirtualShortMethodV, t.CallNonvirtualShortMethodA) =
      kNonvirtual<jshort>;
  std::tie(t.CallNonvirtualIntMethod, t.CallNonvirtualIntMethodV, t.CallNonvirtualIntMethodA) = kNonvirtual<jint>;
  std::tie(t.CallNonvirtualLongMethod, t.CallNonvirtualLongMethodV, t.CallNonvirtualLongMethodA) = kNonvirtual<jlong>;
  std::tie(t.CallNonvirtualFloatMethod, t.CallNonvirtualFloatMethodV, t.CallNonvirtualFloatMethodA) =
      kNonvirtual<jfloat>;
  std::tie(t.CallNonvirtualDoubleMethod, t.CallNonvirtualDoubleMethodV, t.CallNonvirtualDoubleMethodA) =
      kNonvirtual<jdouble>;
  std::tie(t.CallNonvirtualVoidMethod, t.CallNonvirtualVoidMethodV, t.CallNonvirtualVoidMethodA) = kNonvirtual<void>;

  std::tie(t.CallStaticObjectMethod, t.CallStaticObjectMethodV, t.CallStaticObjectMethodA) = kStatic<jobject>;
  std::tie(t.CallStaticBooleanMethod, t.CallStaticBooleanMethodV, t.CallStaticBooleanMethodA) = kStatic<jboolean>;
  std::tie(t.CallStaticByteMethod, t.CallStaticByteMethodV, t.CallStaticByteMethodA) = kStatic<jbyte>;
  std::tie(t.CallStaticCharMethod, t.CallStaticCharMethodV, t.CallStaticCharMethodA) = kStatic<jchar>;
  std::tie(t.CallStaticShortMethod, t.CallStaticShortMethodV, t.CallStaticShortMethodA) = kStatic<jshort>;
  std::tie(t.CallStaticIntMethod, t.CallStaticIntMethodV, t.CallStaticIntMethodA) = kStatic<jint>;
  std::tie(t.CallStaticLongMethod, t.CallStaticLongMethodV, t.CallStaticLongMethodA) = kStatic<jlong>;
  std::tie(t.CallStaticFloatMethod, t.CallStaticFloatMethodV, t.CallStaticFloatMethodA) = kStatic<jfloat>;
  std::tie(t.CallStaticDoubleMethod, t.CallStaticDoubleMethodV, t.CallStaticDoubleMethodA) = kStatic<jdouble>;
  std::tie(t.CallStaticVoidMethod, t.CallStaticVoidMethodV, t.CallStaticVoidMethodA) = kStatic<void>;
}

}  // namespace craton::vm::jni
