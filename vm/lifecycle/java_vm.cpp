#include "vm/lifecycle/java_vm.hpp"

#include <jvmti.h>
#include <atomic>

#include "support/floating_point.hpp"
#include "vm/jni/env.hpp"
#include "vm/lifecycle/shutdown.hpp"
#include "vm/lifecycle/threads.hpp"
#include "vm/runtime/agent_hook.hpp"

namespace craton::vm::jni {
namespace {

std::atomic<bool> destroyed = false;

bool has_java_frames(const Thread& thread) { return StackWalk(thread).next().has_value(); }

template <bool AsDaemon>
jint attach(JavaVM* /*vm*/, void** env, void* options) {
  *env = nullptr;
  if (destroyed) return JNI_ERR;
  Thread* thread = Thread::current();
  if (thread == nullptr) {
    const JavaFloatingPointScope floating_point;
    // As on HotSpot, arguments of an unknown version count as absent.
    const auto* arguments = static_cast<const JavaVMAttachArgs*>(options);
    thread = arguments != nullptr && is_supported_version(arguments->version)
                 ? attach_current_thread(or_empty(arguments->name), object_of(arguments->group), AsDaemon)
                 : attach_current_thread({}, nullptr, AsDaemon);
    if (thread == nullptr) return JNI_ERR;
    leave_java(*thread);
  }
  *env = env_of(*thread);
  return JNI_OK;
}

jint detach(JavaVM* /*vm*/) {
  Thread* thread = Thread::current();
  if (thread == nullptr) return JNI_OK;
  if (destroyed || has_java_frames(*thread)) return JNI_ERR;
  const JavaFloatingPointScope floating_point;
  enter_java(*thread);
  detach_current_thread(*thread);
  return JNI_OK;
}

jint get_env(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  // An agent asks before there is any thread.
  if ((version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI)
    return (*env = hooks.new_jvmti_environment()) != nullptr ? JNI_OK : JNI_ENOMEM;
  Thread* thread = Thread::current();
  // An agent's threads outlive the VM, and would abort at this answer. They stop at their next call instead.
  if (thread == nullptr || (destroyed && agent_hook == nullptr)) return JNI_EDETACHED;
  if (!is_supported_version(version)) return JNI_EVERSION;
  *env = env_of(*thread);
  return JNI_OK;
}

jint destroy(JavaVM* vm) {
  char name[] = "DestroyJavaVM";
  JavaVMAttachArgs arguments{JNI_VERSION_10, name, nullptr};
  void* env = nullptr;
  if (const jint status = attach<false>(vm, &env, &arguments); status != JNI_OK) return status;
  Thread& thread = *Thread::current();
  if (has_java_frames(thread)) return JNI_ERR;
  const JavaFloatingPointScope floating_point;
  enter_java(thread);
  thread.exception = nullptr;
  stop_vm(thread);
  destroyed = true;
  return JNI_OK;
}

constexpr JNIInvokeInterface_ kInvokeFunctions{
    .reserved0 = nullptr,
    .reserved1 = nullptr,
    .reserved2 = nullptr,
    .DestroyJavaVM = destroy,
    .AttachCurrentThread = attach<false>,
    .DetachCurrentThread = detach,
    .GetEnv = get_env,
    .AttachCurrentThreadAsDaemon = attach<true>,
};
constinit JavaVM the_vm{&kInvokeFunctions};

}  // namespace

JavaVM* java_vm() { return &the_vm; }
bool vm_is_destroyed() { return destroyed; }

}  // namespace craton::vm::jni
