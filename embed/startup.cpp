#include "embed/startup.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "offload-cache/api/manual/natives.hpp"
#include "offload-cache/gpu/devices.hpp"
#include "offload-cache/offload_cache.hpp"
#include "support/log.hpp"
#include "vm/boot/boot.hpp"
#include "vm/heap/row_slab.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::embed {
namespace {

constexpr Logger kLog{"cratonvm"};

constinit const vm::KnownMethod kAppLoader{"jdk/internal/loader/ClassLoaders", "appClassLoader"};
constinit const vm::KnownMethod kAppendToClassPath{"jdk/internal/loader/BuiltinClassLoader", "appendClassPath"};

std::atomic<bool> started = false;
// Never destroyed: daemon threads may be inside them until the process ends.
offload::OffloadCache* cache = nullptr;
jit::Compiler* compiler = nullptr;

// The folder above that of the library which holds `symbol`: the root of its installation.
std::string installation_of(const void* symbol) {
  Dl_info library;
  if (symbol == nullptr || dladdr(symbol, &library) == 0) return "";
  const std::unique_ptr<char, void (*)(void*)> resolved(realpath(library.dli_fname, nullptr), std::free);
  const std::string path = resolved ? resolved.get() : library.dli_fname;
  return path.substr(0, path.rfind('/', path.rfind('/') - 1));
}

Result<void> set_log_levels(const std::string& chosen) {
  if (!chosen.empty()) return configure_logging(chosen);
  for (const char* variable : {"CRATONVM_LOG", "RUST_LOG"}) {
    const char* levels = std::getenv(variable);
    if (levels == nullptr) continue;
    const Result<void> configured = configure_logging(levels);
    if (!configured) kLog.log(LogLevel::Warn, "ignoring {}: {}", variable, configured.error().message);
    break;
  }
  return {};
}

void leave_all_to_interpreter(Settings& settings) {
  if (settings.offload.gpu)
    kLog.log(LogLevel::Warn, "with a debugger every method is interpreted, and no loop is offloaded");
  settings.offload.gpu = false;
  settings.jit.interpret_only = true;
}

// The explicit APIs need no option, so there is always a cache. It does nothing until it is asked to.
Result<void> wire_offload(Settings& settings) {
  cache = nullptr;
  offload::configure_devices(settings.offload);
  offload::register_manual_natives();
  settings.vm.smallest_protected_array = settings.offload.smallest_resident_array;
  // Slabs serve only to keep rows on a device, which a rehearsal never does.
  const bool keeps_rows = settings.offload.gpu && !settings.offload.verify && cuda::Driver::is_installed();
  vm::set_smallest_slab(keeps_rows ? settings.offload.smallest_resident_array : 0);
  settings.offload.use_cores = !settings.jit.interpret_only;
  Result<std::unique_ptr<offload::OffloadCache>> created = offload::create_offload_cache(settings.offload);
  if (!created) return created.error();
  settings.vm.offload = cache = created->release();
  return {};
}

// The compiler behind `Main.java` takes its class path from the property, not from the class loader.
void offer_to_source_launcher(Settings& settings, const std::string& jar) {
  const std::string* command = settings.property("sun.java.command");
  if (command == nullptr || !command->starts_with("jdk.compiler/com.sun.tools.javac.launcher.")) return;
  const std::string& class_path = *settings.property("java.class.path");
  settings.vm.properties.emplace_back("java.class.path", (class_path.empty() ? "." : class_path) + ":" + jar);
}

// Programs read java.class.path to find their own files, so the jar goes to the loader alone.
Result<void> append_to_class_path(vm::Thread& thread, const std::string& jar) {
  try {
    kAppendToClassPath.call(thread, kAppLoader.call<vm::Object*>(thread), vm::new_string(thread, jar));
    return {};
  } catch (const vm::JavaThrow&) {
    return Error{vm::describe_throwable(vm::take_exception(thread))};
  } catch (const std::exception& error) {
    return Error{error.what()};
  }
}

}  // namespace

Result<vm::Thread*> start(Settings settings) {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  if (started) return Error{kAlreadyStarted};
  CRATON_TRY(set_log_levels(settings.log_levels));
  if (!settings.unheeded.empty()) {
    kLog.log(LogLevel::Warn, "ignoring options that this VM does not support: {}", fmt::join(settings.unheeded, " "));
  }
  configure_machine(settings.machine);

  // The JDK's launcher does not say which JDK it belongs to.
  if (settings.vm.java_home.empty()) settings.vm.java_home = installation_of(dlsym(RTLD_DEFAULT, "JLI_Launch"));
  const std::string api_jar = installation_of(&started) + "/share/java/craton-gpu-annotations.jar";
  offer_to_source_launcher(settings, api_jar);
  if (settings.vm.is_debuggable) leave_all_to_interpreter(settings);
  CRATON_TRY(wire_offload(settings));
  settings.vm.compiler = compiler = jit::create_compiler(settings.jit).release();

  Result<vm::Thread*> thread = vm::start_vm(std::move(settings.vm));
  if (!thread) return thread;
  const Result<void> appended = append_to_class_path(**thread, api_jar);
  vm::leave_java(**thread);
  if (!appended) kLog.log(LogLevel::Warn, "cannot use {}: {}", api_jar, appended.error().message);
  if (compiler != nullptr) compiler->start();
  started = true;
  return thread;
}

bool has_started() { return started; }

offload::Report offload_report() { return cache != nullptr ? cache->report() : offload::Report(); }

}  // namespace craton::embed
