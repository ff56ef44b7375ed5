// JVMTI's functions on classes, modules and class paths.

#include <algorithm>
#include <cstdlib>

#include "vm/agents/environment.hpp"
#include "vm/heap/spaces.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/jni/entry.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/modules.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/runtime/calls.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm::agents {
namespace {

// Runs `body(Thread&)` as Java code. JVMTI has codes for failures, and leaves no exception pending.
template <typename Body>
jvmtiError enter(const Body& body) {
  Thread* const thread = Thread::current();
  if (phase != JVMTI_PHASE_LIVE) return JVMTI_ERROR_WRONG_PHASE;
  if (thread == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
  return jni::enter(jni::env_of(*thread), [&](Thread& own) {
    try {
      return body(own);
    } catch (const JavaThrow&) {
      take_exception(own);
      return JVMTI_ERROR_INTERNAL;
    } catch (const std::bad_alloc&) {
      return JVMTI_ERROR_OUT_OF_MEMORY;
    }
  });
}

template <typename Test>
jvmtiError list_classes(jint* count, jclass** result, const Test& is_wanted) {
  return enter([&](Thread& thread) {
    std::vector<jclass> handles;
    for (Class* klass : loaded_classes()) {
      if (!klass->is_primitive() && is_wanted(*klass))
        handles.push_back(static_cast<jclass>(jni::new_local(thread, klass->mirror)));
    }
    *count = static_cast<jint>(handles.size());
    *result = static_cast<jclass*>(std::calloc(handles.size() + 1, sizeof(void*)));
    if (*result == nullptr) return JVMTI_ERROR_OUT_OF_MEMORY;
    std::ranges::copy(handles, *result);
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError get_named_module(jvmtiEnv* /*env*/, jobject loader, const char* package, jobject* result) {
  return enter([&](Thread& thread) {
    const Module& module = module_for(Loader::of(jni::object_of(loader)), package);
    *result = module.is_named() ? jni::new_local(thread, module.object) : nullptr;
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError add_to_system_path(jvmtiEnv* /*env*/, const char* path) {
  return enter([&](Thread& thread) {
    Object* const loader = Loader::system().object();
    Method* const append =
        lookup_method(loader->klass(), "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");
    if (append == nullptr) return JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED;
    call(thread, *append, loader, new_string(thread, path));
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError add_to_boot_path(jvmtiEnv* /*env*/, const char* path) try {
  return append_to_boot_class_path(path) ? JVMTI_ERROR_NONE : JVMTI_ERROR_ILLEGAL_ARGUMENT;
} catch (const std::bad_alloc&) {
  return JVMTI_ERROR_OUT_OF_MEMORY;
}

}  // namespace

void add_class_functions(jvmtiInterface_1_& table) {
  table.GetLoadedClasses = [](jvmtiEnv*, jint* count, jclass** result) {
    return list_classes(count, result, [](const Class&) { return true; });
  };
  table.GetClassLoaderClasses = [](jvmtiEnv*, jobject loader, jint* count, jclass** result) {
    return list_classes(count, result, [&](const Class& klass) {
      const Class* element = &klass;
      while (element->is_array()) element = element->component;
      return element->is_primitive() || Loader::of(jni::object_of(loader)).find_loaded(element->name) == element;
    });
  };
  table.IsModifiableClass = [](jvmtiEnv*, jclass, jboolean* result) {
    *result = JNI_FALSE;
    return JVMTI_ERROR_NONE;
  };
  table.GetObjectSize = [](jvmtiEnv*, jobject object, jlong* result) {
    return enter([&](Thread&) {
      if (jni::object_of(object) == nullptr) return JVMTI_ERROR_INVALID_OBJECT;
      *result = static_cast<jlong>(size_in_bytes(jni::object_of(object)));
      return JVMTI_ERROR_NONE;
    });
  };
  table.GetNamedModule = get_named_module;
  table.AddToSystemClassLoaderSearch = add_to_system_path;
  table.AddToBootstrapClassLoaderSearch = add_to_boot_path;
}

}  // namespace craton::vm::agents
