// Calling a native method from Java.

#include <memory>
#include <vector>

#include "support/floating_point.hpp"
#include "vm/jni/env.hpp"
#include "vm/jni/jni.hpp"
#include "vm/loader/leaves.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm::jni {
namespace {

bool is_floating(Type type) { return type == Type::Float || type == Type::Double; }

// The C calling convention fills the general and the floating-point registers independently, and puts the rest on the
// stack. A function ignores what it does not expect, so a call that passes all of these suits any descriptor.
constexpr size_t kGeneralRegisters = 6;
constexpr size_t kRegisters = kGeneralRegisters + 8;
constexpr size_t kUsualStackWords = 4;
constexpr size_t kMostStackWords = 255;

template <size_t kStackWords>
struct Arguments {
  struct Stacked {
    jvalue words[kStackWords];
  };

  jvalue& at(size_t place) { return place < kRegisters ? registers[place] : stacked.words[place - kRegisters]; }

  jvalue pass_to(void* function, Type result) const {
    struct Returned {
      jlong general;
      jdouble floating;
    };
    using Function = Returned(jlong, jlong, jlong, jlong, jlong, jlong, jdouble, jdouble, jdouble, jdouble, jdouble,
                              jdouble, jdouble, jdouble, Stacked);
    const auto& r = registers;
    const Returned returned =
        reinterpret_cast<Function*>(function)(r[0].j, r[1].j, r[2].j, r[3].j, r[4].j, r[5].j, r[6].d, r[7].d, r[8].d,
                                              r[9].d, r[10].d, r[11].d, r[12].d, r[13].d, stacked);
    return is_floating(result) ? jvalue{.d = returned.floating} : jvalue{.j = returned.general};
  }

  jvalue registers[kRegisters];
  Stacked stacked;
};

// What a method's descriptor says about calling it, worked out once.
struct CallPlan {
  struct Parameter {
    Type type;
    uint16_t place;  // In Arguments.
  };

  explicit CallPlan(const Method& method) : leaf(prepared_leaf(method)) {
    uint16_t general = 2;  // The JNIEnv and the receiver come first.
    uint16_t floating = kGeneralRegisters;
    classfile::for_each_parameter(method.descriptor, [&](std::string_view descriptor) {
      const Type type = classfile::type_of(descriptor);
      uint16_t& next = is_floating(type) ? floating : general;
      const bool has_register = next < (is_floating(type) ? kRegisters : kGeneralRegisters);
      parameters.push_back({type, has_register ? next++ : places++});
    });
  }

  Leaf* leaf;
  std::vector<Parameter> parameters;
  uint16_t places = kRegisters;
};

CallPlan& plan_for(Method& method) {
  void* plan = method.native_call_plan.load(std::memory_order_acquire);
  if (plan == nullptr) {
    auto made = std::make_unique<CallPlan>(method);
    if (method.native_call_plan.compare_exchange_strong(plan, made.get())) plan = made.release();
  }
  return *static_cast<CallPlan*>(plan);
}

void* function_for(Thread& thread, Method& method) {
  void* function = method.native_function.load(std::memory_order_acquire);
  if (function == nullptr) {
    void* found = find_native_function(thread, method);
    // A function that was registered meanwhile wins.
    if (method.native_function.compare_exchange_strong(function, found)) function = found;
  }
  return function;
}

template <size_t kStackWords>
[[gnu::noinline]] Slot call_function(Thread& thread, Method& method, const CallPlan& plan, const Slot* slots) {
  void* const function = function_for(thread, method);
  const LocalReferences::CallFrame frame(thread.jni_env->locals);

  Arguments<kStackWords> arguments;
  member_as<JNIEnv*>(arguments.at(0)) = thread.jni_env;
  arguments.at(1).l = new_local(thread, method.is_static() ? method.holder->mirror : slots++->as<Object*>());
  for (const auto [type, place] : plan.parameters) {
    arguments.at(place) = to_jvalue(thread, type, *slots);
    slots += classfile::slot_count(type);
  }

  jvalue result;
  {
    const SafeRegion region(thread);
    result = arguments.pass_to(function, method.result);
  }
  kJavaFloatingPoint.apply();
  if (thread.exception != nullptr) throw JavaThrow();
  return to_slot(method.result, result);
}

}  // namespace

Slot call_native(Thread& thread, Method& method, const Slot* arguments) {
  const CallPlan& plan = plan_for(method);
  if (plan.leaf != nullptr) {
    if (const std::optional<Slot> result = plan.leaf->run(thread, arguments)) return *result;
  }
  return plan.places <= kRegisters + kUsualStackWords ? call_function<kUsualStackWords>(thread, method, plan, arguments)
                                                      : call_function<kMostStackWords>(thread, method, plan, arguments);
}

void forget_native_call(Method& method) { delete static_cast<CallPlan*>(method.native_call_plan.exchange(nullptr)); }

}  // namespace craton::vm::jni
