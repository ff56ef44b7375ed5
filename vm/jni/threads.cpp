// Versions, threads and the monitors that they hold.
#include <algorithm>

#include "vm/jdk/installation.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/jni/env.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/sync/monitor.hpp"

namespace craton::vm::jni {
namespace {

jint get_version(JNIEnv* /*env*/) { return jdk::newest_jni_version(); }

jboolean is_virtual_thread(JNIEnv* env, jobject handle) {
  return enter(env, [&](Thread& /*thread*/) { return handle != nullptr && jdk::is_virtual(object_of(handle)); });
}

jint get_java_vm(JNIEnv* env, JavaVM** vm) {
  *vm = static_cast<Env*>(env)->vm;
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
