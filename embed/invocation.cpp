// The JNI Invocation API.

#include <jni.h>

#include <cstdarg>
#include <cstdio>
#include <exception>

#include "embed/startup.hpp"
#include "support/floating_point.hpp"
#include "support/log.hpp"
#include "support/output.hpp"
#include "vm/jni/entry.hpp"
#include "vm/lifecycle/java_vm.hpp"

namespace craton::embed {
namespace {

// What the host passes as the extraInfo of the options "vfprintf", "exit" and "abort".
struct Hooks {
  int (*print)(FILE* stream, const char* format, va_list arguments) = nullptr;
  void (*exit)(jint status) = nullptr;
  void (*abort)() = nullptr;

  void print_line(std::string_view line) const {
    if (print != nullptr) return printf("%.*s\n", static_cast<int>(line.size()), line.data());
    print_message(stderr, "{}\n", line);
  }

  // Whether `option` is a hook.
  bool take(const JavaVMOption& option) {
    const std::string_view name = option.optionString;
    return take(name == "vfprintf", print, option.extraInfo) || take(name == "exit", exit, option.extraInfo) ||
           take(name == "abort", abort, option.extraInfo);
  }

 private:
  template <typename Function>
  static bool take(bool is_named, Function*& hook, void* function) {
    if (is_named && function != nullptr) hook = reinterpret_cast<Function*>(function);
    return is_named;
  }

  void printf(const char* format, ...) const {
    va_list arguments;
    va_start(arguments, format);
    print(stderr, format, arguments);
    va_end(arguments);
  }
};

// Version 1.1 had another structure for the arguments.
bool takes_arguments_of(jint version) { return version != JNI_VERSION_1_1 && vm::jni::is_supported_version(version); }

jint create_vm(const JavaVMInitArgs& arguments, Hooks& hooks, void*& env) {
  std::vector<std::string> options;
  for (const JavaVMOption& option : std::span(arguments.options, std::max(arguments.nOptions, 0))) {
    if (option.optionString == nullptr) return JNI_EINVAL;
    if (!hooks.take(option)) options.emplace_back(option.optionString);
  }
  Result<Settings> settings = parse_settings(
      options, {arguments.ignoreUnrecognized != JNI_FALSE, [&](std::string_view line) { hooks.print_line(line); }});
  if (!settings) {
    hooks.print_line(settings.error().message);
    return JNI_EINVAL;
  }
  settings->vm.on_exit = hooks.exit;
  settings->vm.on_abort = hooks.abort;
  // A launcher has no handlers of its own to keep.
  if (settings->property("sun.java.launcher") == nullptr) settings->vm.handle_signals = false;
  set_log_sink([hooks](LogLevel level, std::string_view logger, std::string_view message) {
    hooks.print_line(format_log_line(level, logger, message));
  });

  const Result<vm::Thread*> thread = start(*std::move(settings));
  if (!thread) {
    hooks.print_line(thread.error().message);
    return has_started() ? JNI_EEXIST : JNI_ERR;
  }
  env = vm::jni::env_of(**thread);
  return JNI_OK;
}

}  // namespace
}  // namespace craton::embed

using namespace craton;

jint JNI_GetDefaultJavaVMInitArgs(void* args) {
  if (args == nullptr) return JNI_EINVAL;
  return embed::takes_arguments_of(static_cast<JavaVMInitArgs*>(args)->version) ? JNI_OK : JNI_EVERSION;
}

jint JNI_CreateJavaVM(JavaVM** pvm, void** penv, void* args) {
  if (pvm == nullptr || penv == nullptr) return JNI_EINVAL;
  if (const jint status = JNI_GetDefaultJavaVMInitArgs(args); status != JNI_OK) return status;
  if (embed::has_started()) return JNI_EEXIST;
  const JavaFloatingPointScope floating_point;
  embed::Hooks hooks;
  try {
    const jint status = embed::create_vm(*static_cast<JavaVMInitArgs*>(args), hooks, *penv);
    if (status == JNI_OK) *pvm = vm::jni::java_vm();
    return status;
  } catch (const std::exception& error) {
    hooks.print_line(error.what());
    return JNI_ERR;
  }
}

jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  // The JDK's libraries may ask while the VM is still starting.
  const bool exists = (embed::has_started() || vm::Thread::current() != nullptr) && !vm::jni::vm_is_destroyed();
  if (exists && capacity > 0) *vms = vm::jni::java_vm();
  if (count != nullptr) *count = exists ? 1 : 0;
  return JNI_OK;
}
