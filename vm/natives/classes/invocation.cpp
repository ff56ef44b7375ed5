// Method.invoke and Constructor.newInstance.

#include <array>

#include "classfile/names.hpp"
#include "vm/jdk/boxes.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/natives/classes/widening.hpp"
#include "vm/natives/exports.hpp"
#include "vm/reflection/members.hpp"

namespace craton::vm::jdk {
namespace {

constinit const KnownField<Array*> kMethodParameters{"java/lang/reflect/Method", "parameterTypes"};
constinit const KnownField<Array*> kConstructorParameters{"java/lang/reflect/Constructor", "parameterTypes"};
constinit const KnownMethod kNewTargetException{"java/lang/reflect/InvocationTargetException", "<init>",
                                                "(Ljava/lang/Throwable;)V"};

[[noreturn]] void throw_mismatch(Thread& thread) { throw_new(thread, kIllegalArgument, "argument type mismatch"); }

Slot convert_argument(Thread& thread, Object* argument, const Class& type) {
  if (type.is_primitive()) return unbox_as(thread, argument, type.type);
  if (argument != nullptr && !is_instance(argument, type)) throw_mismatch(thread);
  return Slot::of(argument);
}

// The caller's mistakes are thrown as they are; whatever the call itself throws is wrapped.
Slot call_reflectively(Thread& thread, Method& method, Object* receiver, Array* types, Array* arguments) {
  if ((arguments != nullptr ? arguments->length : 0) != types->length) {
    throw_new(thread, kIllegalArgument, "wrong number of arguments");
  }
  std::array<Slot, classfile::kMaxParameterSlots> slots{};
  size_t count = 0;
  if (!method.is_static()) slots[count++] = Slot::of(receiver);
  for (int32_t i = 0; i < types->length; ++i) {
    const Class& type = Class::of_mirror(types->data<Object*>()[i]);
    slots[count] = convert_argument(thread, arguments->data<Object*>()[i], type);
    count += classfile::slot_count(type.type);
  }
  try {
    const bool is_direct = method.is(classfile::kStatic | classfile::kPrivate) || method.is_constructor();
    return invoke(thread, is_direct ? method : select_method(thread, receiver->klass(), method), {slots.data(), count});
  } catch (const JavaThrow&) {
    throw_object(thread, kNewTargetException.construct(thread, take_exception(thread)));
  }
}

Object* invoke_method(Thread& thread, Object* reflected, Object* receiver, Array* arguments) {
  Method& method = unreflect_method(reflected);
  initialize(thread, *method.holder);
  if (!method.is_static() && !is_instance(non_null(thread, receiver), *method.holder)) {
    throw_new(thread, kIllegalArgument, "object is not an instance of declaring class");
  }
  const Slot result = call_reflectively(thread, method, receiver, kMethodParameters.get(reflected), arguments);
  return method.result == Type::Void ? nullptr : box(thread, method.result, result);
}

Object* new_instance(Thread& thread, Object* reflected, Array* arguments) {
  Method& constructor = unreflect_method(reflected);
  initialize(thread, *constructor.holder);
  Object* instance = instantiate(thread, *constructor.holder);
  call_reflectively(thread, constructor, instance, kConstructorParameters.get(reflected), arguments);
  return instance;
}

}  // namespace

Slot widen(Thread& thread, Slot value, Type from, Type to) {
  if (from == to) return value;
  if (!classfile::widens(from, to)) throw_mismatch(thread);
  if (from == Type::Float) return Slot::of(double{value.as<float>()});
  const int64_t integer = from == Type::Long ? value.as<int64_t>() : value.as<int32_t>();
  switch (to) {
    case Type::Long: return Slot::of(integer);
    case Type::Float: return Slot::of(static_cast<float>(integer));
    case Type::Double: return Slot::of(static_cast<double>(integer));
    default: return value;
  }
}

Slot unbox_as(Thread& thread, Object* box, Type to) {
  if (box == nullptr) throw_new(thread, kIllegalArgument);
  const Type from = boxed_type(box);
  if (from == Type::Reference) throw_mismatch(thread);
  return widen(thread, unbox(box), from, to);
}

void register_invocation_builtins() {
  register_builtins("jdk/internal/reflect/NativeMethodAccessorImpl", {{"invoke0", {}, builtin<invoke_method>}});
  register_builtins("jdk/internal/reflect/NativeConstructorAccessorImpl",
                    {{"newInstance0", {}, builtin<new_instance>}});
}

extern "C" {
JNIEXPORT jobject JVM_InvokeMethod(JNIEnv* env, jobject method, jobject receiver, jobject arguments) {
  return run<invoke_method>(env, method, receiver, arguments);
}
JNIEXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv* env, jobject constructor, jobject arguments) {
  return run<new_instance>(env, constructor, arguments);
}
}

}  // namespace craton::vm::jdk
