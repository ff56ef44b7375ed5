#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/result.hpp"

namespace craton::cli {

struct Argument {
  std::string text;
  bool is_from_environment = false;
  bool is_from_file = false;
};

// JDK_JAVA_OPTIONS, then the command line. An @file is opened only on being reached, so those among the program's own
// arguments are left alone.
class Arguments {
 public:
  static Result<Arguments> gather(std::span<const char* const> command_line);

  // Nothing at the end.
  Result<std::optional<Argument>> next();
  // All that are left, as they are.
  std::vector<std::string> rest() const;

  // Makes these the next arguments, in place of `origin`.
  void put_back(std::vector<std::string> texts, const Argument& origin);
  void stop_opening_files() { opens_files_ = false; }

 private:
  std::deque<Argument> pending_;
  bool opens_files_ = true;
};

}  // namespace craton::cli
