#include "embed/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "embed/hotspot_flags.hpp"
#include "embed/option_values.hpp"
#include "embed/wildcards.hpp"
#include "support/words.hpp"

namespace craton::embed {
namespace {

constexpr size_t kMinStack = size_t{136} << 10;
constexpr size_t kMaxStack = size_t{1} << 30;

using Text = std::string_view;

// Only options may set these, which the class library takes for the VM's word.
bool is_reserved_property(Text name) {
  constexpr const char* kReserved[] = {"jdk.boot.class.path.append",
                                       "sun.nio.MaxDirectMemorySize",
                                       "jdk.module.path",
                                       "jdk.module.upgrade.path",
                                       "jdk.module.limitmods",
                                       "jdk.module.addmods",
                                       "jdk.module.addopens",
                                       "jdk.module.addexports",
                                       "jdk.module.addreads",
                                       "jdk.module.patch",
                                       "jdk.module.enable.native.access",
                                       "jdk.module.illegal.native.access"};
  return std::ranges::any_of(kReserved, [&](Text reserved) {
    return name.starts_with(reserved) && (name.size() == reserved.size() || name[reserved.size()] == '.');
  });
}

// The settings so far. Each method applies one option, given its value.
class Builder {
 public:
  Settings settings;

  Result<void> ignore(Text /*value*/) { return {}; }
  Result<void> refuse_options_file(Text /*value*/) { return Error{"name the file as @file instead"}; }

  template <auto Field, bool Value = true>
  Result<void> flag(Text /*value*/) {
    field(Field) = Value;
    return {};
  }

  template <auto Field>
  Result<void> path(Text value) {
    if (value.empty()) return Error{"expected a path"};
    field(Field) = value;
    return {};
  }

  void set_property(Text name, Text value) { settings.vm.properties.emplace_back(name, value); }

  Result<void> define(Text definition) {
    const size_t equals = std::min(definition.find('='), definition.size());
    const Text name = definition.substr(0, equals);
    if (is_reserved_property(name)) {
      settings.unheeded.push_back(fmt::format("-D{}", name));
    } else {
      set_property(name, definition.substr(std::min(equals + 1, definition.size())));
    }
    return {};
  }

  Result<void> hotspot_flag(Text flag) {
    const Result<bool> is_known = apply_hotspot_flag(flag, settings);
    if (!is_known) return is_known.error();
    if (!*is_known) settings.unheeded.push_back(fmt::format("-XX:{}", flag));
    return {};
  }

  Result<void> class_path(Text value) {
    set_property("java.class.path", expand_wildcards(value));
    return {};
  }

  Result<void> append_to_boot_path(Text value) {
    std::string& path = settings.vm.boot_class_path_append;
    path.append(path.empty() ? "" : ":").append(value);
    return {};
  }

  // A property that ends in a dot is numbered, since its option may be repeated.
  Result<void> module_option(Text property, Text value) {
    set_property(property.ends_with('.') ? fmt::format("{}{}", property, counts_[property]++) : property, value);
    return {};
  }

  Result<void> java_agent(Text value) {
    if (value.empty()) return Error{"expected the path of a jar"};
    settings.vm.agents.push_back({"instrument", false, std::string(value)});
    return module_option("jdk.module.addmods.", "java.instrument");
  }

  // As NAME=OPTIONS, or as NAME:OPTIONS after -Xrun.
  template <bool kIsPath, char kSeparator = '='>
  Result<void> native_agent(Text value) {
    const size_t end = value.find(kSeparator);
    const Text name = value.substr(0, end);
    if (name.empty()) return Error{"expected the name of a library"};
    vm::AgentLibrary& agent = settings.vm.agents.emplace_back(std::string(name), kIsPath);
    if (end != Text::npos) agent.options = value.substr(end + 1);
    settings.vm.is_debuggable |= kIsPath ? name.ends_with("libjdwp.so") : name == "jdwp";
    return name == "instrument" ? module_option("jdk.module.addmods.", "java.instrument") : Result<void>();
  }

  Result<void> max_heap(Text value) {
    CRATON_TRY(read_size(value, settings.vm.max_heap));
    if (settings.vm.max_heap == 0) return Error{"the heap cannot be empty"};
    return {};
  }

  Result<void> initial_heap(Text value) { return read_size(value, settings.vm.initial_heap); }

  template <size_t Unit>
  Result<void> stack_size(Text value) {
    size_t size = 0;
    CRATON_TRY(read_size(value, size, Unit));
    if (size != 0 && (size < kMinStack || size > kMaxStack)) return Error{"the stack size must be from 136k to 1g"};
    settings.vm.stack_size = size != 0 ? size : vm::Options().stack_size;
    return {};
  }

  Result<void> max_direct_memory(Text value) {
    size_t size = 0;
    CRATON_TRY(read_size(value, size));
    set_property("sun.nio.MaxDirectMemorySize", std::to_string(size));
    return {};
  }

  template <bool Enabled>
  Result<void> assertions(Text scope) {
    const bool is_package = scope.ends_with("...");
    if (scope.empty()) {
      settings.vm.user_assertions = Enabled;
    } else {
      settings.vm.assertion_rules.push_back(
          {std::string(scope.substr(0, scope.size() - (is_package ? 3 : 0))), is_package, Enabled});
    }
    return {};
  }

  Result<void> admit(Text value) {
    if (value != "strict" && value != "auto") return Error{"expected strict or auto"};
    settings.offload.directives.admit = value == "auto" ? analyzer::Admit::Auto : analyzer::Admit::Strict;
    return {};
  }

  Result<void> exclude(Text pattern) { return settings.offload.directives.add_exclusion(pattern); }
  Result<void> dump_ir(Text pattern) {
    if (pattern.empty()) return Error{"expected a pattern such as 'Main.saxpy'"};
    settings.jit.printed_methods = pattern;
    return {};
  }
  Result<void> jit_tier(Text value) {
    if (value != "fast" && value != "llvm" && value != "both") return Error{"expected fast, llvm or both"};
    settings.jit.tiers = value == "both" ? jit::Tiers::Both : value == "fast" ? jit::Tiers::Fast : jit::Tiers::Llvm;
    return {};
  }
  Result<void> hint(Text value) { return settings.offload.directives.add_hint(value); }

  Result<void> rates(Text value) {
    const Result<offload::Rates> rates = offload::parse_rates(value);
    if (!rates) return rates.error();
    settings.offload.rates = *rates;
    return {};
  }

  Result<void> resident_min(Text value) {
    size_t& bytes = settings.offload.smallest_resident_array = 0;
    if (value == "off") return {};
    if (const Result<void> read = read_size(value, bytes); !read) return Error{read.error().message + ", or off"};
    bytes = std::max<size_t>(bytes, 1);
    return {};
  }

  Result<void> device(Text value) {
    settings.offload.device = offload::kUnassignedDevice;
    if (value == "assigned") return {};
    const Result<void> read = read_number(value, settings.offload.device);
    return read ? read : Error{read.error().message + ", or assigned"};
  }

  Result<void> min_work(Text value) { return read_number(value, settings.offload.min_work.emplace()); }
  Result<void> cpu_threads(Text value) { return read_number(value, settings.offload.cpu_threads, 1); }
  Result<void> use_avx(Text value) { return read_number(value, settings.offload.use_avx); }

 private:
  template <typename T>
  T& field(T vm::Options::* member) {
    return settings.vm.*member;
  }
  template <typename T>
  T& field(T offload::Options::* member) {
    return settings.offload.*member;
  }
  template <typename T>
  T& field(T jit::Options::* member) {
    return settings.jit.*member;
  }

  std::map<Text, int> counts_;
};

enum class Form : uint8_t {
  Flag,    // The name alone.
  Joined,  // The value follows the name directly.
  Scoped,  // The name alone, or with a colon and a value.
  Long,    // See parse_settings.
};

struct Option {
  Text name;
  Form form;
  Result<void> (Builder::*apply)(Text value);
  Text module_property = {};  // Instead of `apply`.
};

using enum Form;
using B = Builder;
using Jit = jit::Options;
using Offload = offload::Options;
using Vm = vm::Options;

// The first match counts.
constexpr Option kOptions[] = {
    {"-D", Joined, &B::define},
    {"--class-path", Long, &B::class_path},
    {"-classpath", Long, &B::class_path},
    {"-cp", Long, &B::class_path},
    {"--java-home", Long, &B::path<&Vm::java_home>},
    {"-Xbootclasspath/a:", Joined, &B::append_to_boot_path},

    {"--gpu", Flag, &B::flag<&Offload::gpu>},
    {"--print-gpu-decisions", Flag, &B::flag<&Offload::print_decisions>},
    {"--gpu-verify", Flag, &B::flag<&Offload::verify>},
    {"--gpu-admit", Long, &B::admit},
    {"--gpu-exclude", Long, &B::exclude},
    {"--gpu-hint", Long, &B::hint},
    {"--gpu-min-work", Long, &B::min_work},
    {"--gpu-rates", Long, &B::rates},
    {"--gpu-resident-min", Long, &B::resident_min},
    {"--gpu-stats", Flag, &B::flag<&Offload::shows_statistics>},
    {"--gpu-trace", Long, &B::path<&Offload::trace_file>},
    {"--gpu-device", Long, &B::device},
    {"--gpu-dump-ptx", Long, &B::path<&Offload::ptx_folder>},
    {"--gpu-report", Long, &B::path<&Offload::report_file>},
    {"--cpu-threads", Long, &B::cpu_threads},
    {"-XX:UseAVX=", Joined, &B::use_avx},

    {"-Xmx", Joined, &B::max_heap},
    {"-Xms", Joined, &B::initial_heap},
    {"-mx", Joined, &B::max_heap},
    {"-ms", Joined, &B::initial_heap},
    {"-Xss", Joined, &B::stack_size<1>},
    {"-XX:MaxHeapSize=", Joined, &B::max_heap},
    {"-XX:InitialHeapSize=", Joined, &B::initial_heap},
    {"-XX:ThreadStackSize=", Joined, &B::stack_size<1024>},
    {"-XX:MaxDirectMemorySize=", Joined, &B::max_direct_memory},

    {"-ea", Scoped, &B::assertions<true>},
    {"-enableassertions", Scoped, &B::assertions<true>},
    {"-da", Scoped, &B::assertions<false>},
    {"-disableassertions", Scoped, &B::assertions<false>},
    {"-esa", Flag, &B::flag<&Vm::system_assertions>},
    {"-enablesystemassertions", Flag, &B::flag<&Vm::system_assertions>},
    {"-dsa", Flag, &B::flag<&Vm::system_assertions, false>},
    {"-disablesystemassertions", Flag, &B::flag<&Vm::system_assertions, false>},

    {"--module-path", Long, nullptr, "jdk.module.path"},
    {"-p", Long, nullptr, "jdk.module.path"},
    {"--upgrade-module-path", Long, nullptr, "jdk.module.upgrade.path"},
    {"--limit-modules", Long, nullptr, "jdk.module.limitmods"},
    {"--add-modules", Long, nullptr, "jdk.module.addmods."},
    {"--add-opens", Long, nullptr, "jdk.module.addopens."},
    {"--add-exports", Long, nullptr, "jdk.module.addexports."},
    {"--add-reads", Long, nullptr, "jdk.module.addreads."},
    {"--patch-module", Long, nullptr, "jdk.module.patch."},
    {"--enable-native-access", Long, nullptr, "jdk.module.enable.native.access."},
    {"--illegal-native-access", Long, nullptr, "jdk.module.illegal.native.access"},
    {"--sun-misc-unsafe-memory-access", Long, nullptr, "sun.misc.unsafe.memory.access"},

    {"--enable-preview", Flag, &B::flag<&Vm::enable_preview>},
    {"--finalization=enabled", Flag, &B::flag<&Vm::finalization>},
    {"--finalization=disabled", Flag, &B::flag<&Vm::finalization, false>},
    {"-verbose", Flag, &B::flag<&Vm::verbose_class>},
    {"-verbose:class", Flag, &B::flag<&Vm::verbose_class>},
    {"-verbose:gc", Flag, &B::flag<&Vm::verbose_gc>},
    {"-verbosegc", Flag, &B::flag<&Vm::verbose_gc>},
    {"-noverify", Flag, &B::flag<&Vm::verify, false>},
    {"-Xverify:none", Flag, &B::flag<&Vm::verify, false>},
    {"-Xverify", Scoped, &B::flag<&Vm::verify>},
    {"-Xrs", Flag, &B::flag<&Vm::handle_signals, false>},
    {"-XX:+ReduceSignalUsage", Flag, &B::flag<&Vm::handle_signals, false>},
    {"-XX:-ReduceSignalUsage", Flag, &B::flag<&Vm::handle_signals>},

    {"-javaagent:", Joined, &B::java_agent},
    {"-agentlib:", Joined, &B::native_agent<false>},
    {"-agentpath:", Joined, &B::native_agent<true>},
    {"-Xrun", Joined, &B::native_agent<false, ':'>},
    {"-XX:VMOptionsFile=", Joined, &B::refuse_options_file},

    {"-Xint", Flag, &B::flag<&Jit::interpret_only>},
    {"-Xmixed", Flag, &B::flag<&Jit::interpret_only, false>},
    {"-Xcomp", Flag, &B::flag<&Jit::eager>},
    {"-Xbatch", Flag, &B::flag<&Jit::waits>},
    {"--jit-tier", Long, &B::jit_tier},
    {"--jit-stress-deopt", Flag, &B::flag<&Jit::stress_exits>},
    {"--jit-perf-map", Flag, &B::flag<&Jit::perf_map>},
    {"--dump-ir", Long, &B::dump_ir},
    {"-verbose:jit", Flag, &B::flag<&Jit::verbose>},

    {"-XX:", Joined, &B::hotspot_flag},

    // These tune or watch HotSpot, and mean nothing to a program.
    {"-Xmn", Joined, &B::ignore},
    {"-Xlog", Joined, &B::ignore},
    {"-Xshare", Scoped, &B::ignore},
    {"-Xcheck:jni", Flag, &B::ignore},
    {"-Xdebug", Flag, &B::ignore},
    {"-Xfuture", Flag, &B::ignore},
    {"-Xnoagent", Flag, &B::ignore},
    {"-Xnoclassgc", Flag, &B::ignore},
    {"-server", Flag, &B::ignore},
    {"-client", Flag, &B::ignore},
    {"-verbose:jni", Flag, &B::ignore},
    {"-verbose:module", Flag, &B::ignore},
    {"--illegal-access=", Joined, &B::ignore},
};

bool matches(const Option& option, Text text) {
  if (!text.starts_with(option.name)) return false;
  if (option.form == Joined || text.size() == option.name.size()) return true;
  const char next = text[option.name.size()];
  return (option.form == Scoped && next == ':') || (option.form == Long && (next == '=' || next == ' '));
}

// RuntimeMXBean lists the VM's options, and not what a launcher says of the program.
bool is_listed(const Option& option, Text text) {
  return option.apply != &B::class_path && !text.starts_with("-Djava.class.path") &&
         !text.starts_with("-Dsun.java.command") && !text.starts_with("-Dsun.java.launcher");
}

Result<void> apply_all(Builder& builder, std::span<const std::string> options, bool ignore_unrecognized) {
  for (size_t i = 0; i < options.size(); ++i) {
    std::string text = options[i];
    const Option* option = std::ranges::find_if(kOptions, [&](const Option& known) { return matches(known, text); });
    if (option == std::end(kOptions)) {
      if (ignore_unrecognized && (text.starts_with("-X") || text.starts_with('_'))) continue;
      return Error{"Unrecognized option: " + text};
    }
    if (option->form == Long && text == option->name) {
      if (++i == options.size()) return Error{text + " requires a value"};
      text.append("=").append(options[i]);
    }
    const Text value = Text(text).substr(std::min(option->name.size() + (option->form != Joined), text.size()));
    const Result<void> applied = option->apply != nullptr ? (builder.*option->apply)(value)
                                                          : builder.module_option(option->module_property, value);
    if (!applied) return Error{fmt::format("Invalid option {}: {}", text, applied.error().message)};
    if (is_listed(*option, text)) builder.settings.vm.arguments.push_back(std::move(text));
  }
  return {};
}

Result<void> apply_variable(Builder& builder, const char* variable, const ParseRules& rules) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == 0) return {};
  rules.tell(fmt::format("Picked up {}: {}", variable, value));
  const auto words = split_words(value);
  if (!words) return Error{fmt::format("Unmatched quote in {}", variable)};
  return apply_all(builder, *words, false);
}

}  // namespace

const std::string* Settings::property(std::string_view name) const {
  const auto found = std::find_if(vm.properties.rbegin(), vm.properties.rend(),
                                  [&](const auto& property) { return property.first == name; });
  return found != vm.properties.rend() ? &found->second : nullptr;
}

Result<Settings> parse_settings(std::span<const std::string> options, const ParseRules& rules) {
  Builder builder;
  const char* class_path = std::getenv("CLASSPATH");
  CRATON_TRY(builder.class_path(class_path != nullptr ? class_path : ""));
  CRATON_TRY(apply_variable(builder, "JAVA_TOOL_OPTIONS", rules));
  CRATON_TRY(apply_all(builder, options, rules.ignore_unrecognized));
  CRATON_TRY(apply_variable(builder, "_JAVA_OPTIONS", rules));

  Settings& settings = builder.settings;
  if (settings.ignores_unknown_flags || rules.ignore_unrecognized) {
    std::erase_if(settings.unheeded, [](Text option) { return option.starts_with("-XX:"); });
  }
  const std::string* immediate = settings.property("com.amd.sumatra.offload.immediate");
  if (immediate != nullptr && *immediate == "true") settings.offload.gpu = settings.offload.immediate_streams = true;
  if (settings.offload.verify) settings.offload.gpu = true;
  return std::move(settings);
}

}  // namespace craton::embed
