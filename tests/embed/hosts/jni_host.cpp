// Usage: jni-host LIBRARY [lenient] [fatal] OPTION...
// Goes through the life of a VM by the Invocation API alone, and prints what each step gave.

#include <dlfcn.h>
#include <jni.h>
#include <unistd.h>

#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr int kAborted = 99;
constexpr int kSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGSEGV, SIGPIPE};

void on_signal(int /*signal*/) {}
void on_exit_hook(jint status) { std::printf("exit hook %d\n", status); }
void on_abort_hook() {
  std::puts("abort hook");
  _exit(kAborted);
}
jint on_print(FILE* /*stream*/, const char* format, va_list arguments) {
  std::fputs("hooked: ", stderr);
  return std::vfprintf(stderr, format, arguments);
}

template <typename Function>
JavaVMOption hook(const char* name, Function* function) {
  return {const_cast<char*>(name), reinterpret_cast<void*>(function)};
}

bool keeps_its_handlers() {
  bool kept = true;
  for (const int signal : kSignals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    kept = kept && action.sa_handler == on_signal;
  }
  return kept;
}

void run_guest(JavaVM* vm) {
  JNIEnv* env = nullptr;
  std::printf("unattached %d\n", vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8));
  std::printf("attach %d\n", vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr));
  if (jclass guest = env->FindClass("JniGuest")) {
    env->CallStaticVoidMethod(guest, env->GetStaticMethodID(guest, "run", "()V"));
  }
  env->ExceptionDescribe();
  std::printf("detach %d\n", vm->DetachCurrentThread());
}

}  // namespace

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  for (const int signal : kSignals) std::signal(signal, on_signal);
  void* library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    std::puts(dlerror());
    return 1;
  }
  const auto create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(dlsym(library, "JNI_CreateJavaVM"));
  const auto list = reinterpret_cast<decltype(&JNI_GetCreatedJavaVMs)>(dlsym(library, "JNI_GetCreatedJavaVMs"));
  const auto print_count = [&] {
    JavaVM* found = nullptr;
    jsize count = -1;
    list(&found, 1, &count);
    std::printf("VMs %d\n", count);
  };

  bool is_lenient = false;
  bool is_fatal = false;
  std::vector options{hook("vfprintf", on_print), hook("exit", on_exit_hook), hook("abort", on_abort_hook)};
  for (int i = 2; i < argc; ++i) {
    is_lenient |= argv[i] == std::string_view("lenient");
    is_fatal |= argv[i] == std::string_view("fatal");
    if (argv[i][0] == '-') options.push_back({argv[i], nullptr});
  }
  JavaVMInitArgs arguments{0, static_cast<jint>(options.size()), options.data(), is_lenient};
  JavaVM* vm = nullptr;
  void* env = nullptr;
  print_count();
  std::printf("bad version %d\n", create(&vm, &env, &arguments));
  arguments.version = JNI_VERSION_1_8;
  const jint created = create(&vm, &env, &arguments);
  std::printf("create %d\n", created);
  if (created != JNI_OK) return 1;
  if (is_fatal) static_cast<JNIEnv*>(env)->FatalError("on purpose");

  print_count();
  JavaVM* second = nullptr;
  std::printf("create again %d\n", create(&second, &env, &arguments));
  std::thread(run_guest, vm).join();
  std::fprintf(stderr, "handlers %s\n", keeps_its_handlers() ? "kept" : "replaced");
  std::printf("destroy %d\n", vm->DestroyJavaVM());
  print_count();
}
