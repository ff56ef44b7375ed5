#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cratonvm/cratonvm.hpp>
#include <cstdlib>
#include <cstring>

#include "support/output.hpp"
#include "vm-cli/command_line.hpp"

namespace craton::cli {
namespace {

using cratonvm::Class;
using cratonvm::Object;
using cratonvm::Vm;

constexpr size_t kMinNativeStack = size_t{8} << 20;
constexpr size_t kMaxJavaStack = size_t{1} << 30;
// Calls that pass through the VM, as reflection's do, take more native stack than Java stack.
constexpr size_t kNativePerJavaStack = 4;
constexpr bool kOnStderr = true;
// The status of --gpu-explain when it cannot judge all that it was given.
constexpr int kBadInput = 2;

int fail(std::string_view message) {
  print_message(stderr, "Error: {}\n", message);
  return EXIT_FAILURE;
}

// A reader that has gone, as `head` does, needs no complaint.
int answer(std::FILE* stream, std::string_view text) {
  if (write_text(stream, text)) return EXIT_SUCCESS;
  return errno == EPIPE ? EXIT_FAILURE : fail(fmt::format("Cannot write the output: {}", std::strerror(errno)));
}

// Otherwise the next file to be opened would take the number, and get what is meant for the stream. Each is opened the
// wrong way round, so that using it still fails.
void hold_closed_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

// The steps that follow the VM's start. The JDK's own helper does most, so its checks and messages are those of `java`.
class Launch {
 public:
  Launch(const Vm& vm, const CommandLine& line)
      : vm_(vm), line_(line), helper_(vm.find_class("sun.launcher.LauncherHelper")) {}

  int run() const {
    answer_queries();
    if (line_.is_query()) return EXIT_SUCCESS;
    const Class main_class = load_main_class();
    if (line_.dry_run) return EXIT_SUCCESS;
    std::vector<std::string> arguments;
    arguments.reserve(line_.program_arguments.size());
    for (const std::string& argument : line_.program_arguments) arguments.push_back(decode(argument).as<std::string>());
    return main_class.run_main(arguments);
  }

 private:
  // From the locale's encoding.
  Object decode(const std::string& text) const {
    return helper_.call_static<Object>("makePlatformString", kOnStderr, std::vector<int8_t>(text.begin(), text.end()));
  }

  void answer_queries() const {
    if (!line_.show_settings.empty()) helper_.call_static("showSettings", kOnStderr, line_.show_settings, 0, 0, 0);
    if (line_.list_modules || !line_.module_to_describe.empty()) helper_.call_static("initOutput", !kOnStderr);
    if (line_.list_modules) helper_.call_static("listModules");
    if (!line_.module_to_describe.empty()) helper_.call_static("describeModule", decode(line_.module_to_describe));
    if (line_.version != Stream::None) {
      vm_.find_class("java.lang.VersionProps").call_static("print", line_.version == Stream::Err);
    }
  }

  // JDK 22 renamed the class that runs a source file.
  std::string target_on_this_jdk() const {
    const bool is_renamed =
        line_.mode == Mode::Source &&
        vm_.find_class("java.lang.Runtime").call_static<Object>("version").call<int32_t>("feature") >= 22;
    return is_renamed ? "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher" : line_.target;
  }

  Class load_main_class() const {
    const Object target = decode(target_on_this_jdk());
    // While it is open, the helper's own JarFile shares its index.
    const Object jar = line_.mode == Mode::Jar ? open_jar(target) : Object();
    auto main_class =
        helper_.call_static<Class>("checkAndLoadMain", kOnStderr, static_cast<int32_t>(line_.mode), target);
    if (jar) jar.call("close");
    return main_class;
  }

  // The helper would not say what is wrong with it.
  Object open_jar(const Object& path) const {
    try {
      Object jar = vm_.find_class("java.util.jar.JarFile").create(path);
      jar.call("getManifest");
      return jar;
    } catch (const cratonvm::JavaException& exception) {
      throw cratonvm::Error(fmt::format("Invalid or corrupt jarfile {}: {}", line_.target, exception.message()));
    }
  }

  const Vm& vm_;
  const CommandLine& line_;
  Class helper_;
};

int run_java(const CommandLine& line) {
  std::optional<Vm> vm;
  try {
    vm.emplace(cratonvm::Options{.arguments = line.vm_options, .allow_exit = true, .allow_signals = true});
    return Launch(*vm, line).run();
  } catch (const cratonvm::JavaException& exception) {
    print_message(stderr, "Exception in thread \"main\" {}", exception.trace());
    return EXIT_FAILURE;
  } catch (const std::exception& error) {
    if (vm) return fail(error.what());
    print_message(stderr, "{}\n", error.what());
    return fail("Could not create the Java Virtual Machine.");
  }
}

// The first thread's stack has whatever size the shell gave it.
int run_java_on_new_thread(const CommandLine& line) {
  struct Job {
    const CommandLine& line;
    int status;
  } job{line, EXIT_FAILURE};
  const auto run = [](void* pointer) -> void* {
    Job& job = *static_cast<Job*>(pointer);
    job.status = run_java(job.line);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes,
                            std::max(kMinNativeStack, kNativePerJavaStack * std::min(line.stack_size, kMaxJavaStack)));
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run, &job);
  pthread_attr_destroy(&attributes);
  if (error != 0) return fail(fmt::format("Could not start the main thread: {}", std::strerror(error)));
  pthread_join(thread, nullptr);
  return job.status;
}

int describe_devices() {
  try {
    return answer(stdout, cratonvm::describe_devices());
  } catch (const cratonvm::Error& error) {
    return fail(error.what());
  }
}

int explain(const CommandLine& line) {
  if (line.mode == Mode::Module) return fail("--gpu-explain takes jars and folders, not a module");
  try {
    const cratonvm::Explanation explanation = cratonvm::explain(line.target, {.arguments = line.vm_options});
    const int written = answer(stdout, line.explain == Format::Json ? explanation.json : explanation.text);
    if (written != EXIT_SUCCESS || explanation.unreadable_classes > 0) return kBadInput;
    return explanation.rejected_kernels > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
  } catch (const cratonvm::Error& error) {
    fail(error.what());
    return kBadInput;
  }
}

int run(const CommandLine& line) {
  if (line.help != Stream::None) return answer(line.help == Stream::Out ? stdout : stderr, help_text());
  if (line.gpu_info) return describe_devices();
  if (line.explain != Format::None) return explain(line);
  if (line.mode == Mode::None && !line.is_query()) {
    print_message(stderr, "Error: No class, jar, module or source file to run.\n\n{}", help_text());
    return EXIT_FAILURE;
  }
  if (line.mode == Mode::Jar && access(line.target.c_str(), R_OK) != 0) {
    return fail(fmt::format("Unable to access jarfile {}: {}", line.target, std::strerror(errno)));
  }
  return run_java_on_new_thread(line);
}

}  // namespace
}  // namespace craton::cli

int main(int argc, char** argv) {
  using namespace craton::cli;
  hold_closed_standard_streams();
  try {
    const craton::Result<CommandLine> line = parse_command_line({argv + std::min(argc, 1), argv + argc});
    return line ? run(*line) : fail(line.error().message);
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}
