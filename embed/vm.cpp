// cratonvm::Vm.

#include <fmt/format.h>

#include "embed/host_call.hpp"
#include "embed/startup.hpp"
#include "embed/values.hpp"
#include "embed/wildcards.hpp"
#include "offload-cache/explain/explain.hpp"
#include "offload-cache/gpu/devices.hpp"
#include "offload-cache/offload_cache.hpp"
#include "support/log.hpp"
#include "support/output.hpp"
#include "vm/jni/entry.hpp"
#include "vm/lifecycle/java_vm.hpp"
#include "vm/loader/loader.hpp"

namespace cratonvm {
namespace {

namespace embed = craton::embed;
namespace vm = craton::vm;

static_assert(static_cast<int>(LogLevel::Error) == static_cast<int>(craton::LogLevel::Error));

template <typename T>
T value_or_throw(craton::Result<T> result) {
  if (!result) throw Error(result.error().message);
  return *std::move(result);
}

std::vector<std::string> spell_out(const Options& options) {
  std::vector<std::string> spelt;
  if (!options.class_path.empty()) spelt.push_back(fmt::format("--class-path={}", fmt::join(options.class_path, ":")));
  for (const auto& [name, value] : options.properties) spelt.push_back(fmt::format("-D{}={}", name, value));
  if (!options.java_home.empty()) spelt.push_back("--java-home=" + options.java_home);
  if (options.max_heap != 0) spelt.push_back(fmt::format("-Xmx{}", options.max_heap));
  if (options.gpu) spelt.emplace_back("--gpu");
  if (options.gpu_min_work) spelt.push_back(fmt::format("--gpu-min-work={}", *options.gpu_min_work));
  for (const std::string& pattern : options.gpu_exclude) spelt.push_back("--gpu-exclude=" + pattern);
  for (const auto& [pattern, hint] : options.gpu_hints) spelt.push_back(fmt::format("--gpu-hint={}={}", pattern, hint));
  spelt.insert(spelt.end(), options.arguments.begin(), options.arguments.end());
  return spelt;
}

embed::Settings settings_for(const Options& options) {
  const auto tell = [&](std::string_view line) {
    if (options.log) return options.log(LogLevel::Info, "cratonvm", line);
    craton::print_message(stderr, "{}\n", line);
  };
  embed::Settings settings = value_or_throw(embed::parse_settings(spell_out(options), {.tell = tell}));
  settings.log_levels = options.log_levels;
  if (!options.allow_signals) settings.vm.handle_signals = false;
  settings.vm.on_exit = [on_exit = options.on_exit](int status) {
    if (on_exit) on_exit(status);
    embed::close_to_host();  // exit() may go on to destroy a static Vm.
  };
  return settings;
}

craton::LogSink sink_for(const Options& options) {
  if (!options.log) return {};
  return [log = options.log](craton::LogLevel level, std::string_view logger, std::string_view message) {
    log(static_cast<LogLevel>(level), logger, message);
  };
}

OffloadDecision publish(const craton::offload::Decision& decision) {
  return {.class_name = decision.class_name,
          .method = decision.name,
          .descriptor = decision.descriptor,
          .eligible = !decision.reason,
          .reason = decision.reason.value_or(""),
          .explanation = decision.detail,
          .gpu_launches = decision.counters.gpu_launches,
          .cpu_parallel_runs = decision.counters.cpu_parallel_runs,
          .deopts = decision.counters.deopts,
          .compiles = decision.counters.compiles};
}

}  // namespace

Vm::Vm(const Options& options) {
  const craton::JavaFloatingPointScope floating_point;
  if (embed::has_started()) throw Error(embed::kAlreadyStarted);
  embed::Settings settings = settings_for(options);
  craton::set_log_sink(sink_for(options));
  try {
    embed::open_to_host(*value_or_throw(embed::start(std::move(settings))));
  } catch (...) {
    craton::set_log_sink({});
    throw;
  }
  if (!options.allow_exit) embed::trap_exits(options.on_exit);
}

Vm::~Vm() {
  if (embed::is_running()) {
    // As under `java`, "main" ends first: other threads may be waiting for that.
    vm::jni::java_vm()->DetachCurrentThread();
    vm::jni::java_vm()->DestroyJavaVM();
  }
  embed::close_to_host();
  craton::set_log_sink({});
}

Class Vm::find_class(std::string_view name) const {
  return Class(embed::enter([&](vm::Thread& thread) {
    const std::string internal = craton::classfile::internal_name(embed::to_modified_utf8(name));
    return detail::Access::handle_of(vm::find_class(thread, vm::Loader::system(), internal).mirror);
  }));
}

OffloadReport Vm::offload_report() const {
  const craton::JavaFloatingPointScope floating_point;
  const craton::offload::Report report = embed::offload_report();
  OffloadReport published{report.device, report.bytes_to_device, report.bytes_to_host, {}};
  for (const auto& decision : report.methods) published.decisions.push_back(publish(decision));
  return published;
}

std::string describe_devices() {
  const craton::JavaFloatingPointScope floating_point;
  return value_or_throw(craton::offload::describe_devices());
}

Explanation explain(const std::string& path, const Options& options) {
  const craton::JavaFloatingPointScope floating_point;
  const embed::Settings settings = settings_for(options);
  const std::string& class_path = *settings.property("java.class.path");
  const craton::offload::Explanation explanation =
      value_or_throw(craton::offload::explain({.subject = path.empty() ? class_path : embed::expand_wildcards(path),
                                               .libraries = class_path,
                                               .java_home = settings.vm.java_home,
                                               .directives = settings.offload.directives}));
  return {to_text(explanation), to_json(explanation), explanation.rejected_kernels(), explanation.unreadable.size()};
}

}  // namespace cratonvm
