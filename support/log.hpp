#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <string_view>

#include "support/result.hpp"

namespace craton {

enum class LogLevel : uint8_t { Trace, Debug, Info, Warn, Error, Off };

// A named source of lines of the form "INFO name: message". Cheap to copy; safe from any thread.
class Logger {
 public:
  constexpr explicit Logger(std::string_view name) : name_(name) {}

  std::string_view name() const { return name_; }
  bool enabled(LogLevel level) const;

  template <typename... Args>
  void log(LogLevel level, fmt::format_string<Args...> format, Args&&... args) const noexcept try {
    if (enabled(level)) write(level, fmt::format(format, std::forward<Args>(args)...));
  } catch (...) {  // NOLINT(bugprone-empty-catch): a line that cannot be made or written is lost.
  }

 private:
  void write(LogLevel level, std::string_view message) const;

  std::string_view name_;
};

// Applies a list such as "info" or "warn,gpu.offload=debug". A name covers the loggers that it is a prefix of, and
// the longest one wins. Until then every logger is at Warn. A list with a mistake changes nothing.
Result<void> configure_logging(std::string_view levels);

// Makes one logger at least as talkative as `level`, whatever the list says.
void raise_log_level(const Logger& logger, LogLevel level);

// As in "INFO name: message".
std::string format_log_line(LogLevel level, std::string_view logger, std::string_view message);

// Sends lines to `sink` instead of stderr; an empty one restores stderr.
using LogSink = std::function<void(LogLevel level, std::string_view logger, std::string_view message)>;
void set_log_sink(LogSink sink);

}  // namespace craton
