#include "embed/hotspot_flags.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "embed/option_values.hpp"

namespace craton::embed {
namespace {

using Text = std::string_view;

// These size or steer HotSpot's collectors, compilers and data, and a program gets the same results without them.
// clang-format off
constexpr const char* kTuningFlags[] = {
    // Collectors
    "Use*GC", "G1*", "Z*", "Shenandoah*", "CMS*", "UseCMS*", "*GCThreads", "MaxGCPauseMillis", "GCPauseIntervalMillis",
    "GCTime*", "GCHeapFreeLimit", "UseGCOverheadLimit", "InitiatingHeapOccupancyPercent", "ParallelRefProc*",
    "ExplicitGCInvokesConcurrent*", "ScavengeBeforeFullGC", "*AdaptiveSize*", "*StringDeduplication*",
    "SoftRefLRUPolicyMSPerMB", "ClassUnloading*", "UseCondCardMark",
    // The heap's layout
    "NewSize", "MaxNewSize", "OldSize", "NewRatio", "*SurvivorRatio", "*TenuringThreshold", "PretenureSizeThreshold",
    "M??HeapFreeRatio", "MinHeapSize", "SoftMaxHeapSize", "ShrinkHeapInSteps", "*TLAB*", "AlwaysPreTouch*", "UseNUMA*",
    "*LargePage*", "UseTransparentHugePages", "UseCompressed*", "UseCompactObjectHeaders", "ObjectAlignmentInBytes",
    // Memory outside the heap
    "*Metaspace*", "*PermSize", "CompressedClassSpaceSize", "*CodeCache*", "*CodeHeapSize", "StringTableSize",
    "CompilerThreadStackSize", "VMThreadStackSize", "TrimNativeHeapInterval",
    // Compilers
    "Tier*", "CICompilerCount*", "Compile*Threshold*", "BackgroundCompilation", "*Inline*", "*Intrinsic*",
    "DoEscapeAnalysis", "Eliminate*", "OptimizeStringConcat", "UseSuperWord", "LoopUnroll*", "UseCountedLoopSafepoints",
    "DontCompileHugeMethods", "AggressiveOpts", "UseFastAccessorMethods", "OmitStackTraceInFastThrow", "*BiasedLocking*",
    // Class data sharing, and services that are absent here in any case
    "SharedArchiveFile", "UseSharedSpaces", "AutoCreateSharedArchive", "UseThreadPriorities", "ErrorFile",
    "HeapDumpPath", "Unlock*VMOptions",
};
// clang-format on

bool is_tuning_flag(const std::string& name) {
  return std::ranges::any_of(kTuningFlags, [&](const char* glob) { return fnmatch(glob, name.c_str(), 0) == 0; });
}

bool* switch_named(Text name, Settings& settings) {
  if (name == "EnableDynamicAgentLoading") return &settings.vm.allows_dynamic_agents.emplace();
  const std::pair<Text, bool*> switches[] = {
      {"UseContainerSupport", &settings.machine.use_container_support},
      {"ExitOnOutOfMemoryError", &settings.vm.out_of_memory.exit},
      {"CrashOnOutOfMemoryError", &settings.vm.out_of_memory.crash},
      {"DisableExplicitGC", &settings.vm.disable_explicit_gc},
      {"VerifyAfterGC", &settings.vm.verify_heap},
      {"ShowCodeDetailsInExceptionMessages", &settings.vm.explains_null_pointers},
      {"UsePerfData", &settings.vm.uses_counters},
      {"PerfDisableSharedMem", &settings.vm.hides_counters},
      {"DisableAttachMechanism", &settings.vm.disable_attach},
      {"IgnoreUnrecognizedVMOptions", &settings.ignores_unknown_flags},
  };
  const auto* found = std::ranges::find(switches, name, &std::pair<Text, bool*>::first);
  return found != std::end(switches) ? found->second : nullptr;
}

double* share_named(Text name, vm::RamShares& shares) {
  if (name.starts_with("MaxRAM")) return &shares.max_percent;
  return name.starts_with("MinRAM") ? &shares.min_percent : &shares.initial_percent;
}

Result<void> read_percentage(Text text, double& percent) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), percent);
  if (error == std::errc() && end == text.end() && percent >= 0 && percent <= 100) return {};
  return Error{"expected a number from 0 to 100"};
}

Result<bool> apply_value(Text name, Text value, Settings& settings) {
  vm::RamShares& shares = settings.vm.ram_shares;
  if (name == "MaxRAMPercentage" || name == "MinRAMPercentage" || name == "InitialRAMPercentage") {
    CRATON_TRY(read_percentage(value, *share_named(name, shares)));
  } else if (name == "MaxRAMFraction" || name == "MinRAMFraction" || name == "InitialRAMFraction") {
    int divisor = 0;
    CRATON_TRY(read_number(value, divisor, 1));
    *share_named(name, shares) = 100.0 / divisor;
  } else if (name == "MaxRAM") {
    CRATON_TRY(read_size(value, shares.ram));
  } else if (name == "ActiveProcessorCount") {
    CRATON_TRY(read_number(value, settings.machine.processors, -1));
  } else if (name == "ParallelGCThreads") {
    CRATON_TRY(read_number(value, settings.vm.marking_threads, 0));
  } else if (name == "OnOutOfMemoryError") {
    std::string& commands = settings.vm.out_of_memory.commands;
    commands.append(commands.empty() ? "" : "\n").append(value);
  } else {
    return is_tuning_flag(std::string(name));
  }
  return true;
}

}  // namespace

Result<bool> apply_hotspot_flag(Text flag, Settings& settings) {
  if (flag.starts_with('+') || flag.starts_with('-')) {
    const Text name = flag.substr(1);
    bool* const value = switch_named(name, settings);
    if (value != nullptr) *value = flag[0] == '+';
    // Turning off what is not here asks for what the program gets anyway.
    const bool is_absent = flag[0] == '-' && (name.starts_with("Print") || name.starts_with("HeapDump"));
    return value != nullptr || is_absent || is_tuning_flag(std::string(name));
  }
  const size_t equals = flag.find('=');
  if (equals == Text::npos) return Error{"expected -XX:+Name, -XX:-Name or -XX:Name=value"};
  return apply_value(flag.substr(0, equals), flag.substr(equals + 1), settings);
}

}  // namespace craton::embed
