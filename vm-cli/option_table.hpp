#pragma once

#include <string_view>
#include <utility>

// The launcher's options. The parser, --help, the manual page and the shells' completions are all made from these.
namespace craton::cli {

// The headings of --help, which leaves out the options that have none.
inline constexpr char kGeneral[] = "Options";
inline constexpr char kOffload[] = "Offload";
inline constexpr char kUnlisted[] = "";

struct Option {
  const char* name;
  // Null for a flag. Shells complete DIR as a folder, FILE and PATH as a file, and lower-case words as themselves.
  const char* value;
  const char* group;
  const char* help;
};

// The library checks these. The launcher must know whether the next argument is a value.
inline constexpr Option kVmOptions[] = {
    {"--class-path", "PATH", kGeneral, "Folders, jars and folder/*, joined by colons; also -cp"},
    {"--java-home", "DIR", kGeneral, "The JDK to use; default JAVA_HOME, else the java on PATH"},
    {"--gpu", nullptr, kOffload, "Run admitted loops on the GPU, or else on all CPU cores"},
    {"--print-gpu-decisions", nullptr, kOffload, "Print each method's verdict, with the cause and the fix"},
    {"--gpu-verify", nullptr, kOffload, "As --gpu, but repeat each kernel's work in place, and report differences"},
    {"--gpu-admit", "strict|auto", kOffload, "The rules for every method; default auto, or what a @GpuKernel names"},
    {"--gpu-exclude", "PATTERN", kOffload, "Never offload the methods that match, as in 'com.example.Solver.*'"},
    {"--gpu-hint", "PATTERN=HINT", kOffload, "Give the methods that match one more AdmissionHint"},
    {"--gpu-min-work", "N", kOffload, "Offload every admitted nest of N iterations or more"},
    {"--gpu-rates", "NAME=N,...", kOffload, "Give the cost model its rates, in place of measuring them"},
    {"--gpu-resident-min", "SIZE|off", kOffload, "Keep arrays of this size on the device between calls; default 1m"},
    {"--gpu-device", "N|assigned", kOffload, "The device to use; default 0"},
    {"--gpu-dump-ptx", "DIR", kOffload, "Write each kernel's PTX into DIR"},
    {"--gpu-report", "FILE", kOffload, "Write verdicts and counters as JSON at exit"},
    {"--gpu-stats", nullptr, kOffload, "Print each kernel's calls, time, bytes and fallbacks at exit"},
    {"--gpu-trace", "FILE", kOffload, "Write a timeline that Perfetto opens"},
    {"--cpu-threads", "N", kOffload, "Threads for admitted loops that stay on the CPU; default availableProcessors()"},
    {"--jit-tier", "fast|llvm|both", kGeneral, "Compile methods with one tier alone; default both"},
    {"--dump-ir", "PATTERN", kGeneral, "Print the IR of the methods that match, after each step of the compilers"},
    {"--module-path", "PATH", kUnlisted, "Folders of modules, joined by colons"},
    {"--upgrade-module-path", "PATH", kUnlisted, "Folders of modules that replace the JDK's upgradeable ones"},
    {"--add-modules", "MODULES", kUnlisted, "Resolve these modules too"},
    {"--limit-modules", "MODULES", kUnlisted, "Observe only these modules and those that they require"},
    {"--add-opens", "MODULE/PACKAGE=TARGET", kUnlisted, "Open a package to reflection"},
    {"--add-exports", "MODULE/PACKAGE=TARGET", kUnlisted, "Export a package"},
    {"--add-reads", "MODULE=TARGET", kUnlisted, "Let a module read another"},
    {"--patch-module", "MODULE=PATH", kUnlisted, "Add or replace classes in a module"},
    {"--enable-native-access", "MODULES", kUnlisted, "Let these modules call restricted methods"},
    {"--illegal-native-access", "allow|warn|deny", kUnlisted, "What JDK 25 does when another module calls one"},
    {"--sun-misc-unsafe-memory-access", "allow|warn|debug|deny", kUnlisted, "What JDK 25 does when Unsafe is used"},
};

// The launcher acts on these itself.
inline constexpr Option kLauncherOptions[] = {
    {"--gpu-info", nullptr, kOffload, "Describe the devices and exit"},
    {"--gpu-explain", nullptr, kOffload,
     "List each loop and stream of a jar or folder with its verdict, and exit; =json for JSON"},
    {"--help", nullptr, kGeneral, "Print the usage and exit"},
    {"--version", nullptr, kGeneral, "Print the version and exit"},
    {"--show-version", nullptr, kUnlisted, "Print the version and go on"},
    {"--dry-run", nullptr, kUnlisted, "Load the main class, but do not run it"},
    {"--list-modules", nullptr, kUnlisted, "List the modules and exit"},
    {"--show-module-resolution", nullptr, kUnlisted, "Print how the modules are resolved"},
    {"--validate-modules", nullptr, kUnlisted, "Check the modules and exit"},
    {"--describe-module", "MODULE", kUnlisted, "Describe a module and exit"},
    {"--module", "MODULE[/CLASS]", kUnlisted, "Run a module's main class"},
    {"--source", "N", kUnlisted, "Run a source file of any name, at this language level"},
};

// The commonest of those that the parser need not know: a value, if there is one, is part of the same argument.
inline constexpr Option kJavaOptions[] = {
    {"-D", "NAME=VALUE", kUnlisted, "Set a system property"},
    {"-Xmx", "SIZE", kUnlisted, "The largest heap; default a quarter of memory"},
    {"-Xms", "SIZE", kUnlisted, "The initial heap"},
    {"-Xss", "SIZE", kUnlisted, "Each thread's stack; default 1m"},
    {"-XX:MaxRAMPercentage=", "N", kUnlisted, "The largest heap, as a share of memory; default 25"},
    {"-XX:ActiveProcessorCount=", "N", kUnlisted, "The processors to use; default all that the CPU quota allows"},
    {"-XX:+ExitOnOutOfMemoryError", nullptr, kUnlisted, "Exit with status 3 when the heap is full"},
    {"-Xint", nullptr, kUnlisted, "Compile nothing for the CPU"},
    {"-ea", nullptr, kUnlisted, "Enable assertions"},
    {"-javaagent:", "JAR[=OPTIONS]", kUnlisted, "Run a Java agent"},
    {"-agentlib:", "NAME[=OPTIONS]", kUnlisted, "Load a native agent; jdwp serves a debugger"},
    {"--enable-preview", nullptr, kUnlisted, "Load classes that use preview features"},
    {"-verbose:class", nullptr, kUnlisted, "Print each class loaded"},
    {"-verbose:gc", nullptr, kUnlisted, "Print each collection"},
    {"-verbose:jit", nullptr, kUnlisted, "Print each compilation"},
    {"-jar", nullptr, kUnlisted, "Run the main class of the jar that follows"},
};

// java's single-dash spellings, which CLI11 would read as runs of letters.
inline constexpr std::pair<std::string_view, std::string_view> kAliases[] = {
    {"-cp", "--class-path"},
    {"-classpath", "--class-path"},
    {"-p", "--module-path"},
    {"-m", "--module"},
    {"-d", "--describe-module"},
    {"-h", "--help"},
    {"-?", "--help"},
    {"-help", "--help"},
    {"-X", "--help"},
    {"--help-extra", "--help"},
    {"-version", "--version"},
    {"-showversion", "--show-version"},
    {"-disable-@files", "--disable-@files"},
};

}  // namespace craton::cli
