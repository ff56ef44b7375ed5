// Which C function implements a native method: one that was registered, or one that a library exports by name.
#include <dlfcn.h>
#include <fmt/core.h>
#include <algorithm>

#include "classfile/modified_utf8.hpp"
#include "vm/jdk/installation.hpp"
#include "vm/jdk/upcalls.hpp"
#include "vm/jni/env.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm::jni {
namespace {

// As in "Resolving Native Method Names" of the JNI specification.
std::string mangle(std::string_view text) {
  std::string symbol;
  for (const char16_t c : classfile::decode_modified_utf8(text)) {
    const bool is_plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    switch (c) {
      case '/': symbol += '_'; break;
      case '_': symbol += "_1"; break;
      case ';': symbol += "_2"; break;
      case '[': symbol += "_3"; break;
      default: symbol += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("_0{:04x}", uint16_t{c});
    }
  }
  return symbol;
}

void* find_symbol(Thread& thread, const Method& method, const std::string& symbol) {
  // The VM opens libjava itself, so Java's list of libraries lacks it.
  if (method.holder->loader->is_boot()) {
    const SafeRegion region(thread);
    if (void* function = dlsym(jdk::libjava(), symbol.c_str())) return function;
  }
  return jdk::find_in_loaded_libraries(thread, method.holder->loader->object(), method, symbol);
}

void* find_by_name(Thread& thread, const Method& method, std::string_view name) {
  const std::string short_name = fmt::format("Java_{}_{}", mangle(method.holder->name), mangle(name));
  if (void* function = find_symbol(thread, method, short_name)) return function;
  const std::string_view parameters = method.descriptor.substr(1, method.descriptor.rfind(')') - 1);
  return find_symbol(thread, method, short_name + "__" + mangle(parameters));
}

// The native method that an agent has renamed, to put this one in its place; or else the method itself.
Method& wrapped_by(Method& method) {
  AgentHook* const agents = agent_hook;
  if (agents == nullptr || method.is(classfile::kNative)) return method;
  const auto found = std::ranges::find_if(method.holder->methods, [&](const Method& other) {
    return other.is(classfile::kNative) && other.descriptor == method.descriptor &&
           agents->without_prefixes(other.name) == method.name;
  });
  return found != method.holder->methods.end() ? *found : method;
}

void register_native(Thread& thread, Class& klass, const JNINativeMethod& entry) {
  const std::string_view name = or_empty(entry.name);
  const std::string_view descriptor = or_empty(entry.signature);
  Method* method = descriptor.empty() ? nullptr : lookup_method(klass, name, descriptor);
  if (method == nullptr) {
    throw_new(thread, "java/lang/NoSuchMethodError",
              fmt::format("Method {}.{}{} name or signature does not match", klass.java_name(), name, descriptor));
  }
  method = &wrapped_by(*method);
  if (!method->is(classfile::kNative)) {
    throw_new(thread, "java/lang/NoSuchMethodError",
              fmt::format("Method '{}' is not declared as native", method->pretty_name()));
  }
  method->native_function.store(entry.fnPtr, std::memory_order_release);
}

jint register_natives(JNIEnv* env, jclass mirror, const JNINativeMethod* entries, jint count) {
  return enter_for_status(env, [&](Thread& thread) {
    for (jint i = 0; i < count; ++i) register_native(thread, class_of(thread, mirror), entries[i]);
  });
}

jint unregister_natives(JNIEnv* env, jclass mirror) {
  return enter_for_status(env, [&](Thread& thread) {
    for (Method& method : class_of(thread, mirror).methods) method.native_function = nullptr;
  });
}

}  // namespace

void* find_native_function(Thread& thread, const Method& method) {
  if (void* function = find_by_name(thread, method, method.name)) return function;
  AgentHook* const agents = agent_hook;
  const std::string_view unwrapped = agents != nullptr ? agents->without_prefixes(method.name) : method.name;
  if (void* function = unwrapped != method.name ? find_by_name(thread, method, unwrapped) : nullptr) return function;
  throw_new(thread, "java/lang/UnsatisfiedLinkError", fmt::format("'{}'", method.pretty_name()));
}

void add_native_binding_functions(FunctionTable& table) {
  table.RegisterNatives = register_natives;
  table.UnregisterNatives = unregister_natives;
}

}  // namespace craton::vm::jni
