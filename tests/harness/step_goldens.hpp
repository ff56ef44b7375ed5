#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tests/harness/golden.hpp"

namespace craton::harness {

// What a VM that ran with --dump-ir has printed after each step.
inline std::vector<std::string> printed_steps(const std::string& err) {
  constexpr std::string_view kOpening = "INFO ir: ";
  std::vector<std::string> printed;
  for (size_t at = err.find(kOpening); at != std::string::npos;) {
    const size_t start = at + kOpening.size();
    at = err.find(kOpening, start);
    printed.push_back(err.substr(start, err.find("\n\n", start) + 1 - start));
  }
  return printed;
}

// `printed` is what the logger `ir` has said. FOLDER/STEP.ir holds the IR before and after the first run of that step
// that changes the method.
inline void expect_step_golden(const std::vector<std::string>& printed, std::string_view method, std::string_view step,
                               std::string_view folder) {
  const auto code_of = [](const std::string& message) { return message.substr(message.find('\n')); };
  const std::string heading = fmt::format("{} after {}:", method, step);
  const auto before = std::ranges::adjacent_find(printed, [&](const std::string& first, const std::string& second) {
    return second.starts_with(heading) && code_of(first) != code_of(second);
  });
  ASSERT_NE(before, printed.end()) << step << " changes nothing in " << method;
  expect_golden(fmt::format("{}/{}.ir", folder, step), before[0] + "\n" + before[1]);
}

}  // namespace craton::harness
