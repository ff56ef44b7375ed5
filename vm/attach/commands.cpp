// What a tool may ask of the VM.
#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "vm/agents/agents.hpp"
#include "vm/attach/attach.hpp"
#include "vm/gc/collector.hpp"
#include "vm/jdk/installation.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/properties.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/natives/management/thread_dump.hpp"

namespace craton::vm::attach {
namespace {

using Words = std::span<const std::string>;

constinit const KnownMethod kSystemProperties{"jdk/internal/vm/VMSupport", "serializePropertiesToByteArray", "()[B"};
constinit const KnownMethod kAgentProperties{"jdk/internal/vm/VMSupport", "serializeAgentPropertiesToByteArray"};
constinit const KnownMethod kDumpThreads{"jdk/internal/vm/ThreadDumper", "dumpThreads", "(Ljava/lang/String;Z)[B"};
constinit const KnownMethod kDumpThreadsToJson{"jdk/internal/vm/ThreadDumper", "dumpThreadsToJson",
                                               "(Ljava/lang/String;Z)[B"};

Reply refuse(std::string_view what) { return {false, fmt::format("cratonvm does not support {}\n", what)}; }

template <typename... Arguments>
std::string text_from(Thread& thread, const KnownMethod& method, Arguments... arguments) {
  Array* const result = method.call<Array*>(thread, arguments...);
  const std::span<char> bytes = result->elements<char>();
  return {bytes.begin(), bytes.end()};
}

std::string print_threads(Thread& thread, Words options) {
  const auto asks_for_locks = [](const std::string& option) { return option.find("-l") != std::string::npos; };
  return jdk::management::dump_threads_as_text(thread, std::ranges::any_of(options, asks_for_locks));
}

// The one dump that has virtual threads.
std::string dump_threads_to_file(Thread& thread, Words options) {
  if (!jdk::since(21)) return "Thread.dump_to_file needs JDK 21\n";
  const auto has = [&](std::string_view option) { return std::ranges::count(options, option); };
  const auto file =
      std::ranges::find_if(options, [](const std::string& word) { return word == "-" || !word.starts_with('-'); });
  if (file == options.end() ||
      has("-overwrite") + has("-format=plain") + has("-format=json") + 1 != std::ssize(options))
    return "usage: Thread.dump_to_file [-overwrite] [-format=plain|json] FILE\n";
  return text_from(thread, has("-format=json") != 0 ? kDumpThreadsToJson : kDumpThreads, new_string(thread, *file),
                   has("-overwrite") != 0);
}

std::string list_commands(Thread& thread, Words options);

struct Command {
  std::string_view name;
  std::string (*run)(Thread& thread, Words options);
};

// Those of jcmd.
constexpr Command kCommands[] = {
    {"GC.run",
     [](Thread& thread, Words) {
       collect_garbage(thread);
       return std::string();
     }},
    {"Thread.dump_to_file", dump_threads_to_file},
    {"Thread.print", print_threads},
    {"VM.command_line",
     [](Thread&, Words) {
       return fmt::format("VM Arguments:\njvm_args: {}\njava_command: {}\n", jdk::joined_vm_arguments(),
                          jdk::initial_property("sun.java.command").value_or("<unknown>"));
     }},
    {"VM.system_properties", [](Thread& thread, Words) { return text_from(thread, kSystemProperties); }},
    {"VM.uptime",
     [](Thread&, Words) {
       const std::chrono::duration<double> uptime = std::chrono::steady_clock::now() - start_time();
       return fmt::format("{:.3f} s\n", uptime.count());
     }},
    {"VM.version", [](Thread&, Words) { return fmt::format("cratonvm\nJDK {}\n", jdk::installation().version); }},
    {"help", list_commands},
};

std::string list_commands(Thread& /*thread*/, Words /*options*/) {
  std::string text = "The following commands are available:\n";
  for (const Command& command : kCommands) text.append(command.name).append("\n");
  return text;
}

Reply run_command(Thread& thread, const std::string& line) {
  std::istringstream in(line);
  std::vector<std::string> words;
  for (std::string word; in >> std::quoted(word, '"', '\0');) words.push_back(word);
  if (words.empty()) return {true, list_commands(thread, {})};
  const auto* const command = std::ranges::find(kCommands, words[0], &Command::name);
  if (command == std::end(kCommands)) return refuse(fmt::format("the command {}; `help` lists what it does", words[0]));
  return {true, command->run(thread, Words(words).subspan(1))};
}

Reply load_agent(Thread& thread, Words arguments) {
  const Result<int> status = agents::attach(thread, {arguments[0], arguments[1] == "true", arguments[2]});
  if (!status) return {false, status.error().message + '\n'};
  return {true, fmt::format("return code: {}\n", *status)};
}

}  // namespace

Reply perform(Thread& thread, Words words) try {
  const std::string& operation = words[0];
  if (operation == "jcmd") return run_command(thread, words[1]);
  if (operation == "threaddump") return {true, print_threads(thread, words.subspan(1))};
  if (operation == "load") return load_agent(thread, words.subspan(1));
  if (operation == "properties") return {true, text_from(thread, kSystemProperties)};
  if (operation == "agentProperties") return {true, text_from(thread, kAgentProperties)};
  return refuse("the operation " + operation);
} catch (const JavaThrow&) {
  return {false, describe_throwable(take_exception(thread)) + '\n'};
}

}  // namespace craton::vm::attach
