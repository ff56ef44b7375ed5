// The JavaVM interface, which attaches and detaches threads, and the monitors that those threads hold.
#include <algorithm>
#include <atomic>

#include "support/floating_point.hpp"
#include "vm/jdk/boot.hpp"
#include "vm/jdk/installation.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/jni/env.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/threads/monitor.hpp"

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
  Thread* thread = Thread::current();
  if (thread == nullptr || destroyed) return JNI_EDETACHED;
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

jint get_version(JNIEnv* /*env*/) { return jdk::newest_jni_version(); }

jboolean is_virtual_thread(JNIEnv* env, jobject handle) {
  return enter(env, [&](Thread& /*thread*/) { return handle != nullptr && jdk::is_virtual(object_of(handle)); });
}

jint get_java_vm(JNIEnv* /*env*/, JavaVM** vm) {
  *vm = &the_vm;
  return JNI_OK;
}

jint enter_monitor(JNIEnv* env, jobject handle) {
  return enter_for_status(env, [&](Thread& thread) {
    Object* object = non_null(thread, object_of(handle));
    monitor_enter(thread, object);
    thread.jni_env->monitors.push_back(object);
  });
}

jint exit_monitor(JNIEnv* env, jobject handle) {
  return enter_for_status(env, [&](Thread& thread) {
    Object* object = non_null(thread, object_of(handle));
    monitor_exit(thread, object);
    std::vector<Object*>& entered = thread.jni_env->monitors;
    if (const auto found = std::ranges::find(entered, object); found != entered.end()) entered.erase(found);
  });
}

}  // namespace

JavaVM* java_vm() { return &the_vm; }
bool vm_is_destroyed() { return destroyed; }

// A host asks before there is a JDK to hold it to.
bool is_supported_version(jint version) {
  constexpr std::array kNewerVersions{19 << 16, 20 << 16, 21 << 16, 24 << 16};
  switch (version) {
    case JNI_VERSION_1_1:
    case JNI_VERSION_1_2:
    case JNI_VERSION_1_4:
    case JNI_VERSION_1_6:
    case JNI_VERSION_1_8:
    case JNI_VERSION_9:
    case JNI_VERSION_10: return true;
    default:
      return std::ranges::count(kNewerVersions, version) > 0 &&
             (jdk::libjava() == nullptr || version <= jdk::newest_jni_version());
  }
}

void add_thread_functions(FunctionTable& table) {
  table.GetVersion = get_version;
  table.GetJavaVM = get_java_vm;
  table.MonitorEnter = enter_monitor;
  table.MonitorExit = exit_monitor;
  table.set(FunctionTable::Newer::IsVirtualThread, is_virtual_thread);
}

}  // namespace craton::vm::jni
