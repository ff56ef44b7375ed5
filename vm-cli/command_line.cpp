#include "vm-cli/command_line.hpp"

#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string_view>

#include "support/words.hpp"
#include "vm-cli/arguments.hpp"
#include "vm-cli/option_table.hpp"

namespace craton::cli {
namespace {

constexpr char kUsage[] = R"(Runs Java programs, and offloads their parallel loops to a GPU.

Usage: cratonvm [options] MainClass [arguments]
       cratonvm [options] -jar app.jar [arguments]
       cratonvm [options] -m module[/MainClass] [arguments]
       cratonvm [options] Main.java [arguments]
       cratonvm [options] --gpu-explain[=json] app.jar
)";

constexpr char kNotes[] = R"(
As for java: -Dname=value, -Xmx, -Xms, -Xss, -Xint, -ea, -verbose:{class,gc,jit}, @file, --module-path,
--add-opens and the other module options. Of HotSpot's -XX: flags, those that size the VM for a container or act on
an OutOfMemoryError are honoured, those for tuning are ignored, and any other gets a warning.

Examples:
  cratonvm -cp classes com.example.Main input.txt
  cratonvm --gpu --print-gpu-decisions -Xmx8g -jar app.jar
  cratonvm --gpu --gpu-min-work 0 --gpu-report report.json Saxpy.java
)";

constexpr char kSourceLauncher[] = "jdk.compiler/com.sun.tools.javac.launcher.Main";

constexpr char kExplain[] = "--gpu-explain";

// These would keep the program that the command line names from running.
constexpr std::string_view kBarredFromEnvironment[] = {"-jar",          "--module", "--dry-run",
                                                       "--gpu-explain", "--help",   "--version"};

// A negative number is a value, if a wrong one.
bool is_option(const std::string& text) { return text.starts_with('-') && std::isdigit(text[1]) == 0; }

std::string long_name(const std::string& name) {
  const auto* alias = std::ranges::find(kAliases, name, &std::pair<std::string_view, std::string_view>::first);
  return alias != std::end(kAliases) ? std::string(alias->second) : name;
}

// The library reports a bad one.
size_t size_or_zero(std::string text) {
  size_t size = 0;
  try {
    const bool is_size = CLI::AsSizeValue(false)(text).empty() && CLI::detail::lexical_cast(text, size);
    return is_size ? size : 0;
  } catch (const CLI::ValidationError&) {
    return 0;
  }
}

// Options take effect one at a time, since each decides how the next argument is read.
class Parser {
 public:
  Parser() {
    app_.set_help_flag();
    for (const Option& option : kVmOptions) {
      declare(option, [this, &option](const std::string& value) {
        pass(option.value == nullptr ? option.name : option.name + ("=" + value));
      });
    }
    for (const Option& option : kLauncherOptions) {
      declare(option, [this, &option](const std::string& value) { take_own_option(option.name, value); });
    }
  }

  std::string help() const {
    CLI::Formatter formatter;
    formatter.column_width(27);
    return kUsage + formatter.make_groups(&app_, CLI::AppFormatMode::Normal) + kNotes;
  }

  Result<CommandLine> parse(Arguments arguments) {
    while (line_.mode == Mode::None && line_.help == Stream::None && !line_.only_version) {
      const Result<std::optional<Argument>> next = arguments.next();
      if (!next) return next.error();
      if (!*next) break;
      CRATON_TRY((*next)->text.starts_with('-') ? take_option(**next, arguments) : take_target(**next));
    }
    for (std::string& argument : arguments.rest()) line_.program_arguments.push_back(std::move(argument));
    if (line_.mode != Mode::None) describe_program();
    line_.vm_options.emplace_back("-Dsun.java.launcher=SUN_STANDARD");
    return std::move(line_);
  }

 private:
  void declare(const Option& option, const std::function<void(const std::string&)>& action) {
    CLI::Option* added =
        option.value == nullptr
            ? app_.add_flag_callback(
                      option.name, [action] { action(""); }, option.help)
                  ->disable_flag_override()
            : app_.add_option_function<std::string>(option.name, action, option.help)->type_name(option.value);
    added->group(option.group);
  }

  void pass(std::string option) { line_.vm_options.push_back(std::move(option)); }

  void take_own_option(std::string_view name, const std::string& value) {
    if (name == "--gpu-info") {
      line_.gpu_info = true;
    } else if (name == "--help") {
      line_.help = stream_;
    } else if (name == "--version" || name == "--show-version") {
      line_.version = stream_;
      line_.only_version = name == "--version";
    } else if (name == "--dry-run") {
      line_.dry_run = true;
    } else if (name == "--list-modules") {
      line_.list_modules = true;
    } else if (name == "--show-module-resolution") {
      pass("-Djdk.module.showModuleResolution=true");
    } else if (name == "--validate-modules") {
      pass("-Djdk.module.validation=true");
      line_.validate_modules = true;
    } else if (name == "--describe-module") {
      line_.module_to_describe = value;
    } else if (name == "--module") {
      line_.mode = Mode::Module;
      line_.target = value;
    } else if (name == "--source") {
      pass("-Djdk.internal.javac.source=" + value);
      expected_ = Mode::Source;
    }
  }

  Result<void> take_option(const Argument& argument, Arguments& arguments) {
    const std::string& text = argument.text;
    // A #! line hands over all of its options as one argument.
    if (const auto words = text.starts_with("--source ") ? split_words(text) : std::nullopt) {
      arguments.put_back(*words, argument);
      return {};
    }
    const size_t equals = text.starts_with("--") ? text.find('=') : std::string::npos;
    const std::string name = long_name(text.substr(0, equals));
    if (argument.is_from_environment && std::ranges::count(kBarredFromEnvironment, name) != 0) {
      return Error{"Option " + text + " is not allowed in environment variable JDK_JAVA_OPTIONS"};
    }
    if (name == "--disable-@files") {
      arguments.stop_opening_files();
      return {};
    }
    if (name == kExplain) return take_format(equals != std::string::npos ? text.substr(equals + 1) : "text");
    const CLI::Option* option = name.starts_with("--") ? app_.get_option_no_throw(name) : nullptr;
    if (option == nullptr) return take_java_option(text);

    stream_ = text.starts_with("--") ? Stream::Out : Stream::Err;
    if (option->get_items_expected_max() == 0) {
      if (equals != std::string::npos) return Error{name + " takes no value"};
      return apply({name});
    }
    if (equals != std::string::npos) return apply({text.substr(equals + 1), name});
    const Result<std::optional<Argument>> value = arguments.next();
    if (!value) return value.error();
    if (!*value || is_option((*value)->text)) return Error{text + " requires a value"};
    return apply({(*value)->text, name});
  }

  // CLI11 takes its arguments last first.
  Result<void> apply(std::vector<std::string> reversed) {
    try {
      app_.parse(reversed);
      return {};
    } catch (const CLI::Error& error) {
      return Error{error.what()};
    }
  }

  Result<void> take_format(const std::string& format) {
    if (format != "text" && format != "json") return Error{"--gpu-explain=" + format + ": expected text or json"};
    line_.explain = format == "json" ? Format::Json : Format::Text;
    return {};
  }

  Result<void> take_java_option(const std::string& text) {
    if (text == "-jar") {
      expected_ = Mode::Jar;
    } else if (text.starts_with("-XshowSettings")) {
      line_.show_settings = text;
    } else if (text == "-Xdiag") {
      pass("-Dsun.java.launcher.diag=true");
    } else {
      if (text.starts_with("-Xss")) line_.stack_size = size_or_zero(text.substr(4));
      pass(text);
    }
    return {};
  }

  Result<void> take_target(const Argument& argument) {
    if (argument.is_from_environment)
      return Error{"Cannot specify main class in environment variable JDK_JAVA_OPTIONS"};
    if (line_.explain != Format::None) {
      line_.target += (line_.target.empty() ? "" : ":") + argument.text;
      return {};
    }
    const bool is_source = argument.text.ends_with(".java") && access(argument.text.c_str(), F_OK) == 0;
    line_.mode = expected_ != Mode::None ? expected_ : is_source ? Mode::Source : Mode::Class;
    line_.target = argument.text;
    if (line_.mode == Mode::Source) line_.program_arguments = {std::exchange(line_.target, kSourceLauncher)};
    return {};
  }

  // What the class library expects a launcher to tell it.
  void describe_program() {
    if (line_.mode != Mode::Module && std::getenv("CLASSPATH") == nullptr) {
      line_.vm_options.insert(line_.vm_options.begin(), "--class-path=.");
    }
    if (line_.mode == Mode::Jar) pass("-Djava.class.path=" + line_.target);
    if (line_.mode == Mode::Module) pass("-Djdk.module.main=" + line_.target.substr(0, line_.target.find('/')));
    if (line_.mode == Mode::Source) pass("--add-modules=ALL-DEFAULT");
    std::string command = "-Dsun.java.command=" + line_.target;
    for (const std::string& argument : line_.program_arguments) command.append(" ").append(argument);
    pass(std::move(command));
  }

  CLI::App app_;
  CommandLine line_;
  Mode expected_ = Mode::None;    // What -jar or --source has said of the target.
  Stream stream_ = Stream::None;  // Of the option being applied.
};

}  // namespace

Result<CommandLine> parse_command_line(std::span<const char* const> arguments) {
  Result<Arguments> gathered = Arguments::gather(arguments);
  if (!gathered) return gathered.error();
  return Parser().parse(*std::move(gathered));
}

std::string help_text() { return Parser().help(); }

}  // namespace craton::cli
