#include "support/log.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <mutex>
#include <string>

#include "support/floating_point.hpp"
#include "support/output.hpp"

namespace craton {
namespace {

constexpr std::array<std::string_view, 6> kLevelNames = {"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "OFF"};

using Levels = std::map<std::string, LogLevel, std::less<>>;

struct Logging {
  std::mutex mutex;
  Levels configured;  // By name prefix; the empty name is the default.
  Levels raised;
  LogSink sink;
};

// Never destroyed: Java's daemon threads may log while the process exits.
Logging& logging() {
  static auto* const instance = new Logging;
  return *instance;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::optional<LogLevel> parse_level(std::string_view text) {
  for (size_t level = 0; level < kLevelNames.size(); ++level) {
    auto same_letter = [](unsigned char typed, char upper) { return std::toupper(typed) == upper; };
    if (std::ranges::equal(text, kLevelNames[level], same_letter)) return static_cast<LogLevel>(level);
  }
  return std::nullopt;
}

}  // namespace

bool Logger::enabled(LogLevel level) const {
  Logging& state = logging();
  const std::scoped_lock lock(state.mutex);
  LogLevel threshold = LogLevel::Warn;
  for (const auto& [prefix, configured] : state.configured) {  // A prefix sorts before its extensions.
    if (name_.starts_with(prefix)) threshold = configured;
  }
  if (auto raised = state.raised.find(name_); raised != state.raised.end()) {
    threshold = std::min(threshold, raised->second);
  }
  return level >= threshold;
}

void Logger::write(LogLevel level, std::string_view message) const {
  Logging& state = logging();
  std::unique_lock lock(state.mutex);
  const LogSink sink = state.sink;
  lock.unlock();
  const JavaFloatingPointScope floating_point;
  if (sink) return sink(level, name_, message);
  write_text(stderr, format_log_line(level, name_, message) + '\n');
}

Result<void> configure_logging(std::string_view levels) {
  Levels parsed;
  while (!levels.empty()) {
    const std::string_view item = levels.substr(0, levels.find(','));
    levels.remove_prefix(std::min(item.size() + 1, levels.size()));
    if (trim(item).empty()) continue;
    const size_t equals = item.find('=');
    const bool named = equals != std::string_view::npos;
    const std::string_view level_name = trim(named ? item.substr(equals + 1) : item);
    const std::optional<LogLevel> level = parse_level(level_name);
    if (!level) {
      return Error{fmt::format("'{}' is not a log level: use trace, debug, info, warn, error or off", level_name)};
    }
    parsed[std::string(named ? trim(item.substr(0, equals)) : "")] = *level;
  }
  const std::scoped_lock lock(logging().mutex);
  logging().configured = std::move(parsed);
  return {};
}

void raise_log_level(const Logger& logger, LogLevel level) {
  const std::scoped_lock lock(logging().mutex);
  logging().raised[std::string(logger.name())] = level;
}

std::string format_log_line(LogLevel level, std::string_view logger, std::string_view message) {
  return fmt::format("{} {}: {}", kLevelNames[static_cast<size_t>(level)], logger, message);
}

void set_log_sink(LogSink sink) {
  const std::scoped_lock lock(logging().mutex);
  logging().sink = std::move(sink);
}

}  // namespace craton
