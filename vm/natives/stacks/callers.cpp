// Who is calling: caller-sensitive methods, serialisation's default loader, and the security manager's contexts.

#include "vm/loader/loader.hpp"
#include "vm/natives/exports.hpp"
#include "vm/natives/stacks/stack_traces.hpp"

namespace craton::vm::jdk {
namespace {

constinit const KnownClass kReflectedMethod{"java/lang/reflect/Method"};
constinit const KnownClass kMethodAccessor{"jdk/internal/reflect/MethodAccessorImpl"};
constinit const KnownClass kConstructorAccessor{"jdk/internal/reflect/ConstructorAccessorImpl"};

constexpr std::string_view kContextName = "java/security/AccessControlContext";
constinit const KnownClass kContext{kContextName};
constinit const KnownField<Array*> kContextDomains{kContextName, "context"};
constinit const KnownField<Object*> kContextGiven{kContextName, "privilegedContext"};
constinit const KnownField<bool> kContextIsPrivileged{kContextName, "isPrivileged"};
constinit const KnownField<bool> kContextIsAuthorized{kContextName, "isAuthorized"};
constinit const KnownField<Object*> kInheritedContext{"java/lang/Thread", "inheritedAccessControlContext"};
constinit const KnownClass kAccessController{"java/security/AccessController"};
constinit const KnownClass kProtectionDomain{"java/security/ProtectionDomain"};

bool is_method_invoke(const Method& method) { return method.holder == &*kReflectedMethod && method.name == "invoke"; }

Object* caller_class(Thread& thread) {
  StackWalk walk(thread);
  walk.next();  // Reflection.getCallerClass.
  const std::optional<StackEntry> asking = walk.next();
  if (asking && !asking->method->is_caller_sensitive) {
    throw_new(thread, "java/lang/InternalError", "CallerSensitive annotation expected at frame 1");
  }
  while (const std::optional<StackEntry> entry = walk.next()) {
    if (!only_relays(*entry->method)) return entry->method->holder->mirror;
  }
  return nullptr;
}

Array* class_context(Thread& thread) {
  std::vector<Class*> classes;
  for (const auto& [method, bci] : stack_of(thread)) {
    if (!only_relays(*method) && !method->is(classfile::kNative)) classes.push_back(method->holder);
  }
  return class_array(thread, classes);
}

Object* latest_user_defined_loader(Thread& thread) {
  StackWalk walk(thread);
  while (const std::optional<StackEntry> entry = walk.next()) {
    const Loader& loader = *entry->method->holder->loader;
    if (!loader.is_privileged() && !is_reflection_frame(*entry->method)) return loader.object();
  }
  return nullptr;
}

// The protection domains on the stack, as far as the innermost doPrivileged.
Object* stack_context(Thread& thread) {
  // The locals of AccessController.executePrivileged(action, context, caller).
  constexpr size_t kContextSlot = 1;
  constexpr size_t kCallerSlot = 2;

  std::vector<Object*> domains;  // Their classes keep them alive.
  const Frame* privileged = nullptr;
  StackWalk walk(thread);
  for (std::optional<StackEntry> entry; privileged == nullptr && (entry = walk.next());) {
    const Class* klass = entry->method->holder;
    if (klass == &*kAccessController && entry->method->name == "executePrivileged") {
      privileged = &walk.frame();  // The JIT leaves this method to the interpreter.
      if (auto* caller = privileged->slots[kCallerSlot].as<Object*>()) klass = &Class::of_mirror(caller);
    }
    Object* domain = klass->protection_domain;
    if (domain != nullptr && (domains.empty() || domains.back() != domain)) domains.push_back(domain);
  }

  Object* given = privileged != nullptr ? privileged->slots[kContextSlot].as<Object*>() : nullptr;
  if (privileged != nullptr && given == nullptr && domains.empty()) return nullptr;
  Object* context = kContext.allocate(thread);
  if (!domains.empty())
    kContextDomains.set(context, map_to_array(thread, *kProtectionDomain, domains, std::identity()));
  kContextGiven.set(context, given);
  kContextIsPrivileged.set(context, privileged != nullptr);
  kContextIsAuthorized.set(context, true);
  return context;
}

Object* inherited_context(Thread& thread) { return kInheritedContext.get(thread.current_object); }

}  // namespace

bool only_relays(const Method& method) {
  return method.is_lambda_form || is_method_invoke(method) || method.holder->is_subtype_of(*kMethodAccessor);
}

bool is_reflection_frame(const Method& method) {
  return is_method_invoke(method) || method.holder->is_subtype_of(*kMethodAccessor) ||
         method.holder->is_subtype_of(*kConstructorAccessor);
}

void register_caller_builtins() {
  register_builtins("jdk/internal/reflect/Reflection", {{"getCallerClass", {}, builtin<caller_class>}});
}

extern "C" {
JNIEXPORT jclass JVM_GetCallerClass(JNIEnv* env) { return run<caller_class>(env); }
JNIEXPORT jobject JVM_GetClassContext(JNIEnv* env) { return run<class_context>(env); }
JNIEXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv* env) { return run<latest_user_defined_loader>(env); }
JNIEXPORT jobject JVM_GetStackAccessControlContext(JNIEnv* env, jclass /*controller*/) {
  return run<stack_context>(env);
}
JNIEXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv* env, jclass /*controller*/) {
  return run<inherited_context>(env);
}
}

}  // namespace craton::vm::jdk
